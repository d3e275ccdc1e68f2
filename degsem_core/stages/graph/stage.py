"""Events to weighted hyperedges, in one shuffle.

Map tasks explode events into directed rows, count them, and send each range of cues to its bucket. The
table-wide sums travel in the first buckets, which are read first and broadcast. Each other bucket then
holds every row of its cues, which is all that LMI and z need, and writes one sorted part.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from degsem_core.base.arrays import Array, narrowed, run_starts, sort_order
from degsem_core.base.columns import ids_in
from degsem_core.base.errors import DegsemError
from degsem_core.base.manifest import Output
from degsem_core.base.rows import merge_stream
from degsem_core.base.storage import Place, part_name
from degsem_core.config import Graph
from degsem_core.engine.counts import at_least, by_lane, lane_count, total_counts
from degsem_core.engine.tables import Slice, slices
from degsem_core.engine.workspace import Facts, Workspace
from degsem_core.model import weights
from degsem_core.model.edges import Edges, table_name
from degsem_core.model.sums import Sums
from degsem_core.model.vocabulary import Vocabulary
from degsem_core.stages.graph.buckets import CueRanges
from degsem_core.stages.graph.roles import fold_rare_roles, without_preposition
from degsem_core.stages.graph.subsets import subsets

_VERSION = 2


@dataclass(frozen=True)
class _Plan:
    vocabulary: Vocabulary
    ranges: CueRanges
    lanes: range  # the buckets of the sums
    buckets: dict[int, range]  # by hyperedge size


class _Totals(NamedTuple):
    sums: dict[int, Sums]  # by hyperedge size
    rare_participants: int


class _Part(NamedTuple):
    size: int
    rows: int
    pruned: int
    largest_count: int


def build_graph(space: Workspace, events: Output) -> Output:
    settings = space.config.model_dump(include={"vocabulary", "graph"})
    return space.stage("graph", settings, [events.fingerprint], partial(_build, space, events), _VERSION)


def _build(space: Workspace, events: Output, folder: Place) -> Facts:
    cluster, settings, min_count = space.cluster, space.config.graph, space.config.vocabulary.min_count
    no_event = DegsemError(
        f"No event survives the frequency filter: none has two lexemes seen {min_count} times or more. "
        "For a small corpus, lower it, as in --set vocabulary.min_count=1."
    )
    lexemes = total_counts(cluster, 0.03, events.table("lexemes"), at_least(min_count))
    roles = total_counts(cluster, 0.01, events.table("roles"), fold_rare_roles(min_count))
    if not len(lexemes):
        raise no_event
    vocabulary = Vocabulary(lexemes["lexeme"].chunk(0), roles["role"].chunk(0))
    parts, bucket_rows = slices(events, cluster.partitioning.blocks_a_task), cluster.partitioning.rows_a_bucket
    lanes = range(lane_count(cluster, len(parts)))
    buckets = _assign_buckets(events.facts["sizes"], settings.max_size, bucket_rows, first=lanes.stop)
    plan = cluster.share(_Plan(vocabulary, CueRanges(lexemes["count"].to_numpy()), lanes, buckets))
    count = max(bucket.stop for bucket in buckets.values())

    shuffled = cluster.scatter("counting hyperedges", 0.43, lambda part: _explode(plan(), part), parts, count)
    sums, rare = _add(cluster.gather("counting hyperedges", 0.03, lambda _, each: _add(each), shuffled, lanes))
    if 2 not in sums:
        raise no_event
    shared = cluster.share(sums)

    def weigh(bucket: int, blocks: Iterable[Edges]) -> _Part | None:
        edges = merge_stream(blocks, 2 * bucket_rows)
        if edges is None:
            return None
        return _write_part(plan().vocabulary, shared()[edges.size], settings, edges, folder, bucket)

    weighed = cluster.gather("weighing hyperedges", 0.5, weigh, shuffled, range(lanes.stop, count))
    written = [part for part in weighed if part]

    pair_count = np.pad(sums[2].by_target, (0, len(lexemes) - len(sums[2].by_target)))
    table = lexemes.rename_columns(["lexeme", "frequency"]).append_column("pair_count", pa.array(pair_count))
    (folder / "lexemes.parquet").write_table(table)
    (folder / "roles.parquet").write_table(roles)
    tables = {
        table_name(size): {
            "size": size,
            "rows": sum(part.rows for part in written if part.size == size),
            "pruned": sum(part.pruned for part in written if part.size == size),
            "largest_count": max(part.largest_count for part in written if part.size == size),
            "total": sums[size].total,
            "smoothed_total": weights.smoothed_total(sums[size].by_target, settings.alpha),
        }
        for size in sorted(sums)
    }
    return {"lexemes": len(lexemes), "roles": len(roles), "rare_participants": rare, "tables": tables}


def _assign_buckets(events_by_size: list[int], max_size: int, bucket_rows: int, first: int) -> dict[int, range]:
    rows = {
        size: size * sum(events * math.comb(length, size) for length, events in enumerate(events_by_size))
        for size in range(2, max_size + 1)
    }
    counts = {size: math.ceil(total / bucket_rows) for size, total in rows.items() if total}
    bounds = pairwise(accumulate(counts.values(), initial=first))
    return {size: range(*bound) for size, bound in zip(counts, bounds, strict=True)}


def _participants(vocabulary: Vocabulary, part: Slice) -> tuple[list[Array], int]:
    """Event, lexeme and role ids, sorted, without repeats or rare lexemes; and how many were rare."""
    table = part.read(words=["lexeme", "role"], columns=["sentence", "head", "lexeme", "role"])
    opens = np.zeros(len(table), bool)
    opens[run_starts(table["sentence"].to_numpy(), table["head"].to_numpy())] = True
    lexeme = ids_in(table["lexeme"], vocabulary.lexemes)
    role = ids_in(table["role"], vocabulary.roles, otherwise=without_preposition)
    kept = lexeme >= 0
    columns = [np.cumsum(opens)[kept], vocabulary.narrow("lexeme", lexeme[kept]), vocabulary.narrow("role", role[kept])]
    order = sort_order(columns)
    distinct = order[run_starts(*(column[order] for column in columns))]
    return [column[distinct] for column in columns], int((~kept).sum())


def _explode(plan: _Plan, part: Slice) -> Iterator[tuple[int, Any]]:
    (event, lexeme, role), rare = _participants(plan.vocabulary, part)
    lanes = [_Totals({}, rare if lane == 0 else 0) for lane in plan.lanes]
    for size, buckets in plan.buckets.items():
        edges = subsets(event, lexeme, role, size).merged()
        if not len(edges):
            continue
        sums = Sums.of(edges)
        split = by_lane(sums.targets, len(lanes)), by_lane(sums.patterns, len(lanes))
        for lane, targets, patterns in zip(lanes, *split, strict=True):
            lane.sums[size] = Sums(targets, patterns)
        edges = Edges(edges.columns, narrowed(edges.count))
        for bucket, (start, stop) in zip(buckets, pairwise(plan.ranges.bounds(edges, len(buckets))), strict=True):
            if start < stop:
                yield bucket, edges[start:stop]
    yield from enumerate(lanes)


def _add(parts: Iterable[_Totals]) -> _Totals:
    total: dict[int, Sums] = {}
    rare = 0
    for part in parts:
        total.update({size: total[size] + sums if size in total else sums for size, sums in part.sums.items()})
        rare += part.rare_participants
    return _Totals(total, rare)


def _write_part(vocabulary: Vocabulary, sums: Sums, settings: Graph, edges: Edges, folder: Place, bucket: int) -> _Part:
    lmi, z = sums.weigh(edges, settings.alpha)
    table = vocabulary.spell(edges, lmi=lmi, z=z)
    if edges.size > 2 and settings.min_hyperedge_count > 1:
        table = table.filter(edges.count >= settings.min_hyperedge_count)
    if len(table):
        (folder / table_name(edges.size) / part_name(bucket)).write_table(table)
    return _Part(edges.size, len(table), len(edges) - len(table), int(edges.count.max()))
