"""A truncated SVD of a sparse matrix whose rows are spread over a cluster."""

from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from degsem_core.base.arrays import Array
from degsem_core.engine.cluster import Cluster

if TYPE_CHECKING:
    from pyspark import RDD

RowBlock = tuple[Array, sparse.csr_array]  # row ids, and those rows

CONTEXT_SMOOTHING = 0.75
_EXTRA_COLUMNS = 20
_PASSES = 3
_EIGENVALUE_POWER = 0.25  # flatter than the usual ½, which the tune sets prefer


def factorise(cluster: Cluster, blocks: "RDD[RowBlock]", shape: tuple[int, int], rank: int, seed: int) -> Array:
    """Rows of U·Σ^¼, by randomised subspace iteration (Halko, Martinsson and Tropp, 2011).

    Only matrices of `rank` columns reach the driver. Columns past the matrix's own rank are zero.
    """
    from pyspark import StorageLevel

    blocks = blocks.persist(StorageLevel.DISK_ONLY)
    lanes = max(cluster.context.defaultParallelism, 1)
    basis = np.random.default_rng(seed).standard_normal((shape[1], min(rank + _EXTRA_COLUMNS, *shape)), np.float32)
    for _ in range(_PASSES):
        basis = np.linalg.qr(_times_gram(cluster, blocks.coalesce(lanes), basis))[0]
    shared = cluster.share(basis)
    projected = np.zeros((shape[0], basis.shape[1]), np.float32)
    for rows, values in blocks.map(lambda block: (block[0], block[1] @ shared())).toLocalIterator(True):
        projected[rows] = values
    blocks.unpersist()

    squares, rotation = np.linalg.eigh((projected.T @ projected).astype(float))
    top = np.argsort(-squares)[:rank]
    top = top[squares[top] > 1e-9 * squares.max(initial=0)]
    vectors = np.zeros((shape[0], rank), np.float32)
    vectors[:, : len(top)] = projected @ (rotation[:, top] / squares[top] ** ((1 - _EIGENVALUE_POWER) / 2)).astype(
        np.float32
    )
    return vectors


def _times_gram(cluster: Cluster, blocks: "RDD[RowBlock]", basis: Array) -> Array:
    """MᵀM times the basis."""
    shared = cluster.share(basis)
    return blocks.map(lambda block: block[1].T @ (block[1] @ shared())).treeReduce(np.add)


def positive_pmi(counts: sparse.csr_array, row_sums: Array, column_shares: Array) -> sparse.csr_array:
    """max(0, ln(observed / expected)), where a cell's expected count is its row's sum times its column's share."""
    expected = np.repeat(row_sums, np.diff(counts.indptr)) * column_shares[counts.indices]
    weights = np.maximum(np.log(counts.data / expected), 0).astype(np.float32)
    matrix = sparse.csr_array((weights, counts.indices.copy(), counts.indptr.copy()), counts.shape)
    matrix.eliminate_zeros()
    return matrix
