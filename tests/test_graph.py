import random

import numpy as np
import pandas as pd
import pytest
from chispa import assert_approx_df_equality
from hypothesis import given
from hypothesis import strategies as st
from pyspark.sql import functions as F

import degsem
import oracle
from corpora import TABLE_5_1, TOY_SENTENCES, clause, conllu, participants
from degsem_core.base.arrays import sort_order
from degsem_core.engine.partitioning import Partitioning
from degsem_core.model.edges import table_name


def edges(graph, size):
    """As the oracle has them, read by pandas as a user would."""
    found = {}
    for row in pd.read_parquet((graph / table_name(size)).url).itertuples(index=False):
        cue = tuple(zip(row[: size - 1], row[size - 1 : 2 * size - 2], strict=True))
        assert (cue, (row.target, row.target_role)) not in found
        found[cue, (row.target, row.target_role)] = (row[2 * size], row.lmi, row.z)
    return found


def assert_same(found, expected):
    assert found.keys() == expected.keys()
    np.testing.assert_allclose([found[edge] for edge in expected], list(expected.values()), rtol=1e-9, atol=1e-9)


def test_table_5_1_has_its_13_hyperedges(build, tmp_path):
    (tmp_path / "a.conllu").write_text(conllu(TABLE_5_1))
    graph = build(tmp_path / "a.conllu", tmp_path / "out", "graph", events__noun_heads=True)["graph"]
    found = {
        frozenset(word[:-2] for word, _ in (*cue, target)) for size in (2, 3, 4) for cue, target in edges(graph, size)
    }
    expected = (
        "read student book library, read student book, read student library, read book library, student book library, "
        "read student, read book, read library, student book, student library, book library, book NAME, library university"
    )
    assert found == {frozenset(edge.split()) for edge in expected.split(",")}
    assert len(found) == 13


@pytest.mark.parametrize("partitioned", [False, True])
def test_weights_are_equation_5_4_whatever_the_partitioning(build, tmp_path, partitioned):
    draw = random.Random(3)
    nouns = [f"noun{letter}" for letter in "abcdefghijkl"]
    events = [
        (
            draw.choice([*nouns, "Ada"]),
            draw.choice(["see", "eat", "cut"]),
            *draw.choices(nouns, range(12, 0, -1), k=draw.randint(1, 2)),
        )
        for _ in range(500)
    ]
    (tmp_path / "a.conllu").write_text(conllu(*(clause(*event) for event in events)))
    sizes = Partitioning(rows_a_bucket=900) if partitioned else None
    graph = build(
        tmp_path / "a.conllu",
        tmp_path / "out",
        "graph",
        partitioning=sizes,
        input__shard_bytes=30_000 if partitioned else 1 << 30,
    )["graph"]
    for size in (2, 3, 4):
        found = edges(graph, size)
        assert_same(found, oracle.weighted([participants(*event) for event in events], size))
        assert (cues := [[word for word, _ in cue] for cue, _ in found]) == sorted(cues)
        assert (len(graph.table(table_name(size))) > 1) == partitioned


def test_sums_follow_the_vocabulary_filter_and_precede_pruning(build, toy_corpus, tmp_path):
    graph = build(
        toy_corpus,
        tmp_path,
        "graph",
        vocabulary__min_count=6,
        graph__min_hyperedge_count=5,
        graph__max_size=3,
        graph__alpha=0.5,
    )["graph"]
    rare = {"lamp/N", "pen/N", "brake/N", "feed/V"}
    kept = [[member for member in event if member[0] not in rare] for event in oracle.TOY]
    assert_same(edges(graph, 2), oracle.weighted(kept, 2, 0.5))
    assert_same(edges(graph, 3), {edge: row for edge, row in oracle.weighted(kept, 3, 0.5).items() if row[0] >= 5})
    assert graph.facts["rare_participants"] == 3 + 4 + 5 + 4
    assert list(graph.facts["tables"]) == ["pairs", "hyperedges-3"]


def test_spark_sql_reads_the_tables_and_agrees_on_the_weights(spark, toy):
    pairs = spark.read.parquet(toy.info()["tables"]["pairs"])
    assert dict(pairs.dtypes)["count"] == "bigint"
    pairs.createOrReplaceTempView("pairs")
    expected = spark.sql("""
        SELECT cue, cue_role, target_role, target, count * ln(count * (SELECT sum(count) FROM pairs)
            * (SELECT sum(pow(f, 0.75)) FROM (SELECT sum(count) f FROM pairs GROUP BY target))
            / sum(count) OVER (PARTITION BY cue) / pow(sum(count) OVER (PARTITION BY target), 0.75)
            / sum(count) OVER (PARTITION BY cue_role, target_role)) AS lmi
        FROM pairs""")
    assert_approx_df_equality(
        pairs.select(expected.columns), expected, 1e-9, ignore_nullable=True, ignore_row_order=True
    )

    top = spark.read.parquet(toy.info()["tables"]["neighbors"]).where("cue = 'check/V' AND target_role = 'obj'")
    assert [row.target[:-2] for row in top.orderBy(F.col("rank")).collect()] == [
        word for word, _ in oracle.fillers("check", "root", "obj")
    ]


def test_neighbors_match_the_oracle_and_hide_placeholders(toy):
    found = toy.neighbors("read/V", "root", "nsubj", placeholders=True).set_index("lexeme")
    assert list(found.index[:2]) == ["NAME/N", "student/N"]
    assert tuple(found.loc["student/N"]) == pytest.approx(oracle.PAIRS[(("read/V", "root"),), ("student/N", "nsubj")])
    assert "NAME/N" not in list(toy.neighbors("read/V", "root", "nsubj").lexeme)
    assert toy.neighbors("book", "dobj", "root").equals(toy.neighbors("book/N:obj", target="root"))


def test_obl_sums_its_prepositions_before_weighting(build, tmp_path):
    extra = [("student", "read", "book", "library", "at")] * 2
    (tmp_path / "a.conllu").write_text(conllu(*TOY_SENTENCES, *(clause(*event) for event in extra)))
    build(tmp_path / "a.conllu", tmp_path / "out", phrases__enabled=False)
    model = degsem.load(tmp_path / "out")
    merged = [
        [(word, role.partition(":")[0]) for word, role in event]
        for event in [*oracle.TOY, *(participants(*e) for e in extra)]
    ]
    expected = oracle.weighted(merged, 2)
    assert tuple(model.neighbors("read/V", "root", "obl").iloc[0]) == pytest.approx(
        ("library/N", *expected[(("read/V", "root"),), ("library/N", "obl")])
    )
    assert tuple(model.neighbors("library/N", "obl", "root").iloc[0])[1:] == pytest.approx(
        expected[(("library/N", "obl"),), ("read/V", "root")]
    )


@given(st.lists(st.tuples(*[st.integers(0, 2**bits) for bits in (2, 40, 30, 1)]), min_size=1))
def test_packed_sorting_is_a_stable_lexicographic_sort(rows):
    assert sort_order(list(np.array(rows).T)).tolist() == sorted(range(len(rows)), key=rows.__getitem__)
