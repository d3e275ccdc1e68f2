"""Counted rows of integer ids, and how equal rows are merged."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeVar

import numpy as np

from degsem_core.base.arrays import Array, run_starts, sort_order


@dataclass(frozen=True)
class Rows:
    columns: list[Array]
    count: Array

    def __len__(self) -> int:
        return len(self.count)

    def __getitem__(self, rows: Any) -> Self:
        return type(self)([column[rows] for column in self.columns], self.count[rows])

    def take(self, rows: Array) -> Self:
        """As indexing by row numbers, and quicker."""
        return type(self)([column.take(rows) for column in self.columns], self.count.take(rows))

    def merged(self) -> Self:
        """Sorted, with the counts of equal rows summed."""
        if not len(self):
            return self
        ordered = self.take(sort_order(self.columns))
        starts = run_starts(*ordered.columns)
        count = np.add.reduceat(ordered.count, starts, dtype=np.int64)
        return type(self)([column.take(starts) for column in ordered.columns], count)


R = TypeVar("R", bound=Rows)


def concatenate(blocks: Sequence[R]) -> R:
    if len(blocks) == 1:
        return blocks[0]
    columns = [np.concatenate(parts) for parts in zip(*(block.columns for block in blocks), strict=True)]
    return type(blocks[0])(columns, np.concatenate([block.count for block in blocks]))


def merge_stream(blocks: Iterable[R], rows_held: int) -> R | None:
    """Merging whenever enough rows wait keeps memory to the distinct rows, however many blocks repeat them."""
    held, rows = [], 0
    for block in blocks:
        held.append(block)
        rows += len(block)
        if rows > rows_held + 2 * len(held[0]):
            held = [concatenate(held).merged()]
            rows = len(held[0])
    return concatenate(held).merged() if held else None
