"""The `events` composer's space: several spaces side by side, each centred and given a share."""

from collections.abc import Mapping

import numpy as np

from degsem_core.base.arrays import Array, unit

# Chosen on the tune sets. `words` is the model's own vectors, `corpus` those trained beside imported ones,
# and `graph` the factorised graph.
SHARES = {"words": 1.0, "corpus": 0.6, "graph": 0.25}
NEIGHBOURS = 100
POOL = 20_000  # p-neighbours are sought among this many of the most frequent lexemes of a class
_FEWEST_TO_CENTRE = 200  # in a toy vocabulary, the mean is a word's own neighbourhood


def centre_of(vectors: Array) -> Array:
    known = unit(vectors[vectors.any(axis=1)])
    return known.mean(axis=0) if len(known) >= _FEWEST_TO_CENTRE else np.zeros(vectors.shape[1], np.float32)


def common_directions(vectors: Array, frequency: Array) -> Array:
    """The two axes along which frequent words vary most. They tell classes of word apart, not events."""
    frequent = vectors[neighbour_pool(vectors.any(axis=1), frequency)]  # type: ignore[arg-type]
    if len(frequent) < _FEWEST_TO_CENTRE:
        return np.zeros((2, vectors.shape[1]), np.float32)
    return np.linalg.eigh(np.cov(frequent.T))[1][:, -2:].T.astype(np.float32)


def join_spaces(vectors: Mapping[str, Array], centres: Mapping[str, Array]) -> Array:
    """Unit vectors. A word that one space lacks is placed by the others."""
    parts = [
        unit(unit(part) - centres[name] * part.any(axis=-1, keepdims=True)) * np.float32(SHARES[name] ** 0.5)
        for name, part in vectors.items()
    ]
    return unit(np.concatenate(parts, axis=-1))


def neighbour_pool(usable: Array, frequency: Array) -> Array:
    nodes = np.flatnonzero(usable)
    return np.sort(nodes[np.argsort(-frequency[nodes], kind="stable")[:POOL]])


def nearest(vectors: Array, own: Array, pool: Array, pool_vectors: Array) -> tuple[Array, Array]:
    """Each word's p-neighbours and their cosines, padded with -1. First comes its own node, if it has one."""
    nodes, cosines = np.zeros((len(vectors), NEIGHBOURS), np.int32), np.full((len(vectors), NEIGHBOURS), -1, np.float32)
    nodes[:, 0], cosines[:, 0] = np.maximum(own, 0), np.where(own >= 0, 1, -1)
    if count := min(NEIGHBOURS - 1, len(pool)):
        scores = vectors @ pool_vectors.T
        scores[(pool == own[:, None]) | ~vectors.any(axis=1, keepdims=True)] = -1
        best = np.argpartition(scores, -count, axis=1)[:, -count:]
        best = np.take_along_axis(best, np.argsort(-np.take_along_axis(scores, best, 1), axis=1), 1)
        nodes[:, 1 : count + 1], cosines[:, 1 : count + 1] = pool[best], np.take_along_axis(scores, best, 1)
    return nodes, cosines
