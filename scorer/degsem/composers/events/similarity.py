"""Comparing sentences role with role and event with event."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from degsem.composers.base import Scores, Words, add_rows, batches, cosine
from degsem.composers.events.learned import Predictor
from degsem.composers.events.settings import EventsSettings
from degsem.composers.events.space import EventSpace
from degsem.reading.sentences import Sentence
from degsem_core.base import names
from degsem_core.base.arrays import Array, chunks, unit

SUBJECT, VERB, OBJECT, OTHER = SLOTS = range(4)
_SLOT_OF = {names.SUBJECT: SUBJECT, names.ROOT: VERB, names.OBJECT: OBJECT}
_CLAUSES_AT_ONCE = 256
_UNMATCHED = 0.5  # the weight of a role that only one of two clauses fills


class Frames(NamedTuple):
    """Sentences as arrays, padded to one number of clauses."""

    words: Array  # [sentence, dimension]: the sum of all the words, in the joined space
    slots: Array  # [sentence, clause, slot, dimension]: of length 1, or zero where no word fills the slot
    filled: Array  # [sentence, clause, slot]
    negated: Array  # [sentence, clause]


class _Comparison(NamedTuple):
    """[pair, a's clause, b's clause], and the first two by slot too."""

    likeness: Array
    exchanged: Array  # how far both fillers have a better match in another role or event
    negated: Array  # just one of the two
    match: Array

    @property
    def partners(self) -> Array:
        """Of two equal matches, the one that agrees is the partner."""
        return self.match - 1e-3 * self.negated


class Match(NamedTuple):
    """A clause of the first sentence, and the one of the second that is most like it."""

    first: int
    second: int
    likeness: Array  # by slot
    exchanged: Array
    is_negated: bool
    match: float


def slot_of(role: str) -> int:
    return _SLOT_OF.get(role, OTHER)


class Similarity:
    def __init__(self, space: EventSpace, predictor: Predictor | None, settings: EventsSettings) -> None:
        self._space, self._settings = space, settings
        self._predictor = predictor if settings.learned_share else None

    def scores(self, first: Sequence[Sentence], second: Sequence[Sentence]) -> Scores:
        lm, structure, conflict = (np.full(len(first), np.nan) for _ in range(3))
        clauses = np.array([max(a.clause_count, b.clause_count, 1) for a, b in zip(first, second, strict=True)], int)
        for count in np.unique(clauses).tolist():
            pairs = np.flatnonzero(clauses == count)
            for rows in (pairs[some] for some in chunks(len(pairs), _CLAUSES_AT_ONCE // count + 1)):
                a, b = (self._frames([side[row] for row in rows.tolist()], count) for side in (first, second))
                lm[rows], (structure[rows], conflict[rows]) = cosine(a.words, b.words), self._structure(a, b)
        # Where a sentence has no clause, its words stand in, so that all scores share one scale.
        clauseless = np.isnan(structure + lm)
        structure[clauseless], conflict[clauseless] = lm[clauseless], 0
        # Words that say something else when put together count for less.
        lost = self._settings.conflict * conflict * np.maximum(lm, 0)
        return Scores.of(lm, self._settings.alignment * structure - lost)

    def matches(self, first: Sentence, second: Sentence) -> list[Match]:
        count = max(first.clause_count, second.clause_count, 1)
        found = self._compare(self._frames([first], count), self._frames([second], count))
        partners = found.partners[0, : first.clause_count, : max(second.clause_count, 1)].argmax(axis=1).tolist()
        return [
            Match(
                a,
                b,
                found.likeness[0, a, b],
                found.exchanged[0, a, b],
                bool(found.negated[0, a, b]),
                float(found.match[0, a, b]),
            )
            for a, b in enumerate(partners if second.clause_count else ())
        ]

    def embed(self, sentences: Sequence[Sentence]) -> Array:
        """Side by side: the words; the predicates, reversed where negated; the subjects less the other participants."""
        vectors = []
        for some in (sentences[rows] for rows in chunks(len(sentences), _CLAUSES_AT_ONCE // 4)):
            words, slots, filled, negated = self._frames(some, max([1, *(sentence.clause_count for sentence in some)]))
            sign = np.where(negated, np.float32(-1), np.float32(1))[..., None]
            others = unit(slots[:, :, OBJECT] + slots[:, :, OTHER])
            predicate = np.where(filled[:, :, VERB, None], slots[:, :, VERB], others)
            parts = words, (predicate * sign).sum(axis=1), (slots[:, :, SUBJECT] - others).sum(axis=1)
            vectors.append(unit(np.hstack([unit(part) for part in parts])))
        return np.concatenate(vectors)

    def _frames(self, sentences: Sequence[Sentence], count: int) -> Frames:
        dimensions = self._space.table.dimensions
        width = dimensions + (self._predictor.dimensions if self._predictor else 0)
        words = np.zeros((len(sentences), dimensions), np.float32)
        slots = np.zeros((len(sentences) * count, len(SLOTS), width), np.float32)
        negated, places, clauses = np.zeros(len(slots), bool), [], []
        for number, sentence in enumerate(sentences):
            for place, clause in enumerate(sentence.clauses, number * count):
                negated[place] = clause.negated
                places.append(place)
                clauses.append(clause.words)
        for batch in batches([sentence.words for sentence in sentences]):
            words[batch.owners] = self._space.vectors(batch.words).sum(axis=1)
        for batch in batches(clauses, places):
            vectors = self._vectors(batch.words, batch.roles)
            for position, role in enumerate(batch.roles):
                add_rows(slots[:, slot_of(role)], batch.owners, vectors[:, position])
        lengths = np.sqrt(np.einsum("csd,csd->cs", slots, slots))
        slots /= np.where(lengths > 0, lengths, np.float32(1))[..., None]
        shape = len(sentences), count, len(SLOTS)
        return Frames(words, slots.reshape(*shape, width), lengths.reshape(shape) > 0, negated.reshape(shape[:2]))

    def _vectors(self, words: Words, roles: Sequence[str]) -> Array:
        """[clause, word, dimension]: the joined space beside the learned model's, in which a verb takes its sense."""
        joined = self._space.vectors(words)
        if not self._predictor:
            return joined
        learned = self._predictor.meanings(words, roles)
        if names.ROOT in roles and len(roles) > 1 and self._settings.neighborhood:
            verb = roles.index(names.ROOT)
            expected = self._predictor.expected_verbs(words, roles, verb)
            learned[:, verb] = unit(learned[:, verb] + np.float32(self._settings.neighborhood) * expected)
        share = np.float32(self._settings.learned_share)
        # A name has only its own static vector, since the learned model knows it as a placeholder.
        learned *= np.sqrt(share / np.maximum(1 - share, np.float32(1e-6))) * ~self._space.is_name(words)[..., None]
        return np.concatenate([joined, learned], axis=-1)

    def _structure(self, a: Frames, b: Frames) -> tuple[Array, Array]:
        """How well the clauses match, and how far they conflict through negation or an exchange of participants."""
        found = self._compare(a, b)
        agreement, conflict = found.match * (1 - found.negated), np.maximum(found.exchanged.max(axis=-1), found.negated)
        return _over_partners(found.partners, a, b, agreement), _over_partners(found.partners, a, b, conflict)

    def _compare(self, a: Frames, b: Frames) -> _Comparison:
        pairs, count, slots, width = a.slots.shape
        cosines = a.slots.reshape(pairs, -1, width) @ b.slots.reshape(pairs, -1, width).transpose(0, 2, 1)
        cosines = np.clip(cosines, 0, 1).reshape(pairs, count, slots, count, slots)
        # The rest are [pair, a's clause, b's clause, slot]. A filler is misplaced as far as it has a better match
        # in another role or event, and wholly if it stands there itself.
        own, elsewhere = (
            np.einsum("pasbs->pabs", cosines),
            (cosines.max(axis=(3, 4))[:, :, None], cosines.max(axis=(1, 2))[:, None]),
        )
        misplaced = [self._settings.role_mismatch * (best - own) / np.maximum(1 - own, 0.01) for best in elsewhere]
        negated = self._settings.negation * (a.negated[:, :, None] != b.negated[:, None])
        match = self._clause_match(own * (1 - np.maximum(*misplaced)), a.filled[:, :, None], b.filled[:, None])
        return _Comparison(own, np.minimum(*misplaced), negated, match)

    def _clause_match(self, roles: Array, a_filled: Array, b_filled: Array) -> Array:
        """Between the roles' mean and their worst: "launch a missile" is not two thirds of "launch a programme"."""
        shared = a_filled & b_filled
        weight = shared.sum(axis=-1) + _UNMATCHED * (a_filled ^ b_filled).sum(axis=-1)
        coverage = shared.sum(axis=-1) / np.maximum(weight, _UNMATCHED)
        mean = roles.sum(axis=-1) / np.maximum(shared.sum(axis=-1), 1)
        worst = np.where(shared, roles, 1).min(axis=-1)
        return coverage * (mean + self._settings.weakest * (worst - mean))


def _over_partners(match: Array, a: Frames, b: Frames, values: Array) -> Array:
    """The mean of some values over each clause and its best match. A clause counts for as many slots as it fills."""
    means = []
    for axis, sizes in ((2, a.filled.sum(axis=2)), (1, b.filled.sum(axis=2))):
        own = np.take_along_axis(values, match.argmax(axis=axis, keepdims=True), axis).squeeze(axis)
        with np.errstate(invalid="ignore"):
            means.append((own * sizes).sum(axis=1) / sizes.sum(axis=1))
    return np.mean(means, axis=0)
