"""The learned model at work, in NumPy: from words to vectors, and from predictions to probabilities."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from degsem_core.base.arrays import Array, chunks, find, unit
from degsem_core.model.layout import Learned

UNSEEN = 0.5  # the frequency of a word that was never a target
_RULED_OUT = 50  # taken from a logit. It is finite, since a toy model's context may have heard every noun
_ROWS_AT_ONCE, _FILLERS_AT_ONCE = 512, 1024  # such a block stays in the processor's cache


def side_by_side(spaces: Sequence[Array], centres: Sequence[Array]) -> Array:
    """Static vectors, each centred, as one of length 1. Zero where no space has the word."""
    pairs = zip(spaces, centres, strict=True)
    return unit(np.hstack([unit(unit(part) - centre * part.any(axis=1, keepdims=True)) for part, centre in pairs]))


class Fillers(NamedTuple):
    """The words over which probabilities sum to 1."""

    nodes: Array
    vectors: Array  # each one's target vector, and last its log frequency
    log_frequency: float  # of them all

    @classmethod
    def of(cls, learned: Learned, nodes: Array) -> "Fillers":
        frequency = learned.frequency[nodes] + np.float32(UNSEEN)
        vectors = np.column_stack([learned.target_vectors[nodes], np.log(frequency)])
        return cls(nodes, vectors, float(np.log(max(frequency.sum(dtype=float), UNSEEN))))

    def log_weights(self, predicted: Array, fillers: slice = slice(None)) -> Array:
        """[prediction, filler]: the logarithm of frequency · exp(logit)."""
        return np.column_stack([predicted, np.ones(len(predicted), np.float32)]) @ self.vectors[fillers].T

    def log_totals(self, predicted: Array, owners: Array, heard: Array) -> Array:
        """For each prediction, over the fillers that it has not `heard`. `owners` ascend, and say whose they are."""
        totals = np.zeros(len(predicted))
        for rows, weights in self._blocks(predicted, owners, heard):
            # A PMI and a log frequency come nowhere near the 88 at which this would overflow.
            totals[rows] += np.exp(weights, out=weights) @ np.ones(weights.shape[1], np.float32)
        return np.log(totals).astype(np.float32)

    def entropy(self, predicted: Array, owners: Array, heard: Array) -> Array:
        """In bits, over the same fillers."""
        totals, entropy = self.log_totals(predicted, owners, heard), np.zeros(len(predicted))
        for rows, weights in self._blocks(predicted, owners, heard):
            log_chances = weights - totals[rows, None]
            entropy[rows] -= (np.exp(log_chances) * log_chances).sum(axis=1) / np.log(2)
        return entropy

    def _blocks(self, predicted: Array, owners: Array, heard: Array) -> Iterator[tuple[slice, Array]]:
        """Some predictions, and their log weights for some of the fillers."""
        columns = find(self.nodes, heard)
        owners, columns = owners[columns >= 0], columns[columns >= 0]
        for rows in chunks(len(predicted), _ROWS_AT_ONCE):
            own = slice(*np.searchsorted(owners, [rows.start, rows.stop]))
            row, column = owners[own] - rows.start, columns[own]
            for some in chunks(len(self.nodes), _FILLERS_AT_ONCE):
                weights, inside = self.log_weights(predicted[rows], some), (column >= some.start) & (column < some.stop)
                weights[row[inside], column[inside] - some.start] -= _RULED_OUT
                yield rows, weights
