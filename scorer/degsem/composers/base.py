"""What every composer offers, and the array forms in which it gets its words."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

import numpy as np

from degsem.composers.knowledge import Knowledge
from degsem.reading.lexicon import Word
from degsem.reading.sentences import Sentence
from degsem_core.base.arrays import Array
from degsem_core.base.errors import DegsemError
from degsem_core.base.settings import Section

S = TypeVar("S", bound=Section)
_CANDIDATES_AT_ONCE = 1 << 15


class Scores(NamedTuple):
    """NaN is a score that cannot be computed. `lm` and `ac` are the lexical and the event knowledge's shares."""

    score: Array
    lm: Array
    ac: Array
    # Only the fit of the `events` composer has these.
    verb_fit: Array | None = None
    association: Array | None = None
    surprisal: Array | None = None

    def columns(self) -> dict[str, Array]:
        return {name: part for name, part in self._asdict().items() if part is not None}

    def at(self, index: Any) -> "Scores":
        return Scores(**{name: part[index] for name, part in self.columns().items()})

    @classmethod
    def joined(cls, parts: Sequence["Scores"]) -> "Scores":
        tables = [part.columns() for part in parts]
        return cls(**{name: np.concatenate([table[name] for table in tables]).astype(float) for name in tables[0]})

    @classmethod
    def of(cls, lm: Array, ac: Array | None = None) -> "Scores":
        """The sum of the parts that exist."""
        ac = np.full_like(lm, np.nan) if ac is None else ac
        return cls(np.where(np.isnan(lm), ac, lm + np.nan_to_num(ac)), lm, ac)


class Words(NamedTuple):
    """The nodes and vector rows of words, in any shape."""

    nodes: Array
    rows: Array

    @classmethod
    def of(cls, words: Sequence[Word], shape: tuple[int, ...] = (-1,)) -> "Words":
        nodes, rows = [word.node for word in words], [word.row for word in words]
        return cls(np.array(nodes, np.intp).reshape(shape), np.array(rows, np.intp).reshape(shape))

    def at(self, *index: object) -> "Words":
        return Words(self.nodes[index], self.rows[index])  # type: ignore[index]


class Batch(NamedTuple):
    """Word sequences that have the same roles in the same order, so that they are composed together."""

    owners: Array  # the sentence that each belongs to
    roles: tuple[str, ...]
    words: Words  # [sequence, position]


class Ranking(NamedTuple):
    nodes: Array
    scores: Array
    probabilities: Array | None = None  # they sum to 1 over the nodes


class Expectation(NamedTuple):
    """One weighted list of an active context. A word that bears the role has none, and stands for itself."""

    source: str
    nodes: Array | None = None
    weights: Array | None = None


def batches(
    sequences: Sequence[Sequence[Word]], owners: Sequence[int] | None = None, size: int = 8192
) -> Iterator[Batch]:
    by_roles = defaultdict(list)
    for index, sequence in enumerate(sequences):
        by_roles[tuple([word.role for word in sequence])].append(index)
    by_roles.pop((), None)
    owner = np.arange(len(sequences)) if owners is None else np.array(owners, np.intp)
    for roles, members in by_roles.items():
        for start in range(0, len(members), size):
            chosen = members[start : start + size]
            words = Words.of([word for index in chosen for word in sequences[index]], (len(chosen), len(roles)))
            yield Batch(owner[chosen], roles, words)


def event_batches(sentences: Sequence[Sentence]) -> Iterator[Batch]:
    owners = [index for index, sentence in enumerate(sentences) for _ in sentence.events]
    return batches([event for sentence in sentences for event in sentence.events], owners)


def add_rows(total: Array, owners: Array, values: Array) -> None:
    """total[owners] += values, where an owner may repeat."""
    if len(owners) == len(total) and (np.diff(owners) > 0).all():
        total += values
    elif (np.diff(owners) > 0).all():
        total[owners] += values
    else:
        np.add.at(total, owners, values)


def cosine(a: Array, b: Array) -> Array:
    """Along the last axis, with broadcasting; NaN where either vector is zero."""

    def dot(x: Array, y: Array) -> Array:
        return np.einsum("...d,...d->...", x, y).astype(float)

    with np.errstate(invalid="ignore", divide="ignore"):
        return dot(a, b) / np.sqrt(dot(a, a) * dot(b, b))


class Composer(ABC, Generic[S]):
    """Sentences reach a composer without the words that it does not know."""

    Settings: ClassVar[type[Section]] = Section
    has_event_knowledge: ClassVar[bool] = False
    fit_columns: ClassVar[tuple[str, ...]] = ("score", "lm", "ac")

    def __init__(self, knowledge: Knowledge, settings: S) -> None:
        self.knowledge, self.settings = knowledge, settings

    def knows(self, word: Word) -> bool:
        return word.row >= 0

    @abstractmethod
    def similarity(self, first: Sequence[Sentence], second: Sequence[Sentence]) -> Scores:
        """One score for each pair."""

    @abstractmethod
    def fit(self, contexts: Sequence[Sentence], role: str, candidates: Words) -> Scores:
        """[context, candidate]. Candidates have a row for each context, or one row for them all."""

    def fit_in_sentence(self, contexts: Sequence[Sentence], role: str, candidates: Words) -> Scores:
        """As `fit`, where the candidate is a participant of a sentence that is judged whole."""
        return self.fit(contexts, role, candidates)

    def entropy(self, contexts: Sequence[Sentence], role: str) -> Array:
        """In bits, over the role's fillers, for composers that give probabilities."""
        return np.full(len(contexts), np.nan)

    def rank(self, context: Sentence, role: str, among: Array) -> Ranking:
        """Some or all of the nodes `among`, with the scores by which they are expected."""
        rows, among = self.knowledge.lexicon.vector_rows, self._distinguishable(context, role, among)
        chunks = np.split(among, range(_CANDIDATES_AT_ONCE, len(among), _CANDIDATES_AT_ONCE))
        scores = [self.fit([context], role, Words(chunk[None], rows[chunk][None])).score[0] for chunk in chunks]
        return Ranking(among, np.concatenate(scores))

    def _distinguishable(self, context: Sentence, role: str, among: Array) -> Array:
        """Every phrasal verb that borrows a vector ties with its verb, so only those seen with these words stay."""
        graph, kept = self.knowledge.graph, ~self.knowledge.lexicon.borrows
        for word in () if kept[among].all() else context.words:
            kept[graph.links(np.array([word.node]), word.role, role).target] = True
        return among[kept[among]]

    def embed(self, sentences: Sequence[Sentence]) -> Array:
        """A vector a sentence, zero where it has none."""
        raise DegsemError("This composer gives a sentence no single vector. Use events, thesis or addition.")

    def lists(self, context: Sentence, role: str) -> list[Expectation] | None:
        """The lists behind a role's expectation, for composers that keep any."""
        return None
