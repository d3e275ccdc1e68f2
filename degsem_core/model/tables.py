"""A model's Parquet tables. It holds the graph once, as arrays, so where no Parquet is at hand it is made from them."""

from collections.abc import Iterable, Iterator
from functools import partial, reduce
from operator import add
from typing import Any

import numpy as np
import pyarrow as pa

from degsem_core.base.arrays import Array
from degsem_core.base.errors import unknown
from degsem_core.base.manifest import Output
from degsem_core.base.notices import say
from degsem_core.base.storage import Place, part_name
from degsem_core.model import phrases
from degsem_core.model.derived import TABLES, derive
from degsem_core.model.edges import Edges, column_names, table_name
from degsem_core.model.layout import Counts, Store
from degsem_core.model.lists import neighbor_table
from degsem_core.model.summary import parquet_holders, table_names
from degsem_core.model.sums import Sums
from degsem_core.model.vocabulary import Vocabulary

WeightedEdges = tuple[Edges, dict[str, Array]]  # the weights are `lmi` and `z`


def copy_vocabulary(graph: Output, folder: Place) -> None:
    """These two tables are small, so every model has them."""
    for name in ("lexemes.parquet", "roles.parquet"):
        (graph / name).copy_to(folder / name)


def table_parts(store: Store, name: str, columns: list[str] | None = None) -> Iterator[pa.Table]:
    if name != "lexemes":
        store.require("Parquet tables but `lexemes`")
    if name not in (choices := table_names(store.facts)):
        raise unknown("table", name, choices)
    parts: Iterable[pa.Table]
    if store.is_packed:
        lexemes, frequency, pair_count = store.lexicon.lexemes, store.lexicon.frequency, store.lexicon.pair_count
        parts = [pa.table({"lexeme": np.char.decode(lexemes), "frequency": frequency, "pair_count": pair_count})]
    elif holder := _holders(store).get(name):
        parts = (part.read_table(columns) for part in holder.table(name) or [holder / f"{name}.parquet"])
    else:
        parts = _rebuilt(store, name)
    return (_plain(part, columns or part.column_names) for part in parts)


def weighted_edges(store: Store, size: int) -> Iterator[WeightedEdges]:
    """The hyperedges of one size, a shard at a time, with the weights that the build gave them."""
    vocabulary, table = Vocabulary.of(store.output), store.counts[size]

    def edges_of(shard: Counts) -> Edges:
        edges = store.keys.edges(shard)
        columns = zip(column_names(size), edges.columns, strict=True)
        return Edges([vocabulary.narrow(name, column) for name, column in columns], edges.count)

    sums = None
    for shard in table:
        edges = edges_of(shard)
        if shard.lmi is not None and shard.z is not None:
            lmi, z = shard.lmi, shard.z
        else:
            sums = sums or reduce(add, (Sums.of(edges_of(each)) for each in table))
            lmi, z = sums.weigh(edges, store.settings["graph"]["alpha"])
        yield edges, {"lmi": lmi, "z": z}


def tables_on_disk(store: Store) -> dict[str, Output]:
    """The output that holds each table. Those that are not at hand are written beside the model first."""
    store.require("Parquet tables")
    if _holders(store).keys() != set(table_names(store.facts)):
        derive(store.output, TABLES, partial(_write_all, store))
    return _holders(store)


def _holders(store: Store) -> dict[str, Output]:
    return parquet_holders(store.original or store.output)


def _write_all(store: Store, folder: Place) -> dict[str, Any]:
    say(f"Writing the model's Parquet tables to {folder.parent}")
    for name in table_names(store.facts):
        for number, part in enumerate(_rebuilt(store, name)):
            (folder / name / part_name(number)).write_table(part)
    return {}


def _rebuilt(store: Store, name: str) -> Iterator[pa.Table]:
    vocabulary, sizes = Vocabulary.of(store.output), {table_name(size): size for size in store.counts}
    if name == "phrases":
        yield from map(phrases.unpacked, store.phrases)
    elif name == "neighbors":
        top_k = store.settings["export"]["top_k"]
        yield from (neighbor_table(vocabulary, pairs, weights, top_k) for pairs, weights in weighted_edges(store, 2))
    elif name in sizes:
        yield from (vocabulary.spell(edges, **weights) for edges, weights in weighted_edges(store, sizes[name]))


def _plain(table: pa.Table, columns: list[str]) -> pa.Table:
    """Some columns, with strings as Parquet would give them."""
    if absent := set(columns) - set(table.column_names):
        raise unknown("column", min(absent), table.column_names)
    words = {name: table[name].cast(pa.string()) for name in columns if pa.types.is_dictionary(table[name].type)}
    return pa.table({name: words.get(name, table[name]) for name in columns})
