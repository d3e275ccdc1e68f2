"""Directed hyperedges of one size, as columns of integer ids, and how events explode into them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from degsem_core.base.arrays import Array, run_lengths, run_starts, sort_order


def table_name(size: int) -> str:
    return "pairs" if size == 2 else f"hyperedges-{size}"


def column_names(size: int) -> list[str]:
    """In the order of `Edges.columns`, which is also the order in which rows are sorted."""
    suffixes = [""] if size == 2 else [f"_{place}" for place in range(1, size)]
    return [*(f"cue{end}" for end in suffixes), *(f"cue_role{end}" for end in suffixes), "target_role", "target"]


@dataclass(frozen=True)
class Edges:
    """Cue lexemes in ascending order, their roles, the target's role, and the target."""

    columns: list[Array]
    count: Array

    def __len__(self) -> int:
        return len(self.count)

    def __getitem__(self, rows: Any) -> "Edges":
        return Edges([column[rows] for column in self.columns], self.count[rows])

    @property
    def size(self) -> int:
        return len(self.columns) // 2

    @property
    def cues(self) -> list[Array]:
        return self.columns[: self.size - 1]

    @property
    def roles(self) -> list[Array]:
        """The cue's roles, then the target's."""
        return self.columns[self.size - 1 : -1]

    @property
    def target(self) -> Array:
        return self.columns[-1]


def concatenate(blocks: Sequence[Edges]) -> Edges:
    columns = [np.concatenate(parts) for parts in zip(*(block.columns for block in blocks), strict=True)]
    return Edges(columns, np.concatenate([block.count for block in blocks]))


def merge(edges: Edges) -> Edges:
    """Sorted, with the counts of equal rows summed."""
    if not len(edges):
        return edges
    edges = edges[sort_order(edges.columns)]
    starts = run_starts(*edges.columns)
    return Edges([column[starts] for column in edges.columns], np.add.reduceat(edges.count, starts, dtype=np.int64))


def merge_stream(blocks: Iterable[Edges], rows_held: int) -> Edges | None:
    """Merging whenever enough rows wait keeps memory to the distinct rows, however many blocks repeat them."""
    held, rows = [], 0
    for block in blocks:
        held.append(block)
        rows += len(block)
        if rows > rows_held + 2 * len(held[0]):
            held = [merge(concatenate(held))]
            rows = len(held[0])
    return merge(concatenate(held)) if held else None


def subsets(event: Array, lexeme: Array, role: Array, size: int) -> Edges:
    """Every subset of each event's participants (Table 5.1), once for each member as the target.

    Participants come sorted by event, lexeme and role, without repeats.
    """
    starts = run_starts(event)
    lengths = run_lengths(starts, len(event))
    chosen: list[list[Array]] = [[np.empty(0, np.intp)] for _ in range(size)]
    for length in range(size, int(lengths.max(initial=0)) + 1):
        offsets = np.array(list(combinations(range(length), size)))
        first = starts[lengths == length]
        for place in range(size):
            chosen[place].append((first[:, None] + offsets[:, place]).ravel())
    members = [np.concatenate(rows) for rows in chosen]
    lexemes, roles = [lexeme[rows] for rows in members], [role[rows] for rows in members]

    turns = []
    for target in range(size):
        cue = [place for place in range(size) if place != target]
        turns.append(
            [*(lexemes[place] for place in cue), *(roles[place] for place in cue), roles[target], lexemes[target]]
        )
    return Edges(
        [np.concatenate(parts) for parts in zip(*turns, strict=True)], np.ones(size * len(members[0]), np.uint8)
    )


def role_patterns(edges: Edges) -> list[Array]:
    """The roles as f(r1, r2) counts them: the cue's in their own order, whichever lexeme bears which."""
    *cue, target = edges.roles
    for last in range(len(cue) - 1, 0, -1):
        for place in range(last):
            cue[place], cue[place + 1] = np.minimum(cue[place], cue[place + 1]), np.maximum(cue[place], cue[place + 1])
    return [*cue, target]
