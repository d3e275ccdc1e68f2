"""Tables of counts, summed as they grow and across a cluster."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from degsem_core.base.columns import sum_counts
from degsem_core.base.storage import Place
from degsem_core.engine.cluster import Cluster
from degsem_core.engine.partitioning import batched

Floor = Callable[[pa.Table], pa.Table]  # given finished totals, the rows that may reach the driver
_TABLES_HELD = 32


class CountTable:
    """Counts by one or more keys, merged now and then so that memory follows the vocabulary."""

    def __init__(self, *keys: str) -> None:
        self._tables = [pa.schema({**dict.fromkeys(keys, pa.string()), "count": pa.int64()}).empty_table()]

    def add(self, counts: pa.Table) -> None:
        self._tables.append(counts)
        if len(self._tables) > _TABLES_HELD:
            self._tables = [self.total()]

    def total(self) -> pa.Table:
        return sum_counts(*self._tables)


def at_least(min_count: int) -> Floor:
    return lambda totals: totals.filter(pc.greater_equal(totals["count"], min_count))


def lane_count(cluster: Cluster, senders: int) -> int:
    return math.ceil(senders / cluster.partitioning.tasks_a_lane)


def by_lane(counts: pa.Table, lanes: int) -> list[pa.Table]:
    """The rows split evenly by a hash of their first column, which is the same on every machine."""
    if lanes == 1:
        return [counts]
    from pandas.util import hash_array

    lane = hash_array(counts[0].to_numpy(), categorize=False) % np.uint64(lanes)
    return [counts.filter(lane == index) for index in range(lanes)]


def total_counts(cluster: Cluster, share: float, parts: Sequence[Place], floor: Floor) -> pa.Table:
    """The sum of many count tables, in the order of its columns."""
    batches, lanes = batched(parts, cluster.partitioning.count_parts_a_task), lane_count(cluster, len(parts))

    def split(batch: Sequence[Place]) -> Iterator[tuple[int, pa.Table]]:
        return enumerate(by_lane(_summed(part.read_table() for part in batch), lanes))

    if len(batches) <= 2:
        # Few enough for the driver, which saves a small build two Spark stages.
        with cluster.bar.step("counting words", share):
            found = [floor(_summed(part.read_table() for part in parts))]
    else:
        shuffled = cluster.scatter("counting words", share / 2, split, batches, lanes)
        found = cluster.gather(
            "counting words", share / 2, lambda _, tables: floor(_summed(tables)), shuffled, range(lanes)
        )
    table = sum_counts(*found)
    return table.sort_by([(name, "ascending") for name in table.column_names]).combine_chunks()


def _summed(tables: Iterator[pa.Table]) -> pa.Table:
    first = next(tables)
    total = CountTable(*first.column_names[:-1])
    for table in chain([first], tables):
        total.add(table)
    return total.total()
