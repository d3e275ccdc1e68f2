"""Graph statistics, written to Parquet beside the graph that they describe."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from degsem_core.base.errors import require
from degsem_core.base.manifest import Output
from degsem_core.base.storage import Place, locate
from degsem_core.config import Config
from degsem_core.engine.cluster import QUIET_JVM, Cluster
from degsem_core.engine.workspace import Facts, Workspace
from degsem_core.statistics.frame import graph_frame, graph_output, spark_url

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_VERSION = 1
# GraphFrames computes in the JVM, which the other stages set up merely to move bytes.
_SPARK_SETTINGS = {"spark.driver.memory": "4g", "spark.driver.extraJavaOptions": QUIET_JVM}
_READING_SHARE = 0.1


def graph_statistics(
    folder: str | Path,
    out: str | Path | None = None,
    top: int = 25,
    master: str | None = None,
    spark: "SparkSession | None" = None,
) -> Output:
    """They go to `statistics/` in `out`, which is the build's own folder unless given."""
    require("graphframes", "notebooks")
    graph = graph_output(folder)
    with Cluster(master, _SPARK_SETTINGS, spark) as cluster:
        space, work = Workspace(locate(out or folder), Config(), cluster), partial(_write, cluster, folder, top)
        with space.claimed():
            return space.stage("statistics", {"statistics": {"top": top}}, [graph.fingerprint], work, _VERSION)


def _write(cluster: Cluster, folder: str | Path, top: int, target: Place) -> Facts:
    from pyspark.sql import SparkSession

    from degsem_core.statistics import measures

    spark = SparkSession(cluster.context).newSession()
    spark.conf.set("spark.sql.shuffle.partitions", 2 * cluster.context.defaultParallelism)
    with cluster.step("reading the graph", _READING_SHARE, 1):
        graph = graph_frame(spark, folder)
        strong = measures.backbone(graph, top).cache()
    tables = {
        "degrees": partial(measures.degrees, graph),
        "hubs": partial(measures.hubs, strong),
        "components": partial(measures.components, strong),
        "communities": partial(measures.communities, strong),
        "motifs": partial(measures.role_motifs, strong),
    }
    for name, measure in tables.items():
        with cluster.step(name, (1 - _READING_SHARE) / len(tables), 1):
            measure().coalesce(1).write.parquet(spark_url(target / name))
    return {"tables": list(tables)}
