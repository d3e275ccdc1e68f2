"""Events to weighted hyperedges, in one shuffle.

Map tasks explode events into directed rows, count them, and send each range of cues to its bucket. The
table-wide sums travel in bucket 0, which is read first and broadcast. Each other bucket then holds every
row of its cues, which is all that LMI and z need, and writes one sorted part.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from degsem_core.base.arrays import Array, run_starts, sort_order
from degsem_core.base.columns import ids_in
from degsem_core.base.errors import DegsemError
from degsem_core.base.manifest import Output
from degsem_core.base.storage import Place, part_name
from degsem_core.config import Graph
from degsem_core.engine.tables import Slice, slices, total_counts
from degsem_core.engine.workspace import Facts, Workspace
from degsem_core.model import weights
from degsem_core.model.edges import Edges, merge, merge_stream, subsets, table_name
from degsem_core.model.sums import Sums
from degsem_core.model.vocabulary import Vocabulary
from degsem_core.stages.graph.buckets import CueRanges

BUCKET_ROWS = 2_000_000
_BLOCKS_A_TASK = 12
_SUMS_BUCKET = 0


@dataclass(frozen=True)
class _Plan:
    vocabulary: Vocabulary
    ranges: CueRanges
    buckets: dict[int, range]  # by hyperedge size


@dataclass(frozen=True)
class _Part:
    size: int
    rows: int
    pruned: int
    largest_count: int


def build_graph(space: Workspace, events: Output) -> Output:
    settings = space.config.model_dump(include={"vocabulary", "graph"})
    return space.stage("graph", settings, [events.fingerprint], partial(_build, space, events))


def _build(space: Workspace, events: Output, folder: Place) -> Facts:
    cluster, settings, min_count = space.cluster, space.config.graph, space.config.vocabulary.min_count
    no_event = DegsemError(
        f"No event survives the frequency filter: none has two lexemes seen {min_count} times or more. "
        "For a small corpus, lower it, as in --set vocabulary.min_count=1."
    )
    with cluster.running("counting hyperedges"):
        lexemes = total_counts(cluster, events.table("lexemes"), min_count)
        roles = total_counts(cluster, events.table("roles"))
        if not len(lexemes):
            raise no_event
        vocabulary = Vocabulary(lexemes["lexeme"].chunk(0), roles["role"].chunk(0))
        buckets = _assign_buckets(events.facts["sizes"], settings.max_size)
        plan = cluster.share(_Plan(vocabulary, CueRanges(lexemes["count"].to_numpy()), buckets))
        count = max(bucket.stop for bucket in buckets.values())
        shuffled = cluster.exchange(slices(events, _BLOCKS_A_TASK), lambda part: _explode(plan(), part), count)
        [(sums, rare)] = cluster.context.runJob(shuffled, _add_sums, [_SUMS_BUCKET])
        if 2 not in sums:
            raise no_event

    shared = cluster.share(sums)
    with cluster.running("weighing hyperedges"):

        def weigh(bucket: int, blocks: Iterable[Edges]) -> list[_Part]:
            return _write_part(plan().vocabulary, shared(), settings, folder, bucket, blocks)

        written = cluster.context.runJob(shuffled.mapPartitionsWithIndex(weigh), list, range(1, count))

    table = lexemes.rename_columns(["lexeme", "frequency"]).append_column("pair_count", pa.array(sums[2].targets))
    (folder / "lexemes.parquet").write_table(table)
    (folder / "roles.parquet").write_table(roles)
    tables = {
        table_name(size): {
            "size": size,
            "rows": sum(part.rows for part in written if part.size == size),
            "pruned": sum(part.pruned for part in written if part.size == size),
            "largest_count": max(part.largest_count for part in written if part.size == size),
            "total": sums[size].total,
            "smoothed_total": weights.smoothed_total(sums[size].targets, settings.alpha),
        }
        for size in sums
    }
    return {"lexemes": len(lexemes), "roles": len(roles), "rare_participants": rare, "tables": tables}


def _assign_buckets(events_by_size: list[int], max_size: int) -> dict[int, range]:
    rows = {
        size: size * sum(events * math.comb(length, size) for length, events in enumerate(events_by_size))
        for size in range(2, max_size + 1)
    }
    counts = {size: math.ceil(total / BUCKET_ROWS) for size, total in rows.items() if total}
    bounds = pairwise(accumulate(counts.values(), initial=_SUMS_BUCKET + 1))
    return {size: range(*bound) for size, bound in zip(counts, bounds, strict=True)}


def _participants(vocabulary: Vocabulary, part: Slice) -> tuple[list[Array], int]:
    """Event, lexeme and role ids, sorted, without repeats or rare lexemes; and how many were rare."""
    table = part.read(words=["lexeme", "role"])
    opens = np.zeros(len(table), bool)
    opens[run_starts(table["sentence"].to_numpy(), table["head"].to_numpy())] = True
    lexeme, role = ids_in(table["lexeme"], vocabulary.lexemes), ids_in(table["role"], vocabulary.roles)
    kept = lexeme >= 0
    columns = [np.cumsum(opens)[kept], vocabulary.narrow("lexeme", lexeme[kept]), vocabulary.narrow("role", role[kept])]
    order = sort_order(columns)
    distinct = order[run_starts(*(column[order] for column in columns))]
    return [column[distinct] for column in columns], int((~kept).sum())


def _explode(plan: _Plan, part: Slice) -> Iterator[tuple[int, Any]]:
    (event, lexeme, role), rare = _participants(plan.vocabulary, part)
    sums = {}
    for size, buckets in plan.buckets.items():
        edges = merge(subsets(event, lexeme, role, size))
        if not len(edges):
            continue
        sums[size] = Sums.of(edges, len(plan.vocabulary.lexemes))
        edges = Edges(edges.columns, edges.count.astype(np.min_scalar_type(edges.count.max())))
        for bucket, (start, stop) in zip(buckets, pairwise(plan.ranges.bounds(edges, len(buckets))), strict=True):
            if start < stop:
                yield bucket, edges[start:stop]
    yield _SUMS_BUCKET, (sums, rare)


def _add_sums(messages: Any) -> list[tuple[dict[int, Sums], int]]:
    total: dict[int, Sums] = {}
    rare = 0
    for sums, dropped in messages:
        total.update({size: total[size] + part if size in total else part for size, part in sums.items()})
        rare += dropped
    return [(dict(sorted(total.items())), rare)]


def _write_part(
    vocabulary: Vocabulary, sums: dict[int, Sums], settings: Graph, folder: Place, bucket: int, blocks: Iterable[Edges]
) -> list[_Part]:
    edges = merge_stream(blocks, 2 * BUCKET_ROWS)
    if edges is None:
        return []
    lmi, z = sums[edges.size].weigh(edges, settings.alpha)
    kept = np.flatnonzero(edges.count >= (settings.min_hyperedge_count if edges.size > 2 else 1))
    if len(kept):
        table = vocabulary.spell(edges[kept], lmi=lmi[kept], z=z[kept])
        (folder / table_name(edges.size) / part_name(bucket)).write_table(table)
    return [_Part(edges.size, len(kept), len(edges) - len(kept), int(edges.count.max()))]
