"""Directed hyperedges of one size, as columns of integer ids."""

import numpy as np

from degsem_core.base.arrays import Array
from degsem_core.base.rows import Rows


def table_name(size: int) -> str:
    return "pairs" if size == 2 else f"hyperedges-{size}"


def column_names(size: int) -> list[str]:
    """In the order of `Edges.columns`, which is also the order in which rows are sorted."""
    suffixes = [""] if size == 2 else [f"_{place}" for place in range(1, size)]
    return [*(f"cue{end}" for end in suffixes), *(f"cue_role{end}" for end in suffixes), "target_role", "target"]


class Edges(Rows):
    """Cue lexemes in ascending order, their roles, the target's role, and the target."""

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


def role_patterns(edges: Edges) -> list[Array]:
    """The roles as f(r1, r2) counts them: the cue's in their own order, whichever lexeme bears which."""
    *cue, target = edges.roles
    for last in range(len(cue) - 1, 0, -1):
        for place in range(last):
            cue[place], cue[place + 1] = np.minimum(cue[place], cue[place + 1]), np.maximum(cue[place], cue[place + 1])
    return [*cue, target]
