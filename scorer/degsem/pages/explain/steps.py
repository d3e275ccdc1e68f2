"""What happens at each content word: what was expected, how the word fared, and what it leads one to expect."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from degsem.composers.base import Expectation
from degsem.composers.catalogue import make_scorer
from degsem.composers.events.composer import Events
from degsem.composers.scoring import Scorer
from degsem.composers.thesis.composer import Thesis
from degsem.queries.examples import sentences_with
from degsem.queries.structure import next_roles
from degsem.reading.analysis import Analysis
from degsem.reading.lexicon import Word
from degsem.reading.roles import CORE_ROLES, is_noun_headed
from degsem.reading.sentences import Clause, Sentence
from degsem_core.base import names
from degsem_core.base.errors import DegsemError
from degsem_core.base.storage import Place
from degsem_core.model.sentences import Example

_NEXT_ROLES, _NEXT_FILLERS, _LEAST_CHANCE = 3, 5, 0.1
_EXAMPLES, _MOST_SEARCHES = 3, 12  # a search may take a second


class Filler(NamedTuple):
    lexeme: str
    weight: float
    rank: int
    earlier_rank: int | None = None  # in the same list, before it was re-weighted
    is_heard: bool = False


class Ranked(NamedTuple):
    unit: str  # what the weights are
    fillers: list[Filler]

    def share(self, filler: Filler) -> float:
        """Of a bar. A negative weight has none."""
        return max(filler.weight, 0) / max([1e-30, *(each.weight for each in self.fillers)])


class Cause(NamedTuple):
    words: tuple[Word, ...]
    kind: str
    factor: float  # by which these words change the probability


class Reweighting(NamedTuple):
    """One word's list for a role, as in Figures 5.8 to 5.11."""

    role: str
    source: str
    filled_by: list[str]
    before: Ranked
    after: Ranked | None


class Step(NamedTuple):
    position: int
    word: Word
    verb: Word | None
    fit: dict[str, float]
    expected: Ranked | None
    entropy: float
    chance_alone: float | None  # of the word in its role, given no cue
    causes: list[Cause]
    lists: list[Reweighting]
    coming: list[tuple[str, float, list[str]]]  # a role, its chance, and its likeliest fillers
    examples: list[Example]


class Steps:
    def __init__(self, scorer: Scorer, top: int) -> None:
        self._scorer, self._top, self._searches = scorer, top, 0
        self._knowledge, self._spell = scorer.knowledge, scorer.knowledge.lexicon.spell

    def of(self, analysis: Analysis) -> Iterator[Step]:
        for position, word in analysis.words.items():
            if self._scorer.composer.knows(word):
                context, role = analysis.around(position, hindsight=False)
                yield self._step(position, self._scorer.known([context])[0], word._replace(role=role))

    def _step(self, position: int, context: Sentence, word: Word) -> Step:
        event, composer = (context.events or [()])[-1], self._scorer.composer
        verb = next((each for each in event if each.role == names.ROOT), None)
        fit = {name: float(part[0]) for name, part in self._scorer.fit([context], [word]).columns().items()}
        bits = composer.surprisals(context, word) if isinstance(composer, Events) else []
        is_thesis, heard = isinstance(composer, Thesis), (*event, word)
        expected, entropy = (None, math.nan) if is_thesis else self._expected(context, word)
        return Step(
            position=position,
            word=word,
            verb=verb,
            fit={name: value for name, value in fit.items() if not math.isnan(value)},
            expected=expected,
            entropy=entropy,
            chance_alone=2 ** -bits[0][1] if bits else None,
            causes=[Cause(cues, _kind(cues), 2 ** (old - new)) for (_, old), (cues, new) in pairwise(bits)],
            lists=list(self._reweightings(heard)) if is_thesis and word.role else [],
            coming=list(self._coming(context, word)) if word.role and not is_thesis else [],
            examples=self._examples(verb or (event or [None])[-1], word),
        )

    def _expected(self, context: Sentence, word: Word) -> tuple[Ranked | None, float]:
        if names.class_of(word.lexeme) != context.class_of(word.role):
            return None, math.nan
        nodes, scores, chances, entropy = self._scorer.expect(context, word.role, len(self._knowledge.lexicon))
        weights = scores if chances is None else chances
        places = sorted({*range(min(self._top, len(nodes))), *np.flatnonzero(nodes == word.node).tolist()})
        fillers = [
            Filler(lexeme, float(weights[place]), place + 1, is_heard=nodes[place] == word.node)
            for place, lexeme in zip(places, self._spell(nodes[places]), strict=True)
        ]
        return Ranked("score" if chances is None else "probability", fillers) if fillers else None, entropy

    def _coming(self, context: Sentence, word: Word) -> Iterator[tuple[str, float, list[str]]]:
        """Only roles that are still open."""
        clause = (*(context.clauses[-1].words if context.clauses else ()), word)
        heard = Sentence(
            (*context.words, word), (tuple(each for each in clause if not each.is_pronoun),), (Clause(clause),)
        )
        for role, chance in list(next_roles(self._knowledge.graph, clause).items())[:_NEXT_ROLES]:
            if chance >= _LEAST_CHANCE and len(nodes := self._scorer.expect(heard, role, _NEXT_FILLERS).nodes):
                yield role, chance, self._spell(nodes)

    def _reweightings(self, heard: Sequence[Word]) -> Iterator[Reweighting]:
        """The lists that the last word brings, and any earlier ones that it changes."""
        settings, named = self._scorer.composer.settings, [word.role for word in heard]
        unweighted = make_scorer(self._knowledge, "thesis", **settings.model_dump() | {"reweight": "none"})
        unit = "LMI" if settings.weight == "lmi" else settings.weight

        def lists(scorer: Scorer, words: Sequence[Word], role: str) -> dict[str, Expectation]:
            found = scorer.composer.lists(Sentence.of(words), role) or []
            return {each.source: each for each in found if each.nodes is not None and len(each.nodes)}

        for role in dict.fromkeys(named if is_noun_headed(named) else [*CORE_ROLES, *named]):
            retrieved, earlier = lists(unweighted, heard, role), lists(self._scorer, heard[:-1], role)
            filled_by = [word.lexeme for word in heard if word.role == role]
            for source, now in lists(self._scorer, heard, role).items():
                before = earlier.get(source, retrieved[source])
                is_changed, is_raw = not _same(before, now), _same(before, retrieved[source])
                if is_changed or source not in earlier:
                    after = self._ranked(now, "cosine", before) if is_changed else None
                    yield Reweighting(
                        role, source, filled_by, self._ranked(before, unit if is_raw else "cosine"), after
                    )

    def _ranked(self, found: Expectation, unit: str, before: Expectation | None = None) -> Ranked:
        assert found.nodes is not None and found.weights is not None
        ranks = (
            {}
            if before is None or before.nodes is None
            else {node: at for at, node in enumerate(before.nodes.tolist(), 1)}
        )
        nodes = found.nodes[: self._top]
        rows = zip(self._spell(nodes), found.weights.tolist(), nodes.tolist(), strict=False)
        return Ranked(
            unit, [Filler(lexeme, weight, at, ranks.get(node)) for at, (lexeme, weight, node) in enumerate(rows, 1)]
        )

    def _examples(self, cue: Word | None, word: Word) -> list[Example]:
        """Of the word beside its verb, or beside the word before it."""
        if not cue or not word.role or self._searches >= _MOST_SEARCHES:
            return []
        if word.node not in self._knowledge.graph.links(np.array([cue.node]), cue.role, word.role).target:
            return []
        self._searches += 1
        try:
            found = sentences_with(self._knowledge, [cue, word], _EXAMPLES)
        except DegsemError:
            return []  # a model alone has no sentences
        return [each._replace(source=Place(each.source).name) for each in found]


def _kind(cues: Sequence[Word]) -> str:
    if not any(word.role for word in cues):
        return "earlier words"
    return "the verb" if [word.role for word in cues] == [names.ROOT] else "the other participants"


def _same(a: Expectation, b: Expectation) -> bool:
    return np.array_equal(np.asarray(a.weights), np.asarray(b.weights))
