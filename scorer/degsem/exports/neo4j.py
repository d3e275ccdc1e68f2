"""The thesis's own store (Figure 5.6), as files for `neo4j-admin database import`.

A hyperedge is an Event node, with a PARTICIPATES edge from each of its lexemes. That edge holds the lexeme's
role, and the weights of the row in which the lexeme is the target and the others are the cue.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from degsem.composers.knowledge import Knowledge
from degsem_core.base.columns import glue
from degsem_core.base.errors import DegsemError
from degsem_core.base.storage import locate
from degsem_core.model.edges import Edges
from degsem_core.model.tables import WeightedEdges, weighted_edges
from degsem_core.model.vocabulary import Vocabulary

_EVENTS = pa.schema({":ID(Event)": pa.string(), "size:int": pa.int64(), "count:long": pa.int64()})
_ROLES = pa.schema(
    {
        ":START_ID(Lexeme)": pa.string(),
        ":END_ID(Event)": pa.string(),
        "role": pa.string(),
        "lmi:double": pa.float64(),
        "z:double": pa.float64(),
    }
)
IMPORT_COMMAND = (
    "neo4j-admin database import full neo4j --nodes=Lexeme=lexemes.csv --nodes=Event=events.csv "
    "--relationships=PARTICIPATES=roles.csv"
)


def write_neo4j(
    knowledge: Knowledge, folder: str | Path, max_size: int | None = None, min_count: int = 1
) -> dict[str, Any]:
    """One shard is in memory at a time."""
    knowledge.store.require("whole graph")
    out, output = locate(folder), knowledge.store.output
    if out.children() or Path(folder).is_file():
        raise DegsemError(f"{folder} is not empty, so it is left alone. Choose another --out.")
    vocabulary, events, edges = Vocabulary.of(output), 0, 0
    lexemes = {
        "lexeme:ID(Lexeme)": vocabulary.lexemes,
        "frequency:long": knowledge.lexicon.frequency,
        "placeholder:boolean": knowledge.lexicon.is_placeholder,
    }
    with (
        (out / "events.csv").create() as event_file,
        (out / "roles.csv").create() as role_file,
        csv.CSVWriter(event_file, _EVENTS) as event_writer,
        csv.CSVWriter(role_file, _ROLES) as role_writer,
    ):
        for found, weights in _parts(knowledge, max_size):
            kept, size = found.count >= min_count, found.size
            found, lmi, z = found[kept], weights["lmi"][kept], weights["z"][kept]
            event, is_last = _event_ids(found, len(vocabulary.roles))
            counts = found.count[is_last]
            event_writer.write(pa.table([event.filter(is_last), np.full(len(counts), size), counts], schema=_EVENTS))
            lexeme, role = vocabulary.lexemes.take(found.target), vocabulary.roles.take(found.roles[-1])
            role_writer.write(pa.table([lexeme, event, role, lmi, z], schema=_ROLES))
            events, edges = events + len(counts), edges + len(found)
    with (out / "lexemes.csv").create() as file:
        csv.write_csv(pa.table(lexemes), file)
    return {"lexemes": len(vocabulary.lexemes), "events": events, "edges": edges, "import_with": IMPORT_COMMAND}


def _parts(knowledge: Knowledge, max_size: int | None) -> Iterator[WeightedEdges]:
    for size in knowledge.store.counts:
        if max_size is None or size <= max_size:
            yield from weighted_edges(knowledge.store, size)


def _event_ids(edges: Edges, roles: int) -> tuple[pa.Array, np.ndarray]:
    """An id that all the rows of one hyperedge share, and which of them stands for it: that of its last member."""
    members = np.column_stack(
        [
            lexeme.astype(np.int64) * roles + role
            for lexeme, role in zip([*edges.cues, edges.target], edges.roles, strict=True)
        ]
    )
    ordered = np.sort(members, axis=1)
    return glue(*(pc.cast(pa.array(column), pa.string()) for column in ordered.T), "-"), members[:, -1] == ordered[
        :, -1
    ]
