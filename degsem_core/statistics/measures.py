"""Statistics of the graph. Each is a function from a GraphFrame to a DataFrame."""

from graphframes import GraphFrame
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from degsem_core.base import names

_ITERATIONS = 10


def degrees(graph: GraphFrame) -> DataFrame:
    """How many lexemes share events with so many others. Every pair stands in both directions, so one is counted."""
    links = GraphFrame(graph.vertices, graph.edges.select("src", "dst").distinct())
    by_lexeme = graph.vertices.join(links.outDegrees, "id", "left")
    return by_lexeme.groupBy(F.coalesce("outDegree", F.lit(0)).alias("degree")).agg(F.count("*").alias("lexemes"))


def backbone(graph: GraphFrame, top: int) -> GraphFrame:
    """Each lexeme's strongest pairs, without placeholders, which would join everything to everything."""
    is_word = ~F.col("id").isin(*names.PLACEHOLDER_LEXEMES)
    between_words = ~F.col("src").isin(*names.PLACEHOLDER_LEXEMES) & ~F.col("dst").isin(*names.PLACEHOLDER_LEXEMES)
    by_strength = Window.partitionBy("src").orderBy(F.desc("lmi"), "dst", "cue_role", "target_role")
    edges = graph.edges.where(between_words & (F.col("lmi") > 0) & (F.col("src") != F.col("dst")))
    edges = edges.withColumn("rank", F.row_number().over(by_strength)).where(F.col("rank") <= top)
    return GraphFrame(graph.vertices.where(is_word), edges.select("src", "dst", "cue_role", "target_role"))


def hubs(graph: GraphFrame) -> DataFrame:
    ranked = graph.pageRank(resetProbability=0.15, maxIter=2 * _ITERATIONS).vertices
    return ranked.select(F.col("id").alias("lexeme"), "frequency", "pagerank")


def components(graph: GraphFrame) -> DataFrame:
    return _named_groups(graph.connectedComponents(algorithm="graphx"), "component", "component")


def communities(graph: GraphFrame) -> DataFrame:
    """By label propagation."""
    return _named_groups(graph.labelPropagation(maxIter=_ITERATIONS // 2), "label", "community")


def _named_groups(vertices: DataFrame, label: str, name: str) -> DataFrame:
    """A group goes by its most frequent lexeme."""
    groups = vertices.groupBy(label).agg(
        F.max(F.struct("frequency", "id"))["id"].alias(name + "_name"), F.count("*").alias("size")
    )
    return vertices.join(groups, label, "inner").select(
        F.col("id").alias("lexeme"), F.col(name + "_name").alias(name), "size"
    )


def role_motifs(graph: GraphFrame) -> DataFrame:
    """Triangles in which two participants both point to one head, and one to the other, in the same roles."""
    found = graph.find("(a)-[first]->(head); (b)-[second]->(head); (a)-[between]->(b)")
    share_a_head = (F.col("first.target_role") == names.ROOT) & (F.col("second.target_role") == names.ROOT)
    keep_their_roles = (F.col("between.cue_role") == F.col("first.cue_role")) & (
        F.col("between.target_role") == F.col("second.cue_role")
    )
    roles = [F.col("first.cue_role").alias("first_role"), F.col("second.cue_role").alias("second_role")]
    example = F.min(F.concat_ws(" ", "a.id", "head.id", "b.id")).alias("example")
    return found.where(share_a_head & keep_their_roles).groupBy(*roles).agg(F.count("*").alias("triangles"), example)
