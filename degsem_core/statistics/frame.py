"""A build as a GraphFrame."""

from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from degsem_core.base.errors import DegsemError, require
from degsem_core.base.manifest import Output, find_output, read_output
from degsem_core.base.storage import Place, locate
from degsem_core.model.opening import open_store, packed_file
from degsem_core.model.tables import tables_on_disk

if TYPE_CHECKING:
    from graphframes import GraphFrame
    from pyspark.sql import SparkSession

_KNOWN_TO_EXIST = {"3": "0.11.0", "4": "0.12.3"}  # by Spark's major version, a release of GraphFrames with a jar for it


def jar_coordinates(spark_version: str) -> str:
    """The jar must match both the running Spark and the Python package."""
    major = spark_version.partition(".")[0]
    scala = "2.12" if major == "3" else "2.13"
    return f"io.graphframes:graphframes-spark{major}_{scala}:{version('graphframes-py')}"


def load_jar(spark: "SparkSession") -> None:
    """Added to the running session, so that it works in a notebook and under a plain spark-submit alike."""
    from py4j.protocol import Py4JError
    from pyspark.errors import PySparkException

    # On YARN, --jars and --packages set the second.
    if any("graphframes" in (spark.conf.get(key, "") or "") for key in ("spark.jars", "spark.yarn.dist.jars")):
        return
    coordinates = jar_coordinates(spark.version)
    try:
        spark.sql(f"ADD JAR 'ivy://{coordinates}'")
    except (Py4JError, PySparkException) as error:
        known = _KNOWN_TO_EXIST.get(spark.version.partition(".")[0], version("graphframes-py"))
        advice = "Check the network" if coordinates.endswith(known) else f"Run: pip install graphframes-py=={known}"
        raise DegsemError(
            f"The GraphFrames jar {coordinates} could not be resolved from Maven Central. {advice}, "
            "or give the jars with --jars."
        ) from error


def graph_output(folder: str | Path) -> Output:
    """A build's graph, or a model that was copied out of one."""
    if packed_file(folder):
        open_store(folder).require("whole graph")
    return read_output(locate(folder) / "graph") or find_output(folder, "model")


def spark_url(place: Place) -> str:
    return f"file://{place}" if place.is_local else place.url.replace("s3://", "s3a://", 1)


def graph_frame(spark: "SparkSession", folder: str | Path) -> "GraphFrame":
    """Vertices are lexemes (`id`, `frequency`). Edges are the pair table, from cue (`src`) to target (`dst`)."""
    require("graphframes", "notebooks")
    from graphframes import GraphFrame

    output = holder = graph_output(folder)
    if not output.table("pairs"):
        holder = tables_on_disk(open_store(folder))["pairs"]
    load_jar(spark)
    lexemes = spark.read.parquet(spark_url(output / "lexemes.parquet"))
    pairs = spark.read.parquet(*map(spark_url, holder.table("pairs")))
    return GraphFrame(
        lexemes.selectExpr("lexeme AS id", "frequency"),
        pairs.selectExpr("cue AS src", "target AS dst", "cue_role", "target_role", "count", "lmi", "z"),
    )
