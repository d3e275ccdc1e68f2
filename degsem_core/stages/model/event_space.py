"""What only the `events` composer reads: the joined space, and each lexeme's p-neighbours in it."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np

from degsem_core.base.arrays import Array, chunks
from degsem_core.base.storage import Place
from degsem_core.engine.cluster import Cluster
from degsem_core.engine.scratch import Scratch
from degsem_core.model.joined import Joining, centre_of, common_directions
from degsem_core.model.layout import Lexicon, Writer

# Chosen on the tune sets.
_SHARES = {"words": 1.0, "corpus": 0.6, "graph": 0.25}
_NEIGHBOURS, _POOL = 100, 20_000
_WORDS_AT_ONCE = 512

ByNode = Callable[[], Iterator[Array]]  # a space's vectors, in blocks of nodes


def write_joined_space(writer: Writer, spaces: Mapping[str, ByNode], mass: Array, frequency: Array) -> Joining:
    joining = Joining({name: _SHARES[name] for name in spaces}, _NEIGHBOURS, _POOL)
    centres = {name: centre_of(blocks()) for name, blocks in spaces.items()}
    side_by_side = zip(*(blocks() for blocks in spaces.values()), strict=True)
    writer.event_vectors(joining.join(dict(zip(spaces, parts, strict=True)), centres) for parts in side_by_side)
    vectors = writer.written_event_vectors()
    frequent = np.concatenate(list(vectors.blocks(joining.neighbour_pool(vectors.known(), frequency))))
    writer.event_summary(mass.transpose(1, 2, 0), common_directions(frequent), centres)
    return joining


def write_p_neighbours(
    cluster: Cluster, share: float, scratch: Scratch, writer: Writer, joining: Joining, lexicon: Lexicon
) -> None:
    """A task reads its own words' vectors, and the pools, whose size does not grow with the vocabulary."""
    vectors = writer.written_event_vectors()
    known, pools = vectors.known(), {}
    for word_class in np.unique(lexicon.classes).tolist():
        pool = joining.neighbour_pool((lexicon.classes == word_class) & known, lexicon.frequency)
        pools[word_class] = pool, scratch.share(vectors.blocks(pool), len(pool))

    def search(job: tuple[slice, Array]) -> Place:
        chunk, classes = job
        own = writer.written_event_vectors(range(chunk.start, chunk.stop))
        nodes, cosines = (np.empty((len(own), joining.neighbours), dtype) for dtype in (np.int32, np.float32))
        for word_class, (pool, read_pool) in pools.items():
            members, pool_vectors = np.flatnonzero(classes == word_class), read_pool()
            for rows in (members[some] for some in chunks(len(members), _WORDS_AT_ONCE)):
                nodes[rows], cosines[rows] = joining.nearest(own[rows], rows + chunk.start, pool, pool_vectors)
        (file := scratch.new_file()).write_arrays({"nodes": nodes, "cosines": cosines})
        return file

    jobs = [(chunk, lexicon.classes[chunk]) for chunk in chunks(len(vectors), cluster.partitioning.words_a_task)]
    files = cluster.map("p-neighbours", share, search, jobs)
    writer.p_neighbours(
        (file.read_arrays()["nodes"] for file in files), (file.read_arrays()["cosines"] for file in files)
    )
