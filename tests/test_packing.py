"""A packed model gives the answers of the model that it was made from, holds nothing else, and knows when it is hurt."""

import functools
import http.server
import io
import json
import pickle
import shutil
import threading
import zipfile
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import degsem
from corpora import clause, conllu
from degsem_core.base.rows import Rows
from degsem_core.base.storage import locate
from degsem_core.model.packed import hyperedges, rounding, writing
from degsem_core.model.packed.container import Container, file_bytes

SENTENCE = "student:nsubj read:root book:obj"


@pytest.fixture(scope="module")
def packed(demo_folder, tmp_path_factory):
    path = tmp_path_factory.mktemp("packed") / "demo.degsem"
    degsem.load(demo_folder).pack(path, about="From Wikipedia.")
    return path


@pytest.fixture(scope="module")
def toy_packed(toy_folder, tmp_path_factory):
    path = tmp_path_factory.mktemp("packed") / "toy.degsem"
    degsem.load(toy_folder).pack(path)
    return path


def common_words(model, word_class, count):
    nodes = model.lexicon.offered(word_class)
    return model.lexicon.spell(nodes[np.argsort(-model.lexicon.frequency[nodes], kind="stable")[:count]])


def test_a_small_graphs_counts_and_weights_are_kept_exactly(demo_folder, packed):
    whole, small = degsem.load(demo_folder), degsem.load(packed)
    assert small.table("lexemes").equals(whole.table("lexemes"))
    for verb in common_words(whole, "V", 20):
        theirs, ours = (model.neighbors(verb, "root", "obj", top=20) for model in (whole, small))
        assert ours.lexeme.tolist() == theirs.lexeme.tolist()
        for column in ("count", "lmi", "z"):
            np.testing.assert_allclose(ours[column], theirs[column], rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("composer", ["events", "thesis", "addition", "erk-pado"])
def test_scores_stay_close_to_the_whole_models(demo_folder, packed, composer):
    whole, small = degsem.load(demo_folder), degsem.load(packed)
    random = np.random.default_rng(0)
    nouns, verbs = common_words(whole, "N", 500), common_words(whole, "V", 150)
    contexts = [f"{random.choice(nouns)}:nsubj {random.choice(verbs)}:root" for _ in range(200)]
    candidates = [f"{noun}:obj" for noun in random.choice(nouns, 200)]
    for ask in (
        lambda model: model.fit(contexts, candidates, composer).score,
        lambda model: model.similarity(contexts[:100], contexts[100:], composer).score,
    ):
        theirs, ours = ask(whole), ask(small)
        assert ours.isna().equals(theirs.isna()) and ours.corr(theirs) > 0.98


def test_a_common_word_that_the_graph_lacks_keeps_its_place(demo_folder, packed):
    sentences = [f"{word}:nsubj win:root game:obj" for word in ("we", "they", "london", "it", "team")]
    theirs, ours = (degsem.load(model).similarity_matrix(sentences) for model in (demo_folder, packed))
    np.testing.assert_allclose(ours, theirs, atol=0.1)


def test_probabilities_still_sum_to_one(packed):
    assert degsem.load(packed).expect("team:nsubj win:root", "obj", top=100_000).probability.sum() == pytest.approx(1)


def test_past_its_room_it_keeps_the_commonest_words_and_counts(build, tmp_path, monkeypatch, caplog):
    text = [clause("cat", "chase", "mouse")] * 5 + [clause("dog", "chase", "cat")] * 3 + [clause("yak", "chase", "dog")]
    (tmp_path / "corpus").write_text(conllu(*text))
    build(tmp_path / "corpus", tmp_path / "build")
    # The pairs without `yak` come 5, 5, 5, 3, 3 and 3 times, and room for five cannot hold all that come 3 times.
    monkeypatch.setattr(writing, "LEXEMES", 4)
    monkeypatch.setattr(writing, "ROWS", {2: 5, 3: 5})
    degsem.load(tmp_path / "build").pack(tmp_path / "small")
    small = degsem.load(tmp_path / "small")
    assert small.info()["packed"]["tables"] == {
        "pairs": {"size": 2, "rows": 6, "min_count": 4},
        "hyperedges-3": {"size": 3, "rows": 6, "min_count": 1},
    }
    links = small.graph.links(np.array([small.lexicon.node("chase/V")]), "root", "obj")
    assert (small.lexicon.spell(links.target), links.counts.tolist()) == (["mouse/N"], [5])
    assert "yak" not in small
    assert "fewer than 5 times" in small.lexicon.describe_unknown("yak/N")
    assert "no learned part" in (small.fit("cat:nsubj chase:root", "mouse:obj") and caplog.text)


def test_every_scoring_command_takes_the_file(cli, packed, tmp_path):
    (tmp_path / "items.csv").write_text("agent,verb,patient,rating\nteam,win,game,7\nteam,win,acid,1\narmy,win,war,6\n")
    assert cli("neighbors", packed, "book/N", "--similar", "--json").json
    assert cli("expect", packed, "team:nsubj win:root", "--json").json[0]["role"]
    assert cli("expect", packed, "The team won the ___", "--clusters", 2, "--json").json
    assert cli("plausibility", packed, "The team won the game", "--json").json["weakest"]
    assert cli("suggest", packed, "win:root", "--role", "obj", "--json").json
    assert cli("trace", packed, "The team won the game", "--json").json[-1]["surprisal"] > 0
    assert len(cli("score", packed, tmp_path / "items.csv", "--json").json) == 3
    assert cli("evaluate", packed, tmp_path / "items.csv", "--json").json["coverage"] == 1
    assert not cli("explain", packed, SENTENCE, "--html", tmp_path / "page.html").failure
    (tmp_path / "tss").write_text("team\twin\tgame\tarmy\twin\twar\t5\nteam\twin\tgame\tman\tread\tbook\t1\n")
    files = [f"dtfit={tmp_path / 'items.csv'}", f"tss={tmp_path / 'tss'}"]
    assert not cli("report", packed, *files, "--out", tmp_path / "report.html").failure
    assert "phrase vectors are left out" in (tmp_path / "report.html").read_text()
    assert not cli("export", "vectors", packed, "--out", tmp_path / "vectors.txt").failure
    assert not cli("export", "graphml", packed, "book/N", "--out", tmp_path / "book.graphml").failure
    assert cli("info", packed).out.startswith("From Wikipedia.\n")


@pytest.mark.parametrize(
    ("command", "lacks"),
    [
        (["examples", "FILE", "read:root book:obj"], "corpus text"),
        (["export", "tables", "FILE"], "Parquet tables"),
        (["export", "neo4j", "FILE", "--out", "neo4j"], "whole graph"),
        (["stats", "FILE"], "whole graph"),
        (["similarity", "FILE", SENTENCE, SENTENCE, "--composer", "plf"], "phrase vectors"),
        (["pack", "FILE", "--out", "again"], "exact numbers"),
    ],
)
def test_a_command_that_needs_what_was_left_out_says_so(cli, toy_packed, tmp_path, monkeypatch, command, lacks):
    monkeypatch.chdir(tmp_path)
    failure = cli(*[toy_packed if each == "FILE" else each for each in command]).failure
    assert f"is a packed model, which has no {lacks}" in failure
    assert list(tmp_path.iterdir()) == []


def test_it_holds_no_path_no_sentence_and_only_plain_numbers(build, toy_folder, tmp_path):
    secret = tmp_path / "private-study"
    secret.mkdir()
    shutil.copy(toy_folder.with_name("vectors.txt"), secret)
    text = conllu(*[clause("student", "read", "book")] * 30) + "1\tconfidential\tline\n\n"
    (secret / "interviews.conllu").write_text(text)
    build(secret / "interviews.conllu", secret / "build", vectors__source=str(secret / "vectors.txt"))
    degsem.load(secret / "build").pack(tmp_path / "shared")
    file = Container(locate(tmp_path / "shared"))
    arrays = [file[name] for name in file.manifest["arrays"]]
    assert {array.dtype.kind for array in arrays} <= set("biuf")
    everything = json.dumps(file.manifest).encode() + b"".join(array.tobytes() for array in arrays)
    for private in (tmp_path.name, "private-study", "interviews", "confidential", "student read"):
        assert private.encode() not in everything


def test_the_same_model_gives_the_same_bytes_and_a_lone_one_packs_too(cli, toy_folder, toy_packed, tmp_path):
    shutil.copytree(toy_folder / "model", tmp_path / "lone")
    said = cli("pack", tmp_path / "lone", "--out", tmp_path / "again", "--json").json
    assert (tmp_path / "again").read_bytes() == toy_packed.read_bytes()
    assert said["bytes"] == toy_packed.stat().st_size


@given(data=st.data())
def test_damage_anywhere_is_refused_or_changes_nothing(toy_packed, data):
    whole = toy_packed.read_bytes()
    place = data.draw(st.integers(0, len(whole) - 1) | st.integers(len(whole) - 3000, len(whole) - 1))
    flipped = whole[:place] + bytes([whole[place] ^ data.draw(st.integers(1, 255))]) + whole[place + 1 :]
    (hurt := toy_packed.with_name("hurt")).write_bytes(data.draw(st.sampled_from([flipped, whole[:place]])))
    try:
        file = Container(locate(hurt))
    except degsem.DegsemError as error:
        assert "no packed model" in str(error)
    else:
        assert file_bytes(file.manifest, {name: file[name] for name in file.manifest["arrays"]}) == whole


def test_other_files_are_refused_by_their_cause(cli, tmp_path):
    with zipfile.ZipFile(corpus := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("novel.txt", "It was a dark night.")
    with zipfile.ZipFile(vast := io.BytesIO(), "w") as archive:
        archive.writestr("manifest.json", json.dumps({"pack_version": 1, "arrays": {"nodes": ["<i8", [10**10]]}}))
    for content, cause in [
        (b"", "is no packed model"),
        (b"item,sentence\n", "is no packed model"),
        (corpus.getvalue(), "another kind of zip"),
        (file_bytes({"pack_version": 2}, {}), "Upgrade degsem"),
        (vast.getvalue(), "past the limit"),
    ]:
        (tmp_path / "file").write_bytes(content)
        assert cause in cli("neighbors", tmp_path / "file", "book/N").failure


def test_it_loads_from_a_uri_and_goes_to_another_process(toy_packed, tmp_path):
    expected = degsem.load(toy_packed).fit("student:nsubj read:root", "book:obj")
    # It is made larger than one of fsspec's blocks, for a server that cannot send a part of a file.
    file = Container(locate(toy_packed))
    arrays = {name: file[name] for name in file.manifest["arrays"]}
    noise = np.random.default_rng(0).integers(256, size=12_000_000, dtype=np.uint8)
    (tmp_path / "toy.degsem").write_bytes(file_bytes(file.manifest, arrays | {"noise": noise}))
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for uri in (f"http://127.0.0.1:{server.server_port}/toy.degsem?download=1", toy_packed.as_uri()):
            model = pickle.loads(pickle.dumps(degsem.load(uri)))
            assert model.fit("student:nsubj read:root", "book:obj") == expected
        server.shutdown()


@given(size=st.sampled_from([2, 3]), data=st.data())
def test_hyperedges_come_back_with_each_member_as_the_target(size, data):
    member = st.tuples(st.integers(0, 3), st.integers(0, 4) | st.integers(0, 49_999))  # a role and a rank
    event = st.sets(member, min_size=size, max_size=size).map(lambda members: tuple(sorted(members, reverse=True)))
    counts = data.draw(st.dictionaries(event, st.integers(1, 100_000), min_size=1, max_size=30))
    roles, ranks = np.array(list(counts), np.int32).transpose(2, 1, 0)
    nodes = np.arange(50_000, dtype=np.uint16)[::-1]
    arrays = hyperedges.compressed("table", Rows([*roles, *ranks], np.array(list(counts.values()))))
    edges = hyperedges.directed("table", arrays, size, nodes)

    expected = Counter()
    for members, count in counts.items():
        for role, rank in members:
            cues, cue_roles = zip(*sorted((49_999 - w, r) for r, w in members if (r, w) != (role, rank)), strict=True)
            expected[*cues, *cue_roles, role, 49_999 - rank] = count
    rows = list(zip(*(column.tolist() for column in edges.columns), strict=True))
    assert Counter(dict(zip(rows, edges.count.tolist(), strict=True))) == expected
    assert [row[:-1] for row in rows] == sorted(row[:-1] for row in expected)


def test_rounding_is_finest_for_common_words_and_stores_only_what_is_not_predicted():
    random = np.random.default_rng(0)
    given = random.standard_normal((50_000, 8), np.float32)
    table = given @ random.standard_normal((8, 16), np.float32) + 0.1 * random.standard_normal((50_000, 16), np.float32)
    alone, predicted = (rounding.rounded("table", table, 1.0, each) for each in (None, given))
    error = np.abs(rounding.restored("table", alone) - table) / np.sqrt(np.mean(table**2))
    # Half a step: 0.02 + √(rank / 50,000), rounded up by at most a sixteenth of an octave.
    assert error[:100].max() < 0.035 and 0.45 < error[-100:].max() < 0.54
    assert np.abs(rounding.restored("table", predicted, given) - table)[-100:].max() < 0.7
    assert len(file_bytes({}, predicted)) < len(file_bytes({}, alone)) / 3
