"""The top-k neighbour lists, as Parquet."""

from functools import partial

from degsem_core.base.manifest import Output
from degsem_core.base.storage import Place
from degsem_core.engine.workspace import Facts, Workspace
from degsem_core.model.lists import neighbor_table
from degsem_core.model.vocabulary import Vocabulary

_VERSION = 1


def list_neighbors(space: Workspace, graph: Output) -> Output:
    settings = {"export": {"top_k": space.config.export.top_k}}
    return space.stage("neighbors", settings, [graph.fingerprint], partial(_write, space, graph), _VERSION)


def _write(space: Workspace, graph: Output, folder: Place) -> Facts:
    vocabulary, top_k = space.cluster.share(Vocabulary.of(graph)), space.config.export.top_k

    def write(part: Place) -> int:
        table = neighbor_table(vocabulary(), *vocabulary().read(part, 2, "lmi", "z"), top_k)
        (folder / "neighbors" / part.name).write_table(table)
        return len(table)

    return {"rows": sum(space.cluster.map("", 1, write, graph.table("pairs")))}
