"""The learned model at work, in NumPy: from words to vectors, and from predictions to probabilities."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from degsem_core.base.arrays import Array, chunks, find, unit
from degsem_core.model.layout import Learned
from degsem_core.model.network import log_sum_exp

UNSEEN = 0.5  # the frequency of a word that was never a target
_RULED_OUT = 50  # taken from a logit. It is finite, since a toy model's context may have heard every noun
_CELLS_AT_ONCE = 1 << 21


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

    def log_weights(self, predicted: Array) -> Array:
        """[prediction, filler]: the logarithm of frequency · exp(logit)."""
        return np.column_stack([predicted, np.ones(len(predicted), np.float32)]) @ self.vectors.T

    def log_totals(self, predicted: Array, owners: Array, heard: Array) -> Array:
        """For each prediction, over the fillers that it has not `heard`. `owners` ascend, and say whose they are."""
        totals, columns = [], find(self.nodes, heard)
        owners, columns = owners[columns >= 0], columns[columns >= 0]
        for rows in chunks(len(predicted), _CELLS_AT_ONCE // len(self.nodes) + 1):
            weights, own = self.log_weights(predicted[rows]), slice(*np.searchsorted(owners, [rows.start, rows.stop]))
            weights[owners[own] - rows.start, columns[own]] -= _RULED_OUT
            totals.append(log_sum_exp(weights))
        return np.concatenate(totals)
