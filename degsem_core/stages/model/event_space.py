"""The arrays that only the `events` composer reads: the joined space, and each lexeme's p-neighbours in it."""

from collections.abc import Callable, Mapping

import numpy as np

from degsem_core.base.arrays import Array
from degsem_core.base.manifest import Output
from degsem_core.base.storage import Place
from degsem_core.engine.cluster import Cluster
from degsem_core.engine.factorise import CONTEXT_SMOOTHING, factorise
from degsem_core.model import joined
from degsem_core.model.vocabulary import Vocabulary
from degsem_core.stages.model.pairs import profile_rows

_CONTEXTS = 40_000
_WORDS_A_TASK = 8192
_WORDS_AT_ONCE = 512


def factorise_graph(
    cluster: Cluster, graph: Output, vocabulary: Callable[[], Vocabulary], mass: Array, rank: int
) -> Array:
    """A low-rank picture of each lexeme's neighbourhood: lexemes that play like parts in like events lie close."""
    # The table is symmetric, so a context's mass as a target is its mass as a cue.
    columns = np.argsort(-mass.ravel(), kind="stable")[: min(_CONTEXTS, np.count_nonzero(mass))]
    smoothed = mass.ravel()[columns].astype(float) ** CONTEXT_SMOOTHING
    shared = cluster.share((columns, smoothed / smoothed.sum()))
    blocks = cluster.spread(graph.table("pairs")).map(lambda part: profile_rows(vocabulary(), part, *shared()))
    return factorise(cluster, blocks, (len(mass), len(columns)), rank, seed=0)


def write_event_space(
    cluster: Cluster, spaces: Mapping[str, Array], classes: Array, offered: Array, frequency: Array, folder: Place
) -> None:
    """`spaces` has each space's vectors by node. Placeholders get no vector, and no neighbour but themselves."""
    spaces = {name: vectors * offered[:, None] for name, vectors in spaces.items()}
    centres = {name: joined.centre_of(vectors) for name, vectors in spaces.items()}
    for name, centre in centres.items():
        (folder / f"centre-{name}.npy").write_array(centre)
    vectors = joined.join_spaces(spaces, centres)
    (folder / "vectors.npy").write_array(vectors)
    (folder / "common.npy").write_array(joined.common_directions(vectors, frequency))

    jobs = []
    for word_class in np.unique(classes):
        members = np.flatnonzero(classes == word_class)
        pool = joined.neighbour_pool((classes == word_class) & vectors.any(axis=1), frequency)
        jobs += [(members[start : start + _WORDS_A_TASK], pool) for start in range(0, len(members), _WORDS_A_TASK)]

    def search(job: tuple[Array, Array]) -> tuple[Array, ...]:
        (words, pool), table = job, (folder / "vectors.npy").read_array()
        pool_vectors = table[pool]
        chunks = np.split(words, range(_WORDS_AT_ONCE, len(words), _WORDS_AT_ONCE))
        found = [joined.nearest(table[chunk], chunk, pool, pool_vectors) for chunk in chunks]
        return tuple(map(np.concatenate, zip(*found, strict=True)))

    results = cluster.map("p-neighbours", search, jobs)
    order = np.argsort(np.concatenate([words for words, _ in jobs]))
    for name, parts in zip(("neighbours", "cosines"), zip(*results, strict=True), strict=True):
        (folder / f"{name}.npy").write_array(np.concatenate(parts)[order])
