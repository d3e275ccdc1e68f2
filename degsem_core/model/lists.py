"""Neighbour lists: a cue's targets in one role, of positive LMI, heaviest first and ties by lexeme."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from degsem_core.base.arrays import Array, rank_in_run, run_lengths, run_starts, sort_order
from degsem_core.model.edges import Edges
from degsem_core.model.vocabulary import Vocabulary


def _ranked(pairs: Edges, lmi: Array, listed: Array) -> tuple[Array, Array]:
    """The rows of sorted pairs that lists hold, in their order, and the number of each one's list."""
    starts = run_starts(*pairs.columns[:-1])
    number = np.repeat(np.arange(len(starts)), run_lengths(starts, len(pairs)))
    rows = np.flatnonzero((lmi > 0) & listed[pairs.target])
    # Positive floats sort as their bits do, and these are sorted in two halves.
    falling = ~lmi[rows].view(np.uint64)
    rows = rows[sort_order([number[rows], falling >> np.uint64(32), falling.astype(np.uint32)])]
    return rows, number[rows]


def neighbor_table(vocabulary: Vocabulary, pairs: Edges, weights: Mapping[str, Array], top_k: int) -> pa.Table:
    """The `neighbors` table, as users read it."""
    rows, number = _ranked(pairs, weights["lmi"], ~vocabulary.is_placeholder)
    rank = rank_in_run(number) + 1
    rows, rank = rows[rank <= top_k], rank[rank <= top_k]
    return vocabulary.spell(pairs[rows], lmi=weights["lmi"][rows], z=weights["z"][rows], rank=rank)


def top_rows(pairs: Edges, lmi: Array, offered: Array, has_vector: Array, top_k: int) -> Array:
    """The rows that the model's top-k table holds. Composers want k targets with vectors, and `neighbors` any k."""
    rows, number = _ranked(pairs, lmi, offered)
    usable, kept = has_vector[pairs.target[rows]], rank_in_run(number) < top_k
    kept[usable] = rank_in_run(number[usable]) < top_k
    return rows[kept][sort_order([number[kept], ~usable[kept]])]
