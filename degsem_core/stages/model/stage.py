"""The model: one folder, which can be copied alone, with all that the scorer reads."""

import platform
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from degsem_core import __version__
from degsem_core.base.arrays import unit
from degsem_core.base.errors import DegsemError
from degsem_core.base.manifest import Output
from degsem_core.base.storage import Place
from degsem_core.engine.cluster import Cluster
from degsem_core.engine.scratch import scratch_in
from degsem_core.engine.workspace import Facts, Workspace
from degsem_core.model.layout import Keys, Shard, Writer, read_space
from degsem_core.model.sharding import Job, Packer, shard_jobs
from degsem_core.model.summary import public_facts
from degsem_core.model.tables import copy_vocabulary
from degsem_core.model.vectors import Vectors
from degsem_core.model.vocabulary import Vocabulary
from degsem_core.stages.model.event_space import ByNode, write_joined_space, write_p_neighbours
from degsem_core.stages.model.lexicon import gather_lexicon
from degsem_core.stages.model.profiles import factorise_graph, find_marginals

_VERSION = 2
_HOLD_TABLES = ("graph", "neighbors", "phrases")


def export_model(space: Workspace, stages: Mapping[str, Output]) -> Output:
    settings = space.config.model_dump(exclude={"sources"})
    if "parsed" in stages:
        settings |= stages["parsed"].settings
    inputs = [stage.fingerprint for stage in stages.values()]
    return space.stage("model", settings, inputs, partial(_export, space, stages), _VERSION)


def _export(space: Workspace, stages: Mapping[str, Output], folder: Place) -> Facts:
    cluster, settings, graph = space.cluster, space.config.export, stages["graph"]
    facts = {name: public_facts(stage) for name, stage in stages.items()}
    vocabulary, own = Vocabulary.of(graph), stages.get("imported") or stages["vectors"]
    second = stages.get("vectors") if "imported" in stages else None
    words = read_space(own.folder)
    lexicon = gather_lexicon(cluster, 0.05, graph, stages["lemmas"], words)
    if "imported" in stages and not (lexicon.vector_rows >= 0).any():
        raise DegsemError(f"No word of the graph has a vector in {space.config.vectors.source}. Is it the right file?")

    writer = Writer(folder, Keys(len(vocabulary.lexemes), len(vocabulary.roles)))
    copy_vocabulary(graph, folder)
    writer.lexicon(lexicon)
    if "learned" in stages:
        writer.learned(stages["learned"])
    writer.unit_vectors(map(unit, words.vectors.blocks(lexicon.vector_rows)))
    packer = cluster.share(Packer(writer, vocabulary, lexicon.vector_rows >= 0, settings.top_k))
    jobs = shard_jobs(graph, stages.get("phrases"), facts, cluster.partitioning.rows_a_shard)
    shards = _write_tables(cluster, 0.3, packer, [partial(_write_spaces, own, second), *jobs])

    pairs = graph.table("pairs")
    marginals = find_marginals(cluster, 0.05, pairs, lambda: packer().vocabulary)
    writer.role_pairs(marginals.role_pairs)
    spaces: dict[str, ByNode] = {"words": partial(words.vectors.blocks, lexicon.vector_rows)}
    if second:
        corpus = read_space(second.folder)
        spaces["corpus"] = partial(corpus.vectors.blocks, corpus.rows(vocabulary.lexemes.to_pylist()))
    with scratch_in(folder) as scratch:
        profiles = factorise_graph(
            cluster, 0.25, scratch, pairs, lambda: packer().vocabulary, marginals.mass, settings.rank
        )
        # Placeholders get no vector, and so no p-neighbour but themselves.
        nodes = np.where(vocabulary.is_placeholder, -1, np.arange(len(profiles)))
        spaces["graph"] = partial(Vectors(profiles).blocks, nodes)
        with cluster.bar.step("joining spaces", 0.05):
            joining = write_joined_space(writer, spaces, marginals.mass, lexicon.frequency)
        write_p_neighbours(cluster, 0.3, scratch, writer, joining, lexicon)

    versions = {"degsem": __version__, "python": platform.python_version(), "spark": cluster.context.version}
    sources = {name: stages[name].fingerprint for name in _HOLD_TABLES if name in stages}
    layout = writer.facts(shards, vocabulary.roles.to_pylist(), joining)
    return {**facts, **layout, "sources": sources, "versions": versions}


def _write_tables(cluster: Cluster, share: float, packer: Callable[[], Packer], jobs: list[Job]) -> list[Shard]:
    return [
        shard for shards in cluster.map("writing tables", share, lambda job: job(packer()), jobs) for shard in shards
    ]


def _write_spaces(own: Output, second: Output | None, packer: Packer) -> list[Shard]:
    packer.writer.words(read_space(own.folder))
    if second:
        packer.writer.corpus(read_space(second.folder))
    return []
