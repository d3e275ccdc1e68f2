"""The model: one folder, which can be copied alone, with all that the scorer reads."""

import platform
from collections.abc import Callable, Mapping
from functools import partial
from importlib.metadata import version

import numpy as np
import pyarrow as pa

from degsem_core.base import names
from degsem_core.base.arrays import Array, unit
from degsem_core.base.columns import Coded
from degsem_core.base.errors import DegsemError
from degsem_core.base.manifest import Output
from degsem_core.base.storage import Place
from degsem_core.engine.cluster import Cluster
from degsem_core.engine.tables import total_counts
from degsem_core.engine.workspace import Facts, Workspace
from degsem_core.model.space import Space, as_keys
from degsem_core.model.summary import public_facts
from degsem_core.model.vocabulary import Vocabulary
from degsem_core.stages.model.arrays import write_edge_arrays
from degsem_core.stages.model.event_space import factorise_graph, write_event_space
from degsem_core.stages.model.pairs import KINDS, survey_part


def export_model(space: Workspace, stages: Mapping[str, Output]) -> Output:
    settings = space.config.model_dump(exclude={"sources"})
    if "parsed" in stages:
        settings |= stages["parsed"].settings
    inputs = [stage.fingerprint for stage in stages.values()]
    return space.stage("model", settings, inputs, partial(_export, space, stages))


def _export(space: Workspace, stages: Mapping[str, Output], folder: Place) -> Facts:
    cluster, graph, arrays = space.cluster, stages["graph"], folder / "arrays"
    vocabulary = Vocabulary.of(graph)
    lexemes, counts = vocabulary.lexemes.to_pylist(), (graph / "lexemes.parquet").read_table()
    spaces = {"words": Space.read((stages.get("imported") or stages["vectors"]).folder)}
    if "imported" in stages and "vectors" in stages:
        spaces["corpus"] = Space.read(stages["vectors"].folder)
    offered = ~np.isin(lexemes, names.PLACEHOLDER_LEXEMES)
    rows = spaces["words"].rows(lexemes)
    if "imported" in stages and not (rows >= 0).any():
        raise DegsemError(f"No word of the graph has a vector in {space.config.vectors.source}. Is it the right file?")
    by_node = {name: each.take(each.rows(lexemes)) for name, each in spaces.items()}
    classes = np.array([names.CLASSES.index(names.class_of(lexeme)) for lexeme in lexemes], np.int8)
    frequency = counts["frequency"].to_numpy()

    shared = cluster.share(vocabulary)
    mass, role_pairs = _survey(cluster, graph, shared, offered, space.config.export.top_k, folder)
    _write_tables(cluster, stages, offered & (rows >= 0), folder)
    with cluster.running("factorising the graph"):
        by_node["graph"] = factorise_graph(cluster, graph, shared, mass, space.config.export.rank)
        forms = total_counts(cluster, stages["lemmas"].table("forms"))
    write_event_space(cluster, by_node, classes, offered, frequency, arrays / "events")

    for name, each in spaces.items():
        each.write(arrays / name)
    for name, array in {
        "lexemes": as_keys(lexemes),
        "classes": classes,
        "frequency": frequency,
        "pair_count": counts["pair_count"].to_numpy(),
        "vector_rows": rows,
        "unit_vectors": unit(by_node["words"]),
        "role_pairs": role_pairs,
        "events/mass": np.ascontiguousarray(mass.transpose(1, 2, 0)),
        **_inflections(forms, vocabulary),
    }.items():
        (arrays / f"{name}.npy").write_array(array)
    facts = {name: public_facts(stage) for name, stage in stages.items()}
    versions = {"degsem": version("degsem"), "python": platform.python_version(), "spark": cluster.context.version}
    return {**facts, "roles": vocabulary.roles.to_pylist(), "spaces": list(by_node), "versions": versions}


def _survey(
    cluster: Cluster, graph: Output, vocabulary: Callable[[], Vocabulary], offered: Array, top_k: int, folder: Place
) -> tuple[Array, Array]:
    """Write the top-k tables. Gives the marginals by lexeme and by pair of roles."""
    found = cluster.map(
        "top-k tables",
        lambda part: survey_part(vocabulary(), part, offered, top_k, folder / "neighbors" / part.name),
        graph.table("pairs"),
    )
    mass = np.zeros((len(offered), KINDS, KINDS), np.float32)
    for part in found:
        mass[part.cues] = part.mass
    return mass, sum(part.role_pairs for part in found).toarray()  # type: ignore[union-attr]


def _write_tables(cluster: Cluster, stages: Mapping[str, Output], listed: Array, folder: Place) -> None:
    """The graph's and the phrases' Parquet as it is, and the graph as arrays."""
    graph = stages["graph"]
    sizes = [table["size"] for table in graph.facts["tables"].values() if table["rows"]]
    copies = [
        (stage / name, folder / name) for stage in (graph, stages.get("phrases")) if stage for name in stage.files
    ]
    lanes = min(cluster.context.defaultParallelism, len(copies))

    def copy(files: list[tuple[Place, Place]]) -> None:
        for source, target in files:
            source.copy_to(target)

    tasks = [partial(write_edge_arrays, graph, size, listed, folder / "arrays") for size in sizes]
    tasks += [partial(copy, copies[lane::lanes]) for lane in range(lanes)]
    cluster.map("model tables", lambda task: task(), tasks)


def _inflections(forms: pa.Table, vocabulary: Vocabulary) -> dict[str, Array]:
    """Each written form with a class, such as `mice/N`, and the node that it most often stands for."""
    nodes = Coded.of(forms["lexeme"]).index_in(vocabulary.lexemes)
    order = np.argsort(-forms["count"].to_numpy(), kind="stable")
    known = forms.take(order[nodes[order] >= 0])
    tagged = [
        form + lexeme[-2:] for form, lexeme in zip(*known.select(["form", "lexeme"]).to_pydict().values(), strict=True)
    ]
    keys, first = np.unique(as_keys(tagged), return_index=True)
    return {"forms": keys, "form_nodes": nodes[order[nodes[order] >= 0]][first]}
