"""A build from end to end: which stage needs which."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from degsem_core.base.errors import DegsemError, require, unknown
from degsem_core.base.manifest import Output
from degsem_core.base.storage import locate
from degsem_core.config import Config, Source
from degsem_core.corpus.files import CorpusFile
from degsem_core.corpus.parsed import LAYOUTS
from degsem_core.engine.cluster import Cluster
from degsem_core.engine.partitioning import Partitioning
from degsem_core.engine.workspace import Workspace
from degsem_core.stages import events, inputs, lemmas, parse
from degsem_core.stages.graph.stage import build_graph
from degsem_core.stages.learned.stage import learn
from degsem_core.stages.model.stage import export_model
from degsem_core.stages.neighbors import list_neighbors
from degsem_core.stages.phrases.stage import gather_phrases
from degsem_core.stages.vectors.importing import absolute_source
from degsem_core.stages.vectors.stage import import_vectors, train_vectors

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

GOALS = ("parse", "events", "graph", "vectors", "model")


class _Stages:
    """Asking for a stage's output brings it, and all that it needs, up to date."""

    def __init__(self, space: Workspace, inventory: Output) -> None:
        self.space, self.inputs, self.files = space, inventory, inputs.inventory(inventory)

    @cached_property
    def parse(self) -> Output | None:
        return parse.parse_corpus(self.space, self.files)

    @cached_property
    def sentences(self) -> list[CorpusFile]:
        return [*(file for file in self.files if file.format in LAYOUTS), *parse.parsed_files(self.parse)]

    @cached_property
    def events(self) -> Output:
        return events.extract_events(self.space, self.sentences)

    @cached_property
    def graph(self) -> Output:
        return build_graph(self.space, self.events)

    @cached_property
    def neighbors(self) -> Output:
        return list_neighbors(self.space, self.graph)

    @cached_property
    def lemmas(self) -> Output:
        self.events  # noqa: B018 - its pass over the text writes the lemmas
        return lemmas.write_lemmas(self.space, self.sentences)

    @cached_property
    def imported(self) -> Output | None:
        return import_vectors(self.space)

    @cached_property
    def trained(self) -> Output | None:
        wanted = not self.imported or self.space.config.vectors.second_space
        return train_vectors(self.space, self.lemmas) if wanted else None

    @cached_property
    def vectors(self) -> Output:
        """The model's own: the imported ones, if there are any."""
        return next(filter(None, (self.imported, self.trained)))

    @cached_property
    def learned(self) -> Output | None:
        return learn(self.space, self.events, self.graph, self.vectors, self.imported and self.trained)

    @cached_property
    def model(self) -> Output:
        imported, weighted = self.imported, self.graph  # importing first, so that a bad file fails early
        phrased = gather_phrases(self.space, self.lemmas, self.vectors)
        parts = [
            self.inputs,
            self.parse,
            self.events,
            weighted,
            self.lemmas,
            imported,
            self.trained,
            phrased,
            self.neighbors,
            self.learned,
        ]
        return export_model(self.space, {part.stage: part for part in parts if part})

    def finished(self) -> dict[str, Output]:
        return {value.stage: value for value in vars(self).values() if isinstance(value, Output)}


def build(
    corpora: Sequence[str | Path],
    out: str | Path,
    config: Config | None = None,
    until: str = "model",
    master: str | None = None,
    add: bool = False,
    spark: "SparkSession | None" = None,
    partitioning: Partitioning | None = None,
    replace: bool = False,
) -> dict[str, Output]:
    """Bring the build in `out` up to date as far as a stage, and give each stage's output.

    With no corpora and no sources in the config, the build's own are used. `add` keeps them beside the new,
    and `replace` drops them.
    `spark` is your own session, which is left running.
    """
    require("pyspark", "build")
    if until not in GOALS:
        raise unknown("stage", until, GOALS)
    config = config or Config()
    for module in ("jax", "optax") if until == "model" and config.learned.enabled else ():
        require(module, "build")  # now, and not after hours of parsing
    if add and replace:
        raise DegsemError("Give either --add or --replace.")
    sources = [*config.sources, *(Source(path=str(corpus)) for corpus in corpora)]
    with Cluster(master, spark=spark, partitioning=partitioning) as cluster:
        space = Workspace(locate(out), _as_saved(config), cluster)
        with space.claimed(), inputs.undone_if_refused(space):
            stages = _Stages(space, inputs.take_inventory(space, sources, config.input, add, replace))
            space.save_config()
            getattr(stages, until)
            return stages.finished()


def _as_saved(config: Config) -> Config:
    """Formats, encodings and limits go to the inventory, so that a corpus added later does not inherit them."""
    source = config.vectors.source
    full = source and absolute_source(source)
    inherited: dict[str, object] = {"sources": [], "input.format": None, "input.encoding": "utf-8", "input.limit": None}
    return config.updated({**inherited, "vectors.source": full})
