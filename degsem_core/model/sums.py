"""The sums of equation 5.4 that span the whole table of one size. They are small, so every task gets them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from degsem_core.base.arrays import Array, run_lengths, run_starts
from degsem_core.base.columns import sum_counts
from degsem_core.model import weights
from degsem_core.model.edges import Edges, role_patterns


@dataclass(frozen=True)
class Sums:
    targets: pa.Table  # f(w2), by lexeme id
    patterns: pa.Table  # f(r1, r2), by packed role ids

    @classmethod
    def of(cls, edges: Edges) -> "Sums":
        patterns = _packed_patterns(edges).dictionary_encode()
        by_pattern = np.bincount(patterns.indices.to_numpy(), edges.count).astype(np.int64)
        by_target = np.bincount(edges.target, edges.count).astype(np.int64)
        targets = np.flatnonzero(by_target)
        return cls(
            pa.table({"target": targets, "count": by_target[targets]}),
            pa.table({"pattern": patterns.dictionary, "count": by_pattern}),
        )

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(sum_counts(self.targets, other.targets), sum_counts(self.patterns, other.patterns))

    @cached_property
    def by_target(self) -> Array:
        """By lexeme id, up to the last that is a target."""
        return np.bincount(self.targets["target"].to_numpy(), self.targets["count"].to_numpy()).astype(np.int64)

    @cached_property
    def total(self) -> int:
        return int(self.by_target.sum())

    def weigh(self, edges: Edges, alpha: float) -> tuple[Array, Array]:
        """LMI and z of sorted edges, among which are all the rows of each cue."""
        cues = run_starts(*edges.cues)
        cue_sum = np.repeat(np.add.reduceat(edges.count, cues), run_lengths(cues, len(edges)))
        lists = run_starts(*edges.columns[:-1])
        pattern = pc.index_in(_packed_patterns(edges[lists]), self.patterns["pattern"].combine_chunks()).to_numpy()
        role_sum = np.repeat(self.patterns["count"].to_numpy()[pattern], run_lengths(lists, len(edges)))
        smoothed = weights.smoothed_total(self.by_target, alpha)
        pmi = weights.pmi(edges.count, cue_sum, self.by_target[edges.target], role_sum, self.total, smoothed, alpha)
        lmi = edges.count * pmi
        return lmi, weights.z_scores(lmi, lists)


def _packed_patterns(edges: Edges) -> pa.Array:
    """Each row's role ids as one value that Arrow can hash."""
    columns = role_patterns(edges)
    width = max(len(columns), 8 // columns[0].itemsize)
    packed = np.zeros((len(edges), width), columns[0].dtype)
    for place, column in enumerate(columns):
        packed[:, place] = column
    row_bytes = width * packed.itemsize
    kind = pa.uint64() if row_bytes == 8 else pa.binary(row_bytes)
    return pa.Array.from_buffers(kind, len(edges), [None, pa.py_buffer(packed.reshape(-1))])
