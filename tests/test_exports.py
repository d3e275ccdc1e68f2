import csv
import io
import os
import shutil
from collections import defaultdict

import networkx as nx
import numpy as np
import pytest
from gensim.models import KeyedVectors

import oracle
from processes import ROOT, succeed


@pytest.mark.parametrize("binary", [False, True])
def test_gensim_reads_the_exported_vectors(cli, toy_folder, tmp_path, binary):
    assert not cli("export", "vectors", toy_folder, "--out", tmp_path / "v", *["--binary"] * binary).failure
    vectors = KeyedVectors.load_word2vec_format(tmp_path / "v", binary=binary)
    assert np.array_equal(vectors[list(oracle.VECTORS)], np.array(list(oracle.VECTORS.values()), np.float32))


def test_networkx_reads_a_words_subgraph(cli, toy_folder, tmp_path):
    assert not cli("export", "graphml", toy_folder, "dog", "--out", tmp_path / "g").failure
    graph = nx.read_graphml(tmp_path / "g")
    assert set(graph) == {"dog/N", "man/N", "bite/V", "feed/V"}
    [edge] = [data for a, b, data in graph.edges(data=True) if (a, b) == ("bite/V", "dog/N")]
    assert (edge["count"], edge["weight"]) == pytest.approx(oracle.PAIRS[(("bite/V", "root"),), ("dog/N", "nsubj")][:2])


def test_the_neo4j_files_hold_each_hyperedge_once(cli, toy_folder, tmp_path):
    assert not cli("export", "neo4j", toy_folder, "--out", tmp_path).failure
    events, roles = (
        list(csv.reader((tmp_path / name).read_text().splitlines()))[1:] for name in ("events.csv", "roles.csv")
    )
    members = defaultdict(set)
    for lexeme, event, role, *_ in roles:
        members[event].add((lexeme, role))
    expected = {
        frozenset((*cue, target)): row[0]
        for size in (2, 3, 4)
        for (cue, target), row in oracle.weighted(oracle.TOY, size).items()
    }
    assert {frozenset(members[event]): int(count) for event, _, count in events} == expected
    assert len(events) == len(expected)
    assert "not empty" in cli("export", "neo4j", toy_folder, "--out", tmp_path).failure


@pytest.mark.slow
@pytest.mark.external
@pytest.mark.skipif(not shutil.which("mvn"), reason="Neo4j is fetched with Maven")
def test_cypher_on_a_real_neo4j_gives_the_scorers_neighbours(cli, demo_folder, tmp_path):
    succeed(
        "mvn",
        "-q",
        "-f",
        ROOT / "tests/neo4j/pom.xml",
        "dependency:copy-dependencies",
        f"-DoutputDirectory={tmp_path}/lib",
    )
    command = cli("export", "neo4j", demo_folder, "--out", tmp_path / "csv", "--json").json["import_with"]
    (tmp_path / "conf").mkdir()
    java, env = (
        ["java", "-cp", f"{tmp_path}/lib/*"],
        os.environ | {"NEO4J_HOME": str(tmp_path), "NEO4J_CONF": str(tmp_path / "conf")},
    )
    succeed(*java, "org.neo4j.cli.AdminTool", *command.split()[1:], cwd=tmp_path / "csv", env=env)

    query = (ROOT / "docs/graph.md").read_text().partition("```cypher\n")[2].partition("```")[0]
    found = list(
        csv.reader(io.StringIO(succeed(*java, ROOT / "tests/neo4j/Query.java", tmp_path, query)), delimiter="\t")
    )
    expected = cli("neighbors", demo_folder, "book/N", "--role", "obj", "--target", "root", "--json").json
    assert [row[0] for row in found] == [row["lexeme"] for row in expected]
    np.testing.assert_allclose(
        np.array([row[1:] for row in found], float), [list(row.values())[1:] for row in expected], atol=1e-9
    )
