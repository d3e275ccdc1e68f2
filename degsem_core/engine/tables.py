"""Tables that are too large to hold: written a block at a time, and read a slice at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.parquet as pq

from degsem_core.base.manifest import Output
from degsem_core.base.storage import Place, table_writer, without_nulls


class Appender:
    """Each block becomes one row group, so a slice of the file never cuts a sentence."""

    def __init__(self, writer: pq.ParquetWriter) -> None:
        self._writer, self.groups = writer, 0

    def append(self, table: pa.Table) -> None:
        if len(table):
            self._writer.write_table(pa.table(table.columns, schema=self._writer.schema), row_group_size=len(table))
            self.groups += 1


@contextmanager
def appending(place: Place, schema: pa.Schema) -> Iterator[Appender]:
    with place.create() as file, table_writer(file, without_nulls(schema)) as writer:
        yield Appender(writer)


@dataclass(frozen=True)
class Slice:
    place: Place
    groups: range

    def read(self, words: Sequence[str], columns: list[str] | None = None) -> pa.Table:
        """`words` are the string columns, which stay dictionary-encoded."""
        with self.place.open() as file:
            return pq.ParquetFile(file, read_dictionary=words).read_row_groups(self.groups, columns, use_threads=False)


def slices(output: Output, groups_each: int) -> list[Slice]:
    return [
        Slice(output / name, range(start, min(start + groups_each, groups)))
        for name, groups in sorted(output.facts["groups"].items())
        for start in range(0, groups, groups_each)
    ]
