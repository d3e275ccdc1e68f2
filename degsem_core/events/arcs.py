"""Head-dependent links on their way to becoming participants."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from degsem_core.base.arrays import Array, join
from degsem_core.corpus.tags import Rel
from degsem_core.corpus.tokens import one_of
from degsem_core.events.tree import NO_MARKER

FRESH = np.uint32(1 << 31)  # made or changed by the rule that is running


@dataclass(frozen=True)
class Arcs:
    head: Array
    dependent: Array
    relation: Array
    preposition: Array  # a code of the tree's lemmas
    rules: Array  # a bit for each rule that had a hand in it

    @classmethod
    def given(
        cls, head: Array, dependent: Array, relation: Array | int, preposition: Array | int = NO_MARKER
    ) -> "Arcs":
        """As the input has them."""
        count = len(head)
        relation, preposition = np.full(count, relation, np.int8), np.full(count, preposition, np.int32)
        return cls(head, dependent, relation, preposition, np.zeros(count, np.uint32))

    @classmethod
    def new(cls, head: Array, dependent: Array, relation: Array | int, preposition: Array | int = NO_MARKER) -> "Arcs":
        return cls.given(head, dependent, relation, preposition).changed(slice(None))

    def __len__(self) -> int:
        return len(self.head)

    def __getitem__(self, rows: Any) -> "Arcs":
        if isinstance(rows, np.ndarray) and rows.dtype == bool:
            rows = np.flatnonzero(rows)  # once, and not for each column
        return Arcs(*(column[rows] for column in vars(self).values()))

    def __add__(self, other: "Arcs") -> "Arcs":
        if not len(other):
            return self
        return Arcs(*map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True)))

    def are(self, *relations: int) -> Array:
        return one_of(self.relation, *relations)

    def which(self, *relations: int) -> Array:
        return np.flatnonzero(self.are(*relations))

    def heads_of(self, *relations: int) -> Array:
        return self.head[self.which(*relations)]

    def changed(self, rows: Any, **values: Any) -> "Arcs":
        """A copy in which some arcs have other values."""
        columns = {name: getattr(self, name).copy() for name in ("rules", *values)}
        for name, value in values.items():
            columns[name][rows] = value
        columns["rules"][rows] |= FRESH
        return replace(self, **columns)

    def without(self, rows: Array) -> "Arcs":
        """They stay, with no relation, since that is far quicker than copying all the others."""
        relation = self.relation.copy()
        relation[rows] = Rel.OTHER
        return replace(self, relation=relation)

    def lent(self, lenders: Array, borrowers: Array, **values: Any) -> "Arcs":
        """Copies of each lender's arcs, under its borrower."""
        borrower, copies = self.of_each(lenders)
        return copies.changed(slice(None), head=borrowers[borrower], **values)

    def of_each(self, heads: Array) -> tuple[Array, "Arcs"]:
        """All the arcs under each of some heads, and which of those heads each one has."""
        is_wanted = np.zeros(max(self.head.max(initial=0), heads.max(initial=0)) + 1, bool)
        is_wanted[heads] = True
        rows = np.flatnonzero(is_wanted[self.head])
        rows = rows[np.argsort(self.head[rows], kind="stable")]
        owner, found = join(heads, self.head[rows])
        return owner, self[rows[found]]
