"""A truncated SVD of a sparse matrix whose rows are spread over a cluster."""

from typing import TYPE_CHECKING

import numpy as np
from scipy import linalg, sparse

from degsem_core.base.arrays import Array
from degsem_core.base.storage import Place, release
from degsem_core.engine.cluster import Cluster, Tick
from degsem_core.engine.scratch import Scratch, zeros_on_disk

if TYPE_CHECKING:
    from pyspark import RDD

RowBlock = tuple[Array, sparse.csr_array]  # row ids, and those rows

CONTEXT_SMOOTHING = 0.75
_EXTRA_COLUMNS = 20
_PASSES = 3
_EIGENVALUE_POWER = 0.25  # flatter than the usual ½, which the tune sets prefer


def factorise(
    cluster: Cluster,
    share: float,
    scratch: Scratch,
    blocks: "RDD[RowBlock]",
    shape: tuple[int, int],
    rank: int,
    seed: int,
) -> Array:
    """Rows of U·Σ^¼, by randomised subspace iteration (Halko, Martinsson and Tropp, 2011).

    Each partition is one block. The result is mapped from disk, and its columns past the matrix's own rank are zero.
    """
    from pyspark import StorageLevel

    # By columns, a product roams over the block's few rows and not over the whole basis, which is twice as fast.
    blocks = blocks.map(lambda block: (block[0], block[1].tocsc())).persist(StorageLevel.DISK_ONLY)
    basis = np.random.default_rng(seed).standard_normal((shape[1], min(rank + _EXTRA_COLUMNS, *shape)), np.float32)
    lanes = blocks.coalesce(max(cluster.context.defaultParallelism, 1))  # each adds up its own blocks' products
    with cluster.step("factorising", share, (_PASSES + 1) * blocks.getNumPartitions()) as tick:
        for _ in range(_PASSES):
            basis = _orthonormal(_times_gram(scratch, lanes, basis, tick))
        shared = scratch.share([basis], len(basis))

        def project(block: RowBlock) -> tuple[list[Place], Array]:
            projected = block[1] @ shared()
            (file := scratch.new_file()).write_arrays({"rows": block[0], "values": projected})
            tick()
            return [file], (projected.T @ projected).astype(float)

        files, gram = lanes.map(project).treeReduce(lambda a, b: (a[0] + b[0], a[1] + b[1]))
    blocks.unpersist()

    squares, rotation = np.linalg.eigh(gram)
    top = np.argsort(-squares)[:rank]
    top = top[squares[top] > 1e-9 * squares.max(initial=0)]
    scaling = (rotation[:, top] / squares[top] ** ((1 - _EIGENVALUE_POWER) / 2)).astype(np.float32)
    vectors = zeros_on_disk(shape[0], rank)
    for file in files:
        part = file.read_arrays()
        vectors[part["rows"], : len(top)] = part["values"] @ scaling
        release(vectors)
    return vectors


def _orthonormal(basis: Array) -> Array:
    return linalg.qr(basis, mode="economic", overwrite_a=True, check_finite=False)[0]


def _times_gram(scratch: Scratch, blocks: "RDD[RowBlock]", basis: Array, tick: Tick) -> Array:
    """MᵀM times the basis."""
    shared = scratch.share([basis], len(basis))

    def multiply(block: RowBlock) -> Array:
        tick()
        return block[1].T @ (block[1] @ shared())

    return blocks.map(multiply).treeReduce(np.add)


def positive_pmi(counts: sparse.csr_array, row_sums: Array, column_shares: Array) -> sparse.csr_array:
    """max(0, ln(observed / expected)), where a cell's expected count is its row's sum times its column's share."""
    expected = np.repeat(row_sums, np.diff(counts.indptr)) * column_shares[counts.indices]
    weights = np.maximum(np.log(counts.data / expected), 0).astype(np.float32)
    matrix = sparse.csr_array((weights, counts.indices.copy(), counts.indptr.copy()), counts.shape)
    matrix.eliminate_zeros()
    return matrix
