"""The graph's sorted parts, streamed into arrays that the scorer searches without loading."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack

import numpy as np

from degsem_core.base.arrays import Array, run_lengths, run_starts
from degsem_core.base.manifest import Output
from degsem_core.base.storage import Place, write_array_header
from degsem_core.model.edges import Edges, table_name
from degsem_core.model.vocabulary import Vocabulary


def list_order(edges: Edges, weight: Array) -> Array:
    """Sorted pairs, with each list put in order of weight. The sort is stable, so ties stay by lexeme."""
    starts = run_starts(*edges.columns[:-1])
    return np.lexsort((-weight, np.repeat(np.arange(len(starts)), run_lengths(starts, len(edges)))))


def write_edge_arrays(graph: Output, size: int, listed: Array, folder: Place) -> None:
    """`listed` marks the lexemes that a composer's lists may hold."""
    name, vocabulary = table_name(size), Vocabulary.of(graph)
    facts = graph.facts["tables"][name]
    count_type = np.min_scalar_type(facts["largest_count"])

    def blocks() -> Iterator[dict[str, Array]]:
        for part in graph.table(name):
            edges, lmi = vocabulary.read(part, size)
            if size == 2:
                weight = np.where(listed[edges.target], np.maximum(lmi, 0), 0)
                order = list_order(edges, weight)
                edges = edges[order]
                key = np.ravel_multi_index(edges.columns[:3], (len(listed), *[len(vocabulary.roles)] * 2))
                columns = {"key": key, "target": edges.target, "weight": weight[order].astype(np.float32)}
            else:
                key = np.ravel_multi_index(edges.columns[:2], (len(listed), len(listed)))
                key = key.astype(np.uint32 if len(listed) < 1 << 16 else np.int64)
                columns = {"key": key, "rest": np.column_stack(edges.columns[2:])}
            yield {**columns, "count": edges.count.astype(count_type)}

    _stream(blocks(), facts["rows"], folder / name)


def _stream(blocks: Iterable[dict[str, Array]], rows: int, folder: Place) -> None:
    with ExitStack() as stack:
        files = {}
        for block in blocks:
            for name, array in block.items():
                if name not in files:
                    files[name] = stack.enter_context((folder / f"{name}.npy").create())
                    write_array_header(files[name], array.dtype, (rows, *array.shape[1:]))
                files[name].write(array.tobytes())
