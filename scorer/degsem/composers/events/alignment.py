"""The three views from which the `events` composer compares two sentences."""

from collections.abc import Sequence

import numpy as np

from degsem.composers.base import Words, add_rows, cosine, event_batches
from degsem.composers.events.space import EventSpace
from degsem.composers.knowledge import Knowledge
from degsem.composers.sums import weighted_sums
from degsem.reading.lexicon import UNKNOWN, Word
from degsem.reading.roles import CORE_ROLES
from degsem.reading.sentences import Sentence
from degsem_core.base.arrays import Array, unit

_WORDS_AT_ONCE = 256
_FILLERS = 20
_PADDING = Word("", "", UNKNOWN, UNKNOWN)
_SLOTS = {role: slot for slot, role in enumerate(CORE_ROLES)}


def compare_words(
    space: EventSpace, first: Sequence[Sentence], second: Sequence[Sentence], role_mismatch: float
) -> tuple[Array, Array]:
    """The cosine of the summed words, and how well each word finds a match, which counts less in another role."""
    lengths = np.array([[len(sentence.words) for sentence in side] for side in (first, second)], int)
    sums, alignment = np.full((2, len(first)), np.nan)
    longest = lengths.max(axis=0) * lengths.all(axis=0)
    for length in np.unique(longest[longest > 0]):
        pairs, step = np.flatnonzero(longest == length), max(_WORDS_AT_ONCE // length, 1)
        (a, a_slots), (b, b_slots) = (
            _padded([side[pair] for pair in pairs.tolist()], length) for side in (first, second)
        )
        for start in range(0, len(pairs), step):
            part, rows = slice(start, start + step), pairs[start : start + step]
            x, y = space.vectors(a.at(part)), space.vectors(b.at(part))
            match = np.maximum(x @ y.transpose(0, 2, 1), 0)
            match *= 1 - role_mismatch * (a_slots[part, :, None] != b_slots[part, None, :])
            best = match.max(axis=2).sum(axis=1) / lengths[0, rows], match.max(axis=1).sum(axis=1) / lengths[1, rows]
            sums[rows], alignment[rows] = cosine(x.sum(axis=1), y.sum(axis=1)), np.mean(best, axis=0)
    return sums, alignment


def _padded(sentences: Sequence[Sentence], length: int) -> tuple[Words, Array]:
    words = [word for sentence in sentences for word in (*sentence.words, *[_PADDING] * (length - len(sentence.words)))]
    slots = np.array([_SLOTS.get(word.role, len(_SLOTS)) for word in words])
    return Words.of(words, (-1, length)), slots.reshape(-1, length)


def neighbourhoods(knowledge: Knowledge, space: EventSpace, sentences: Sequence[Sentence]) -> Array:
    """For subject, verb and object, what the event's other words lead one to expect there; side by side."""
    common = knowledge.store.event_summary.common
    expected = np.zeros((len(sentences), len(CORE_ROLES), space.table.dimensions), np.float32)
    for batch in event_batches(sentences):
        for position, role in enumerate(batch.roles):
            cues, index = np.unique(batch.words.nodes[:, position], return_inverse=True)
            for target, slot in _SLOTS.items():
                if target != role:
                    nodes, lmi = knowledge.graph.top_lists(cues, role, target, _FILLERS, "lmi")
                    centroids = weighted_sums(np.sqrt(lmi), nodes, space.table)
                    add_rows(expected[:, slot], batch.owners, unit(centroids - centroids @ common.T @ common)[index])
    return expected.reshape(len(sentences), -1)
