"""The `events` composer's space: several spaces side by side, each centred and given a share."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from degsem_core.base.arrays import Array, commonest, find, unit

FEWEST_TO_CENTRE = 200  # in a toy vocabulary, the mean is a word's own neighbourhood


@dataclass(frozen=True)
class Joining:
    """What shaped a model's joined space. The model records it, so that words outside the graph are placed alike."""

    shares: Mapping[str, float]  # `words` is the model's own vectors, `corpus` those trained beside imported ones
    neighbours: int  # p-neighbours of each word
    pool: int  # they are sought among so many of the most frequent lexemes of its class

    def join(self, vectors: Mapping[str, Array], centres: Mapping[str, Array]) -> Array:
        """Unit vectors. A word that one space lacks is placed by the others."""
        parts = [
            unit(unit(part) - centres[name] * part.any(axis=-1, keepdims=True)) * np.float32(self.shares[name] ** 0.5)
            for name, part in vectors.items()
        ]
        return unit(np.concatenate(parts, axis=-1))

    def neighbour_pool(self, usable: Array, frequency: Array) -> Array:
        return np.sort(commonest(np.flatnonzero(usable), frequency, self.pool))

    def nearest(self, vectors: Array, own: Array, pool: Array, pool_vectors: Array) -> tuple[Array, Array]:
        """Each word's p-neighbours and their cosines, padded with -1. First comes its own node, if it has one."""
        shape = len(vectors), self.neighbours
        nodes, cosines = np.zeros(shape, np.int32), np.full(shape, -1, np.float32)
        nodes[:, 0], cosines[:, 0] = np.maximum(own, 0), np.where(own >= 0, 1, -1)
        if count := min(self.neighbours - 1, len(pool)):
            scores, itself = vectors @ pool_vectors.T, find(pool, own)
            scores[itself >= 0, itself[itself >= 0]] = -1
            scores[~vectors.any(axis=1)] = -1
            best = np.argpartition(scores, -count, axis=1)[:, -count:]
            best = np.take_along_axis(best, np.argsort(-np.take_along_axis(scores, best, 1), axis=1), 1)
            nodes[:, 1 : count + 1], cosines[:, 1 : count + 1] = pool[best], np.take_along_axis(scores, best, 1)
        return nodes, cosines


def centre_of(blocks: Iterable[Array]) -> Array:
    """The mean of the unit vectors, leaving out those of zero."""
    sums, counts = zip(*((unit(block).sum(axis=0), block.any(axis=1).sum()) for block in blocks), strict=True)
    centre = np.sum(sums, axis=0) / max(sum(counts), 1)
    return (centre * (sum(counts) >= FEWEST_TO_CENTRE)).astype(np.float32)


def common_directions(frequent: Array) -> Array:
    """The two axes along which frequent words vary most. They tell classes of word apart, not events."""
    if len(frequent) < FEWEST_TO_CENTRE:
        return np.zeros((2, frequent.shape[1]), np.float32)
    centred = frequent - frequent.mean(axis=0)
    return np.linalg.eigh(centred.T @ centred)[1][:, -2:].T
