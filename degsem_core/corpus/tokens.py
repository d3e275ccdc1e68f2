"""The token table: what every format and parser becomes, and all that the event rules read."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from degsem_core.base.arrays import Array
from degsem_core.base.columns import Coded


@dataclass(frozen=True)
class EnhancedArcs:
    """The input's own enhanced graph. `head` and `dependent` are rows of the token table."""

    head: Array
    dependent: Array
    label: Coded


@dataclass(frozen=True)
class Fault:
    """A malformed sentence: its number in the block, the line on which it starts, and what is wrong."""

    sentence: int
    line: int
    reason: str


@dataclass
class Tokens:
    """One row a token, in reading order. Malformed sentences have no rows, but keep their numbers."""

    sentence: Array
    number: Array  # the token's id within its sentence, from 1
    lemma: Coded  # lower-case
    tag: Array
    head: Array  # a row of this table; a root is its own head
    relation: Array
    entity: Array
    enhanced: EnhancedArcs | None
    sentence_count: int
    first_line: Array  # of each sentence, in its block
    form: Coded | None = None  # as written; read only on request
    faults: list[Fault] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.sentence)

    @cached_property
    def sentence_lengths(self) -> Array:
        return np.bincount(self.sentence, minlength=self.sentence_count)

    def where(self, *relations: int) -> Array:
        """The rows that bear one of the relations."""
        return np.flatnonzero(one_of(self.relation, *relations))

    def mark(self, rows: Array) -> Array:
        marked = np.zeros(len(self), bool)
        marked[rows] = True
        return marked

    def has_dependent(self, *relations: int) -> Array:
        return self.mark(self.head[self.where(*relations)])


def one_of(values: Array, *choices: int) -> Array:
    """np.isin for a handful of choices, where comparing is far quicker."""
    found = values == choices[0]
    for choice in choices[1:]:
        found |= values == choice
    return found
