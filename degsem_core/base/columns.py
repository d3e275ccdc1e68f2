"""String columns as integer codes into a small dictionary, so that string work is done once a type."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from degsem_core.base.arrays import Array


@dataclass(frozen=True)
class Coded:
    codes: Array
    values: pa.Array

    @classmethod
    def of(cls, strings: pa.Array | pa.ChunkedArray | Sequence[str]) -> "Coded":
        if isinstance(strings, pa.ChunkedArray):
            strings = strings.combine_chunks()
        elif not isinstance(strings, pa.Array):
            strings = pa.array(strings, pa.string())
        encoded = strings.dictionary_encode()
        return cls(encoded.indices.to_numpy().astype(np.intp), encoded.dictionary)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Any) -> "Coded":
        return Coded(self.codes[rows], self.values)

    def map(self, function: Callable[[str], Any], dtype: Any = np.int8) -> Array:
        """A Python function of each row's string, called once for each distinct one."""
        return np.array([function(value) for value in self.values.to_pylist()], dtype)[self.codes]

    def transform(self, function: Callable[[pa.Array], pa.Array]) -> "Coded":
        """An Arrow function of each row's string. Strings that become equal share a code."""
        return Coded.of(function(self.values))[self.codes]

    def index_in(self, strings: pa.Array | Sequence[str]) -> Array:
        """Each row's position among the strings, or -1."""
        found = pc.index_in(self.values, pa.array(strings, pa.string()))
        return found.fill_null(-1).to_numpy()[self.codes]

    def is_in(self, strings: Sequence[str]) -> Array:
        return pc.is_in(self.values, pa.array(strings, pa.string())).to_numpy(zero_copy_only=False).take(self.codes)

    def replace(self, rows: Array, strings: pa.Array) -> "Coded":
        merged = Coded.of(pa.concat_arrays([self.values, strings]))
        codes = merged.codes[self.codes]
        codes[rows] = merged.codes[len(self.values) :]
        return Coded(codes, merged.values)

    def compact(self) -> "Coded":
        """The same strings, with unused values left out of the dictionary."""
        used = np.zeros(len(self.values), bool)
        used[self.codes] = True
        return Coded((np.cumsum(used, dtype=np.int32) - 1).take(self.codes), self.values.filter(used))

    def strings(self) -> pa.Array:
        return self.values.take(self.codes)

    def to_arrow(self) -> pa.DictionaryArray:
        used = self.compact()
        return pa.DictionaryArray.from_arrays(used.codes, used.values, safe=False)

    def counts(self, name: str) -> pa.Table:
        counts = np.bincount(self.codes, minlength=len(self.values))
        return pa.table({name: self.values, "count": counts}).filter(counts > 0)


def ids_in(column: pa.ChunkedArray, values: pa.Array, otherwise: Callable[[pa.Array], pa.Array] | None = None) -> Array:
    """The position among `values` of each string in a dictionary-encoded column, or -1.

    A string that is not among them is looked for again as `otherwise` respells it.
    """
    dictionaries = pa.chunked_array([chunk.dictionary for chunk in column.chunks], pa.string())
    found = pc.index_in(dictionaries, values)
    if otherwise:
        found = pc.coalesce(found, pc.index_in(otherwise(dictionaries), values))
    found = found.fill_null(-1).to_numpy()
    starts = np.cumsum([0, *map(len, dictionaries.chunks)])
    parts = [found[start:][chunk.indices.to_numpy()] for start, chunk in zip(starts, column.chunks, strict=False)]
    return np.concatenate([np.empty(0, np.int32), *parts])


def glue(*parts: Any) -> pa.Array:
    """Strings joined row by row; the last argument is the separator."""
    return pc.binary_join_element_wise(*parts)


def sum_counts(*tables: pa.Table) -> pa.Table:
    """The `count` column summed over equal rows of the others."""
    keys = [name for name in tables[0].column_names if name != "count"]
    sums = pa.concat_tables(tables).group_by(keys, use_threads=False).aggregate([("count", "sum")])
    return sums.select([*keys, "count_sum"]).rename_columns([*keys, "count"])
