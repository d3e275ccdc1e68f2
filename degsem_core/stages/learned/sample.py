"""A bounded sample of the corpus's examples, drawn and shuffled by tasks, and read in batches."""

import math
from collections.abc import Iterator, Sequence
from itertools import cycle

import numpy as np

from degsem_core.base import names
from degsem_core.base.arrays import Array
from degsem_core.base.errors import DegsemError
from degsem_core.base.manifest import Output
from degsem_core.base.storage import Place
from degsem_core.config import Learned
from degsem_core.engine.cluster import Cluster
from degsem_core.engine.scratch import Scratch
from degsem_core.stages.learned.examples import Examples, Plan, Sentences, concatenate
from degsem_core.stages.learned.inputs import Inputs

_EVENTS_A_FILE = 200_000
_THINNED_FROM, _NEVER_THINNED, _LEAST_KEPT = 1.5e-4, 500, 0.15  # a share of all targets; a count; a chance
# The rest see no later participant, or the model would take a cue that is not yet heard for one that is absent.
_HINDSIGHT = 0.4
_HELD_OUT_EVENTS, _MOST_HELD_OUT = 5000, 0.02
# The chances that an example keeps only its verb, and else that it loses each kind of cue. Queries have few cues.
_VERB_ALONE, _NO_VERB, _NO_OTHER, _NO_EARLIER = 0.15, 0.08, 0.2, 0.5
_NO_PREPOSITION = 0.2


class Sample:
    """Examples in shuffled files. Frequent targets are thinned, which a PMI does not notice."""

    def __init__(
        self, cluster: Cluster, scratch: Scratch, events: Output, inputs: Inputs, roles: list[str], settings: Learned
    ) -> None:
        self._random, in_all = np.random.default_rng(settings.seed), events.facts["tally"]["events"]
        self._base_role = np.array([roles.index(names.base_role(role)) for role in roles], np.uint8)
        self.events = min(in_all, settings.max_events)
        may_repeat = np.isin(inputs.lexemes, [*names.PLACEHOLDER_LEXEMES, names.PRONOUN])
        is_noun, may_repeat = inputs.by_number(inputs.classes == 0), inputs.by_number(may_repeat)
        plan = cluster.share(Plan(inputs.trained_lexemes(), is_noun, may_repeat, roles, self.events / in_all))
        parts = list(enumerate(_parts(events)))
        held_share = min(_HELD_OUT_EVENTS, int(_MOST_HELD_OUT * self.events)) / self.events
        files = math.ceil(self.events / _EVENTS_A_FILE)

        def read(part: tuple[int, list[Place]]) -> tuple[Sentences, Array, Array, np.random.Generator]:
            random = np.random.default_rng([settings.seed, part[0]])
            sentences = Sentences(plan(), part[1], random)
            return sentences, *sentences.targets(random), random

        def count(part: tuple[int, list[Place]]) -> tuple[Array, Array]:
            sentences, targets, *_ = read(part)
            return np.unique(sentences.words(targets), return_counts=True)

        self.frequency = np.zeros(len(is_noun))
        for words, counts in cluster.map("counting targets", 0.01, count, parts):
            self.frequency[words] += counts
        threshold = max(_THINNED_FROM * self.frequency.sum(), _NEVER_THINNED)
        chance = np.clip(np.sqrt(threshold / np.maximum(self.frequency, 1)), _LEAST_KEPT, 1)
        self.kept, shared = (self.frequency * chance).astype(np.float32), cluster.share(chance)

        def draw(part: tuple[int, list[Place]]) -> Iterator[tuple[int, tuple[int, Examples]]]:
            sentences, targets, members, random = read(part)
            sentence = sentences.sentences(targets)
            hindsight = random.random(len(targets)) < _HINDSIGHT
            is_held = (random.random(sentence.max(initial=0) + 1) < held_share)[sentence]
            yield files, (part[0], sentences.examples(targets[is_held], members[is_held], hindsight[is_held]))
            kept = ~is_held & (random.random(len(targets)) < shared()[sentences.words(targets)])
            examples = sentences.examples(targets[kept], members[kept], hindsight[kept])
            file = random.integers(files, size=len(examples.target))
            yield from ((number, (part[0], examples.at(file == number))) for number in range(files))

        def write(number: int, blocks: Iterator[tuple[int, Examples]]) -> tuple[Place, int]:
            examples = concatenate([block for _, block in sorted(blocks, key=lambda block: block[0])])
            (file := scratch.new_file()).write_arrays(examples._asdict())
            return file, len(examples.target)

        shuffled = cluster.scatter("drawing examples", 0.02, draw, parts, files + 1)
        *written, (held, _) = cluster.gather("drawing examples", 0.01, write, shuffled, range(files + 1))
        self._files, self.size = [file for file, size in written if size], sum(size for _, size in written)
        if not self.size:
            raise DegsemError("The sample of events is empty, so nothing can be learned. Raise learned.max_events.")
        self.held_out = Examples(**{name: array.copy() for name, array in held.read_arrays().items()})

    def batches(self, size: int) -> Iterator[Examples]:
        """Without end. The rows that do not fill a file's last batch wait for another pass."""
        for file in cycle(self._files):
            examples = Examples(**file.read_arrays())
            order = self._random.permutation(len(examples.target))
            for rows in np.resize(order, (max(len(order) // size, 1), size)):
                yield _with_fewer_cues(self._with_vaguer_roles(examples.at(rows)), self._random)

    def _with_vaguer_roles(self, examples: Examples) -> Examples:
        """Some lose their prepositions, so that plain `obl` is learned as all of them together."""

        def blurred(roles: Array) -> Array:
            return np.where(self._random.random(roles.shape) < _NO_PREPOSITION, self._base_role[roles], roles)

        return examples._replace(role=blurred(examples.role), other_roles=blurred(examples.other_roles))


def _parts(events: Output) -> Sequence[list[Place]]:
    """Events that were extracted by format 1 have no bystanders."""
    bystanders = {part.name: [part] for part in events.table("bystanders")}
    return [[part, *bystanders.get(part.name, [])] for part in events.table("participants")]


def _with_fewer_cues(examples: Examples, random: np.random.Generator) -> Examples:
    rows, has_verb = len(examples.target), examples.verb > 0
    alone = has_verb & (random.random(rows) < _VERB_ALONE)
    in_event = has_verb | examples.others[:, :-1].any(axis=1)
    hears = ~alone & ~(in_event & (random.random(rows) < _NO_EARLIER))
    kept = (random.random(examples.others.shape) >= _NO_OTHER) & ~alone[:, None]
    kept[:, -1] = hears
    verb = examples.verb * (alone | (random.random(rows) >= _NO_VERB))
    return examples._replace(verb=verb, others=examples.others * kept, earlier=examples.earlier * hears[:, None])
