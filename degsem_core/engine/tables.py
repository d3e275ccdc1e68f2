"""Tables that are too large to hold: written a block at a time, read a slice at a time, summed as they grow."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from degsem_core.base.columns import sum_counts
from degsem_core.base.manifest import Output
from degsem_core.base.storage import Place, table_writer
from degsem_core.engine.cluster import Cluster


class Appender:
    """Each block becomes one row group, so a slice of the file never cuts a sentence."""

    def __init__(self, writer: pq.ParquetWriter) -> None:
        self._writer, self.groups = writer, 0

    def append(self, table: pa.Table) -> None:
        if len(table):
            self._writer.write_table(table, row_group_size=len(table))
            self.groups += 1


@contextmanager
def appending(place: Place, schema: pa.Schema) -> Iterator[Appender]:
    with place.create() as file, table_writer(file, schema) as writer:
        yield Appender(writer)


@dataclass(frozen=True)
class Slice:
    place: Place
    groups: range

    def read(self, words: Sequence[str]) -> pa.Table:
        """`words` are the string columns, which stay dictionary-encoded."""
        with self.place.open() as file:
            return pq.ParquetFile(file, read_dictionary=words).read_row_groups(self.groups, use_threads=False)


def slices(output: Output, groups_each: int) -> list[Slice]:
    return [
        Slice(output / name, range(start, min(start + groups_each, groups)))
        for name, groups in sorted(output.facts["groups"].items())
        for start in range(0, groups, groups_each)
    ]


class CountTable:
    """Counts by one or more strings, merged now and then so that memory follows the vocabulary."""

    def __init__(self, *keys: str) -> None:
        self._tables = [pa.schema({**dict.fromkeys(keys, pa.string()), "count": pa.int64()}).empty_table()]

    def add(self, counts: pa.Table) -> None:
        self._tables.append(counts)
        if len(self._tables) > 32:
            self._tables = [self.total()]

    def total(self) -> pa.Table:
        return sum_counts(*self._tables)


def total_counts(cluster: Cluster, parts: Sequence[Place], min_count: int = 1) -> pa.Table:
    """The sum of many count tables, in the order of the first column. Only rows that reach the floor come back."""
    lanes = max(1, len(parts) // 64)

    def scatter(batch: Sequence[Place]) -> Iterator[tuple[int, pa.Table]]:
        table = sum_counts(*(part.read_table() for part in batch))
        lane = pc.binary_length(table[0]).to_numpy() % lanes
        return ((index, table.filter(lane == index)) for index in range(lanes))

    def gather(tables: Iterable[pa.Table]) -> list[pa.Table]:
        total = sum_counts(*tables)
        return [total.filter(pc.greater_equal(total["count"], min_count))]

    batches = [parts[start : start + 16] for start in range(0, len(parts), 16)]
    if len(batches) <= 2:
        # Few enough for the driver, which saves a small build two Spark stages.
        found = gather(part.read_table() for part in parts)
    else:
        found = cluster.exchange(batches, scatter, lanes).mapPartitions(gather).collect()
    table = pa.concat_tables(found)
    return table.sort_by([(name, "ascending") for name in table.column_names]).combine_chunks()
