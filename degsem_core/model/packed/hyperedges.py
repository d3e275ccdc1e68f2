"""Hyperedges in a byte or two each: stored once and not for each target, sorted, and as differences."""

import numpy as np

from degsem_core.base.arrays import Array, narrowed, run_lengths, sort_order
from degsem_core.base.rows import Rows
from degsem_core.model.edges import Edges
from degsem_core.model.packed.rounding import Arrays


def undirected(edges: Edges, ranks: Array) -> Rows:
    """One row a hyperedge: its roles, and then its lexemes' ranks by frequency. A lexeme of rank -1 is left out."""
    words = np.stack([ranks[column] for column in (*edges.cues, edges.target)])
    members = np.stack(edges.roles).astype(np.int64) * len(ranks) + words
    kept = (members[-1] == members.max(axis=0)) & (words >= 0).all(axis=0)
    # `root` sorts last, and the verb is best stored first.
    roles, words = np.divmod(-np.sort(-members[:, kept], axis=0), len(ranks))
    return Rows([*roles.astype(np.int32), *words.astype(np.int32)], edges.count[kept])


def compressed(name: str, rows: Rows) -> dict[str, Array]:
    """A number is stored as its difference from the one above, unless an earlier column has changed."""
    rows = rows.take(sort_order(rows.columns)) if len(rows) else rows
    arrays, is_same = {f"{name}/counts": narrowed(rows.count)}, np.arange(len(rows)) > 0
    for number, column in enumerate(rows.columns):
        difference = np.diff(column, prepend=0)
        arrays[f"{name}/{number}"] = narrowed(np.where(is_same, difference, column))
        is_same &= difference == 0
    return arrays


def directed(name: str, arrays: Arrays, size: int, nodes: Array) -> Edges:
    """Sorted, with a row for each member as the target. `nodes` are by rank."""
    counts = arrays[f"{name}/counts"]
    columns, restarts = [], np.arange(len(counts)) == 0
    for number in range(2 * size):
        stored, starts = arrays[f"{name}/{number}"], np.flatnonzero(restarts)
        sums = np.cumsum(stored, dtype=np.uint32)  # it may wrap around, and the differences are right all the same
        sums -= np.repeat(sums[starts] - stored[starts], run_lengths(starts, len(stored)))
        columns.append(sums.astype(np.uint16) if number < size else nodes[sums])
        restarts |= stored != 0
    roles, words = columns[:size], columns[size:]

    turns = []
    for target in range(size):
        cues, cue_roles = ([each[place] for place in range(size) if place != target] for each in (words, roles))
        if size == 3:
            swap = (cues[0] > cues[1]) | ((cues[0] == cues[1]) & (cue_roles[0] > cue_roles[1]))
            cues, cue_roles = ([np.where(swap, b, a), np.where(swap, a, b)] for a, b in (cues, cue_roles))
        turns.append([*cues, *cue_roles, roles[target], words[target]])
    edges = Edges([np.concatenate(parts) for parts in zip(*turns, strict=True)], np.tile(counts, size))
    return edges.take(sort_order(edges.columns[:-1])) if len(counts) else edges
