import shutil
from collections import Counter

import networkx as nx
import pandas as pd
import pytest
from chispa import assert_df_equality

import oracle
from corpora import TOY_SENTENCES, clause, conllu
from degsem import DegsemError
from degsem_core.stages.statistics import graph_statistics
from degsem_core.statistics import frame


def test_a_jar_that_cannot_be_had_is_named(spark, toy_folder, tmp_path, monkeypatch):
    monkeypatch.setattr(frame, "jar_coordinates", lambda _: "no:such:jar:here")
    with pytest.raises(DegsemError, match="no:such:jar:here could not be resolved"):
        frame.graph_frame(spark, toy_folder)


@pytest.mark.parametrize("alone", [False, True])
def test_a_build_or_its_model_as_a_graph_frame(spark, toy_folder, tmp_path, alone):
    graph = frame.graph_frame(spark, shutil.copytree(toy_folder / "model", tmp_path / "m") if alone else toy_folder)
    found = (
        graph.find("(a)-[e]->(b)")
        .where("a.id = 'bite/V'")
        .selectExpr("b.id", "b.frequency", "e.target_role", "e.count")
    )
    expected = spark.createDataFrame([("dog/N", 10, "nsubj", 6), ("man/N", 13, "obj", 6)], found.schema)
    assert_df_equality(found, expected, ignore_row_order=True)


def test_statistics_agree_with_networkx(build, tmp_path):
    (tmp_path / "a.conllu").write_text(
        conllu(*TOY_SENTENCES, clause("bee", "make", "honey"), clause("bee", "make", "honey"))
    )
    build(tmp_path / "a.conllu", tmp_path / "out", "graph")
    output = graph_statistics(tmp_path / "out", top=99)
    tables = {name: pd.read_parquet((output / name).url) for name in output.facts["tables"]}

    pairs = oracle.weighted([*oracle.TOY, *[oracle.participants("bee", "make", "honey")] * 2], 2)
    whole = nx.Graph((cue[0], target[0]) for (cue,), target in pairs)
    assert dict(tables["degrees"].values) == Counter(degree for _, degree in whole.degree)
    strong = nx.MultiDiGraph(
        (cue[0], target[0])
        for ((cue,), target), row in pairs.items()
        if row[1] > 0 and "NAME/N" not in (cue[0], target[0])
    )
    ranks = tables["hubs"].set_index("lexeme").pagerank
    assert dict(ranks / ranks.sum()) == pytest.approx(nx.pagerank(strong), abs=2e-3)
    assert set(tables["components"].groupby("component").lexeme.agg(frozenset)) == set(
        map(frozenset, nx.weakly_connected_components(strong))
    )
    community = tables["communities"].set_index("lexeme").community
    assert community["bee/N"] != community["book/N"]
    assert tables["motifs"].set_index(["first_role", "second_role"]).triangles["obj", "obl:with"] == 2
