"""The model on disk: its shards, its top-k table, its vectors, and the Parquet that it gives back."""

import json
import random
import shutil
from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import degsem
import oracle
from corpora import TOY_SENTENCES, clause, conllu, participants
from degsem import DegsemError
from degsem_core.base.storage import locate
from degsem_core.engine.partitioning import Partitioning
from degsem_core.model import layout
from degsem_core.model.graph import Graph
from degsem_core.model.space import Space
from degsem_core.model.vectors import Vectors, quantised

TABLES = ["lexemes", "roles", "pairs", "hyperedges-3", "hyperedges-4", "neighbors", "phrases"]
TINY = Partitioning(
    files_a_task=5,
    blocks_a_task=1,
    count_parts_a_task=2,
    tasks_a_lane=3,
    rows_a_bucket=1500,
    rows_a_shard=300,
    cells_a_bucket=15_000,
    phrases_a_bucket=40,
    words_a_task=9,
)
NOUNS, VERBS = [f"noun{letter}" for letter in "abcdefghijklmnopqrst"], ["see", "eat", "cut", "add", "tow"]


def random_events(count):
    draw = random.Random(5)

    def noun():
        return draw.choices(NOUNS, range(len(NOUNS), 0, -1))[0]

    obliques = ([noun(), draw.choice(["in", "with", "on"])][: draw.choice([0, 2])] for _ in range(count))
    return [(draw.choice([noun(), noun(), "Ada"]), draw.choice(VERBS), noun(), *oblique) for oblique in obliques]


def test_a_build_in_many_parts_gives_the_answers_of_one(build, tmp_path):
    events = [*random_events(1000), *[("nouna", "see", "nounb")] * 300]
    (corpus := tmp_path / "corpus").mkdir()
    for number in range(8):
        (corpus / str(number)).write_text(conllu(*(clause(*event) for event in events[number::8])))
    # No word is thinned at random, and the ranks are full, so that both factorisations are exact.
    settings = {"vectors__sample": 0, "export__top_k": 5}
    build(corpus, tmp_path / "one", **settings)
    outputs = build(corpus, tmp_path / "many", partitioning=TINY, input__shard_bytes=60_000, **settings)
    one, many = degsem.load(tmp_path / "one"), degsem.load(tmp_path / "many")

    assert len(outputs["events"].table("participants")) == 8
    assert {len(table) for table in (one.store.top_lists, one.store.phrases, *one.store.counts.values())} == {1}
    assert min(map(len, (many.store.top_lists, many.store.phrases, *many.store.counts.values()))) > 1
    for name in TABLES[:-1]:
        pd.testing.assert_frame_equal(many.table(name), one.table(name))
    pd.testing.assert_frame_equal(*(model.table("phrases").drop(columns="vector") for model in (many, one)))

    contexts = [f"{noun}:nsubj {verb}:root nounc:obl:in" for noun, verb in product(NOUNS[::3], VERBS)]
    for composer in ("events", "thesis", "frobenius", "plf"):
        for verb, others in (("fit", "nounb:obj"), ("similarity", contexts[::-1])):
            found, expected = (getattr(model, verb)(contexts, others, composer) for model in (many, one))
            assert expected.score.notna().all()
            if composer != "frobenius":  # its element-wise products depend on the axes, which an SVD may flip
                pd.testing.assert_frame_equal(found, expected, atol=2e-3)
    for options in ({}, {"role": "obj", "target": "root", "top": 4}, {"role": "obl", "target": "nsubj"}):
        pd.testing.assert_frame_equal(many.neighbors(NOUNS, **options), one.neighbors(NOUNS, **options))
    pd.testing.assert_frame_equal(many.expect(contexts), one.expect(contexts))

    expected = oracle.weighted([participants(*event) for event in events], 3)
    cues = np.array([[many.lexicon.node("nouna/N"), many.lexicon.node("see/V")]])
    links = many.graph.joint_links(cues, ["nsubj", "root"], "obj")
    assert dict(zip(many.lexicon.spell(links.target), links.counts, strict=True)) == {
        target: row[0]
        for (cue, (target, role)), row in expected.items()
        if cue == (("nouna/N", "nsubj"), ("see/V", "root")) and role == "obj"
    }
    assert links.counts.max() > 300, "a count that does not fit a byte"


@pytest.mark.slow
def test_more_lexemes_than_16_bits_number_and_keys_past_32_bits(build, tmp_path):
    nouns = ["n" + "".join(letters) for letters in product("abcdefghijklmnopq", repeat=4)][:70_000]
    events = [(subject, "wipe", thing) for subject, thing in zip(nouns[::2], nouns[1::2], strict=True)]
    (tmp_path / "a.conllu").write_text(conllu(*(clause(*event) for event in [*events, events[-1]])))
    sizes = Partitioning(rows_a_bucket=50_000, rows_a_shard=50_000)
    build(tmp_path / "a.conllu", tmp_path / "out", partitioning=sizes, vectors__dimensions=4, export__rank=4)
    model = degsem.load(tmp_path / "out")
    assert list(model.store.counts[3])[-1].keys.max() > 2**32
    for (subject, _, thing), count in ((events[0], 1), (events[-1], 2)):
        cues = np.array([[model.lexicon.node(f"{subject}/N"), model.lexicon.node("wipe/V")]])
        links = model.graph.joint_links(cues, ["nsubj", "root"], "obj")
        assert (model.lexicon.spell(links.target), list(links.counts)) == ([f"{thing}/N"], [count])
        assert model.neighbors(f"{subject}/N", "nsubj", "obj").lexeme.tolist() == [f"{thing}/N"]


def test_the_thesis_composer_and_neighbors_answer_from_the_top_k_table(toy, monkeypatch):
    from_counts = toy.neighbors("student/N", "nsubj", "obj", top=51)
    expected = toy.similarity("student:nsubj read:root", "advisor:nsubj check:root", "thesis", list_size=51)
    monkeypatch.setattr(Graph, "links", lambda *_: pytest.fail("the full counts were read"))
    pd.testing.assert_frame_equal(toy.neighbors("student/N", "nsubj", "obj"), from_counts)
    assert toy.similarity("student:nsubj read:root", "advisor:nsubj check:root", "thesis") == pytest.approx(expected)
    assert toy.neighbors("garage/N", "nsubj", "obj").empty


def test_a_short_top_k_table_serves_both_lists_with_vectors_and_lists_without(build, toy_corpus, tmp_path):
    best, second, third = (word for word, _ in oracle.fillers("student", "nsubj", "obj"))
    kept = {word: vector for word, vector in oracle.VECTORS.items() if word != best}
    (tmp_path / "v").write_text("".join(f"{word} {' '.join(map(str, row))}\n" for word, row in kept.items()))
    build(toy_corpus, tmp_path / "out", vectors__source=str(tmp_path / "v"), export__top_k=1)
    model = degsem.load(tmp_path / "out")
    for size in (1, 2):
        found = model.neighbors("student/N", "nsubj", "obj", top=size).lexeme
        assert list(found) == [f"{best}/N", f"{second}/N"][:size]
        found = model.start("thesis", list_size=size).add("student:nsubj").lists("obj").lexeme
        assert list(found) == [f"{second}/N", f"{third}/N"][:size]


@pytest.fixture(scope="module")
def phrasal(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("phrasal")
    sentences = [
        f"the/DT/2/det {subject}/NN/3/nsubj checks=check/VBZ/0/root {particle}/RP/3/compound:prt the/DT/6/det {thing}/NN/3/obj"
        for subject, particle, thing in [("student", "out", "book"), ("mechanic", "over", "car")] * 9
    ]
    (folder / "a.conllu").write_text(conllu(*TOY_SENTENCES, *sentences))
    vectors = {**oracle.VECTORS, "name": oracle.VECTORS["dog"]}
    (folder / "v").write_text("".join(f"{word} {' '.join(map(str, row))}\n" for word, row in vectors.items()))
    build(folder / "a.conllu", folder / "out", vectors__source=str(folder / "v"))
    return degsem.load(folder / "out")


def test_a_lexeme_has_one_vector_whether_it_is_asked_about_or_offered(phrasal):
    lexicon = phrasal.lexicon
    asked = [lexicon.word(lexeme, "N").row for lexeme in lexicon.spell(np.arange(len(lexicon)))]
    assert asked == lexicon.vector_rows.tolist()
    assert lexicon.word("NAME/N", "N").row == -1 < lexicon.word("name/N", "N").row
    assert phrasal.fit("read:root", "NAME:nsubj", "addition")["score"] is None


def test_a_phrasal_verb_that_borrows_a_vector_is_offered_where_it_was_seen(phrasal):
    scores = phrasal.expect("student:nsubj", "root", 99, composer="thesis").set_index("lexeme").score
    assert scores["check_out/V"] == pytest.approx(phrasal.fit("student:nsubj", "check_out:root", "thesis")["score"])
    assert "check_over/V" not in scores
    assert "check_out/V" in set(phrasal.start("thesis").add("student:nsubj").lists("root").lexeme)
    assert "check_out/V" not in set(phrasal.neighbors("repair/V", similar=True, top=99).lexeme)


def test_the_scorer_joins_spaces_by_the_shares_in_the_manifest(toy, toy_folder, tmp_path):
    shutil.copytree(toy_folder / "model", tmp_path / "model")
    manifest = json.loads((path := tmp_path / "model/manifest.json").read_text())
    assert manifest["facts"]["joining"]["shares"] == {"words": 1.0, "corpus": 0.6, "graph": 0.25}
    manifest["facts"]["joining"]["shares"]["words"] = 0
    path.write_text(json.dumps(manifest))
    # "pupil" has an imported vector and no events, so it is placed when asked for.
    assert toy.fit("student:nsubj", "pupil:nsubj", competition=0, saturation=0)["lm"] > 0.5
    assert degsem.load(tmp_path / "model").fit("student:nsubj", "pupil:nsubj", competition=0, saturation=0)["lm"] == 0


@pytest.mark.parametrize("pruning", [1, 4])
def test_a_lone_model_gives_back_the_builds_tables(build, cli, toy_corpus, tmp_path, pruning):
    outputs = build(toy_corpus, tmp_path / "out", graph__min_hyperedge_count=pruning)
    paths = cli("info", tmp_path / "out", "--json").json["tables"]
    expected = {name: pd.read_parquet(paths[name]) for name in TABLES}
    assert paths["pairs"] == (outputs["graph"] / "pairs").url

    lone = shutil.copytree(tmp_path / "out/model", tmp_path / "lone")
    shutil.rmtree(tmp_path / "out")
    (tmp_path / "graph").mkdir()
    (tmp_path / "graph/manifest.json").write_text("another program's, beside the model")
    assert {path.name for path in lone.rglob("*.parquet")} == {"lexemes.parquet", "roles.parquet"}
    assert "degsem export tables" in cli("info", lone).out
    for name in TABLES:
        pd.testing.assert_frame_equal(degsem.load(lone).table(name), expected[name], rtol=1e-12)
    assert list(degsem.load(lone).table("pairs", ["count"])) == ["count"]
    with pytest.raises(DegsemError, match="Did you mean pairs"):
        degsem.load(lone).table("pair")
    with pytest.raises(DegsemError, match="Did you mean count"):
        degsem.load(lone).table("pairs", ["counts"])

    written = {row["table"]: row["path"] for row in cli("export", "tables", lone, "--json").json}
    assert written == cli("info", lone, "--json").json["tables"]
    for name in TABLES:
        pd.testing.assert_frame_equal(pd.read_parquet(written[name]), expected[name], rtol=1e-12)


def test_a_model_does_not_pass_off_a_newer_graphs_tables_as_its_own(build, toy, toy_folder, tmp_path):
    out = shutil.copytree(toy_folder, tmp_path / "out")
    build([], out, "graph", graph__alpha=0.5)
    assert "pairs" not in degsem.load(out).info()["tables"]
    pd.testing.assert_frame_equal(degsem.load(out).table("pairs"), toy.table("pairs"))


def test_an_open_model_outlives_its_files(toy, toy_folder, tmp_path):
    model = degsem.load(shutil.copytree(toy_folder / "model", tmp_path / "model"))
    shutil.rmtree(tmp_path / "model")
    for composer in ("events", "thesis", "plf"):
        query = "pupil:nsubj read:root library:obl:in", "book:obj", composer
        assert model.fit(*query) == toy.fit(*query)


def test_a_rare_preposition_counts_as_plain_obl(build, tmp_path):
    events = [("cat", "see", "dog", "park", preposition) for preposition in ["in"] * 5 + ["correspond", "amid"] * 2]
    (tmp_path / "a.conllu").write_text(conllu(*(clause(*event) for event in events)))
    graph = build(tmp_path / "a.conllu", tmp_path / "out", "graph", vocabulary__min_count=5)["graph"]
    roles = dict(pd.read_parquet((graph / "roles.parquet").url).values)
    assert roles == {"nsubj": 9, "obj": 9, "obl": 4, "obl:in": 5, "root": 9}
    pairs = pd.read_parquet((graph / "pairs").url).query("cue == 'see/V' and target == 'park/N'")
    assert Counter(dict(pairs[["target_role", "count"]].values)) == {"obl": 4, "obl:in": 5}


@given(arrays(np.float32, (3, 5), elements=st.integers(-(10**6), 10**6)), st.sampled_from([1e-9, 1, 1e9]))
def test_quantising_errs_by_half_a_step_at_any_scale(vectors, scale):
    vectors = vectors * np.float32(scale)
    for dtype in (np.int8, np.int16):
        error = np.abs(Vectors(*quantised(vectors, dtype))[np.arange(3)] - vectors)
        assert (error <= 0.51 * np.abs(vectors).max(axis=1, keepdims=True) / np.iinfo(dtype).max).all()


def test_a_large_space_is_stored_at_16_bits_with_shared_vectors_once(tmp_path, monkeypatch):
    monkeypatch.setattr(layout, "EXACT_BYTES", 1000)
    distinct = np.random.default_rng(0).standard_normal((5000, 8), np.float32)
    words, places = [f"w{number}" for number in range(9000)], np.arange(9000) % 5000
    layout.Writer(locate(tmp_path), layout.Keys(1, 1)).words(Space.of(words, distinct, places))
    space = layout.read_space(locate(tmp_path / "words"))
    assert (space.vectors.values.shape, space.vectors.values.dtype) == ((5000, 8), np.int16)
    rows = space.rows_of_lemmas(words)
    np.testing.assert_allclose(space.take(rows), distinct[places], atol=1e-4)
    np.testing.assert_allclose(space.vectors.dot(distinct[0])[rows], distinct[places] @ distinct[0], atol=1e-3)
