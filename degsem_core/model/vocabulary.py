"""The lexemes and roles of a graph. An id is a position in alphabetical order."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from degsem_core.base import names
from degsem_core.base.arrays import Array
from degsem_core.base.columns import Coded, ids_in
from degsem_core.base.manifest import Output
from degsem_core.base.storage import Place, without_nulls
from degsem_core.model.edges import Edges, column_names


@dataclass(frozen=True)
class Vocabulary:
    lexemes: pa.Array
    roles: pa.Array

    @classmethod
    def of(cls, graph: Output) -> "Vocabulary":
        lexemes, roles = ((graph / f"{name}s.parquet").read_table()[name] for name in ("lexeme", "role"))
        return cls(lexemes.combine_chunks(), roles.combine_chunks())

    def _values(self, column: str) -> pa.Array:
        return self.roles if "role" in column else self.lexemes

    @property
    def is_placeholder(self) -> Array:
        return Coded(np.arange(len(self.lexemes)), self.lexemes).is_in(names.PLACEHOLDER_LEXEMES)

    def narrow(self, column: str, ids: Array) -> Array:
        """Ids in the smallest type that holds them all."""
        return ids.astype(np.min_scalar_type(len(self._values(column)) - 1))

    def spell(self, edges: Edges, **weights: Array) -> pa.Table:
        """Edges as a table of words, as users read it."""
        words = {
            name: Coded(column, self._values(name)).to_arrow()
            for name, column in zip(column_names(edges.size), edges.columns, strict=True)
        }
        table = pa.table({**words, "count": edges.count.astype(np.int64), **weights})
        return pa.table(table.columns, schema=without_nulls(table.schema))

    def read(self, part: Place, size: int, *weights: str) -> tuple[Edges, dict[str, Array]]:
        """The edges of a table that `spell` made, and some of their weights."""
        words = column_names(size)
        table = part.read_table([*words, "count", *weights], words)
        columns = [self.narrow(name, ids_in(table[name], self._values(name))) for name in words]
        return Edges(columns, table["count"].to_numpy()), {name: table[name].to_numpy() for name in weights}
