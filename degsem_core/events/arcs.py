"""Head-dependent links on their way to becoming participants."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from degsem_core.base.arrays import Array

NO_PREPOSITION = -1


@dataclass
class Arcs:
    head: Array
    dependent: Array
    relation: Array
    preposition: Array  # a code of the token table's lemmas

    @classmethod
    def of(cls, head: Array, dependent: Array, relation: Array | int, preposition: Array | int = -1) -> "Arcs":
        return cls(head, dependent, np.full(len(head), relation, np.int8), np.full(len(head), preposition, np.intp))

    def __getitem__(self, rows: Any) -> "Arcs":
        if isinstance(rows, np.ndarray) and rows.dtype == bool:
            rows = np.flatnonzero(rows)  # once, and not for each column
        return Arcs(self.head[rows], self.dependent[rows], self.relation[rows], self.preposition[rows])

    def __add__(self, other: "Arcs") -> "Arcs":
        return Arcs(*map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True)))

    def under(self, head: Array) -> "Arcs":
        """The same dependents, given to other heads."""
        return Arcs(head, self.dependent, self.relation, self.preposition)
