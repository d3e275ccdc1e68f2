"""Word vectors: trained on the corpus's lemmas, or imported."""

from functools import partial

from degsem_core.base.errors import DegsemError, require
from degsem_core.base.manifest import Output
from degsem_core.base.storage import Place
from degsem_core.engine.counts import at_least, total_counts
from degsem_core.engine.scratch import scratch_in
from degsem_core.engine.tables import slices
from degsem_core.engine.workspace import Facts, Workspace
from degsem_core.model.layout import write_space
from degsem_core.model.space import Space
from degsem_core.stages.vectors import importing
from degsem_core.stages.vectors.cooccurrence import train_svd
from degsem_core.stages.vectors.sgns import train_sgns

_IMPORTING_VERSION, _TRAINING_VERSION = 2, 1


def _save(space: Space, folder: Place) -> Facts:
    write_space(space, folder)
    return {"words": len(space.keys), "dimensions": space.dimensions}


def import_vectors(space: Workspace) -> Output | None:
    source = space.config.vectors.source
    if source is None:
        return None

    def work(folder: Place) -> Facts:
        vectors, skipped = importing.import_vectors(source)
        return _save(vectors, folder) | {"skipped": skipped}

    return space.stage(
        "imported", {"vectors": {"source": source}}, importing.identity(source), work, _IMPORTING_VERSION
    )


def train_vectors(space: Workspace, lemmas: Output) -> Output:
    settings = space.config.model_dump(
        include={"vectors", "vocabulary"}, exclude={"vectors": {"source", "second_space"}}
    )
    return space.stage("vectors", settings, [lemmas.fingerprint], partial(_train, space, lemmas), _TRAINING_VERSION)


def _train(space: Workspace, lemmas: Output, folder: Place) -> Facts:
    cluster, settings = space.cluster, space.config.vectors
    text = slices(lemmas, cluster.partitioning.blocks_a_task)
    counts = total_counts(cluster, 0.03, lemmas.table("counts"), at_least(space.config.vocabulary.min_count))
    if not len(counts):
        raise DegsemError("No lemma is frequent enough for a vector. Lower vocabulary.min_count.")
    if settings.method == "svd":
        with scratch_in(folder) as scratch:
            return _save(train_svd(cluster, scratch, text, counts, settings), folder)

    require("gensim", "build")
    if not cluster.is_local:
        # One executor trains, since the driver must not hold the corpus.
        return cluster.map("training", 0.97, lambda _: _save(train_sgns(text, counts, settings), folder), [0])[0]
    epochs: list[None] = []
    with cluster.bar.step("training", 0.97, lambda: (len(epochs) / settings.epochs, 0)):
        return _save(train_sgns(text, counts, settings, lambda: epochs.append(None)), folder)
