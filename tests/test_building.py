"""Resuming, updating, and refusing."""

import json
import shutil

import pandas as pd
import pytest

import degsem
from corpora import TOY_SENTENCES, clause, conllu
from degsem import DegsemError
from degsem_core import pipeline
from degsem_core.base.storage import locate
from degsem_core.config import load_config
from degsem_core.engine.lock import locked


def pairs(outputs):
    return pd.read_parquet((outputs["graph"] / "pairs").url)


def written(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.suffix in (".parquet", ".npy")}


def redone(folder, before):
    return {path.relative_to(folder).parts[0] for path, time in written(folder).items() if before.get(path) != time}


def test_a_changed_setting_redoes_just_what_depends_on_it(build, toy_corpus, tmp_path):
    build(toy_corpus, tmp_path)
    changes = {}
    for change, expected in [
        ({}, set()),
        ({"export__top_k": 3}, {"neighbors", "model"}),
        ({"graph__alpha": 1}, {"graph", "neighbors", "model"}),
        ({"vectors__window": 2}, {"vectors", "phrases", "model"}),
        ({"events__max_distance": 3}, {"events", "graph", "neighbors", "model"}),
    ]:
        before, changes = written(tmp_path), changes | change
        build(toy_corpus, tmp_path, **changes)
        assert redone(tmp_path, before) == expected
    assert len(list((tmp_path / "model").iterdir())) == 2, "the manifest, and one folder"


def test_adding_a_corpus_reads_only_the_new_text(build, toy_corpus, tmp_path):
    (tmp_path / "old.conllu").write_text(conllu(*TOY_SENTENCES[::2]))
    (tmp_path / "new.conllu").write_text(conllu(*TOY_SENTENCES[1::2]))
    build(tmp_path / "old.conllu", tmp_path / "out", vocabulary__min_count=4)
    (tmp_path / "old.conllu").unlink()
    updated = build(tmp_path / "new.conllu", tmp_path / "out", add=True, vocabulary__min_count=4)
    assert pairs(updated).equals(pairs(build(toy_corpus, tmp_path / "both", "graph", vocabulary__min_count=4)))
    assert degsem.load(tmp_path / "out").info()["events"]["tally"]["sentences read"] == len(TOY_SENTENCES)


def test_an_edited_or_removed_file_leaves_no_trace(build, tmp_path):
    (corpus := tmp_path / "corpus").mkdir()
    for name in ("dog", "cat", "hen"):
        (corpus / name).write_text(conllu(clause(name, "see", "man")))
    build(corpus, corpus / "out", "graph", input__shard_bytes=20_000)
    (corpus / "cat").unlink()
    (corpus / "hen").write_text(conllu(clause("fox", "see", "man")))
    outputs = build(corpus, corpus / "out", "graph", input__shard_bytes=20_000)
    assert set(pairs(outputs).cue) == {"dog/N", "fox/N", "see/V", "man/N"}
    assert len(pd.read_parquet((outputs["events"] / "participants").url)) == 6


def test_many_small_files(build, tmp_path):
    (corpus := tmp_path / "corpus").mkdir()
    for number in range(2500):
        (corpus / str(number)).write_text(conllu(clause("dog", "see", "man")))
    assert set(pairs(build(corpus, tmp_path / "out", "graph", input__shard_bytes=1 << 20))["count"]) == {2500}


def test_limit_reads_the_first_sentences(build, toy_corpus, tmp_path):
    assert build(toy_corpus, tmp_path, "events", input__limit=7)["events"].facts["tally"]["sentences read"] == 7
    assert build(toy_corpus, tmp_path, "events")["events"].facts["tally"]["sentences read"] == len(TOY_SENTENCES)


def test_a_model_can_be_copied_alone(toy, toy_folder, tmp_path):
    shutil.copytree(toy_folder / "model", tmp_path / "copy")
    assert degsem.load(tmp_path / "copy").expect("read:root", "obj").equals(toy.expect("read:root", "obj"))


@pytest.mark.parametrize("name", ["thesis.docx", "model/manifest.json"])
def test_out_never_overwrites_a_strangers_folder(build, toy_corpus, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    for out in (tmp_path, tmp_path / name):
        with pytest.raises(DegsemError, match="not a degsem build"):
            build(toy_corpus, out)
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == ["mine"]


def test_too_many_malformed_sentences_fail_the_build(build, tmp_path):
    broken = conllu("dog/NN/9/nsubj runs/VBZ/0/root")
    (corpus := tmp_path / "a.conllu").write_text(conllu(*TOY_SENTENCES) + broken * 2)
    tally = build(corpus, tmp_path / "out", "events")["events"].facts["tally"]
    assert (tally["sentences read"], tally["sentences dropped: malformed"]) == (len(TOY_SENTENCES) + 2, 2)
    corpus.write_text(conllu(*TOY_SENTENCES) + broken * 20)
    with pytest.raises(DegsemError, match=r"(?s)20 of 135 sentences are malformed.*a\.conllu: a head is out of range"):
        build(corpus, tmp_path / "out", "events")


@pytest.mark.parametrize(
    "change", [{"sentences__min_tokens": 50}, {"vocabulary__min_count": 999}, {"vocabulary__min_count": 48}]
)
def test_a_build_in_which_no_event_survives_says_why(build, toy_corpus, tmp_path, change):
    with pytest.raises(DegsemError, match=f"No event survives.*{next(iter(change)).replace('__', '.')}"):
        build(toy_corpus, tmp_path, **change)


def test_a_second_build_in_one_folder_is_refused(build, toy_corpus, tmp_path):
    with locked(locate(tmp_path)), pytest.raises(DegsemError, match="Another build is running"):
        build(toy_corpus, tmp_path)
    assert build(toy_corpus, tmp_path, "events")["events"].facts["tally"]["events"] == len(TOY_SENTENCES)


def test_a_truncated_model_is_refused_and_mended_by_building_again(build, toy_corpus, tmp_path):
    outputs = build(toy_corpus, tmp_path)
    expected = degsem.load(tmp_path).expect("read:root", "obj")
    for place in (outputs["model"] / "pairs/part-00000.npy", outputs["events"].table("participants")[0]):
        with open(place.url, "r+b") as file:  # noqa: PTH123
            file.truncate(200)
    with pytest.raises(DegsemError, match=r"part-00000\.npy is missing or truncated"):
        degsem.load(tmp_path)
    build(toy_corpus, tmp_path)
    assert degsem.load(tmp_path).expect("read:root", "obj").equals(expected)


def test_a_newer_or_broken_manifest_is_refused(toy_folder, tmp_path):
    manifest = json.loads((toy_folder / "model/manifest.json").read_text())
    for text, message in [
        (json.dumps(manifest | {"format_version": 99}), "format version 99.*Upgrade"),
        ('{"format', "damaged"),
        ("[]", "not written by degsem"),
    ]:
        (tmp_path / "manifest.json").write_text(text)
        with pytest.raises(DegsemError, match=message):
            degsem.load(tmp_path)


def test_the_thesis_preset_and_the_examples_load(pytestconfig):
    thesis = load_config("thesis").flat()
    assert [
        thesis[key] for key in ("vocabulary.min_count", "vectors.method", "vectors.dimensions", "vectors.window")
    ] == [101, "sgns", 100, 10]
    assert [
        source.encoding for source in load_config(file=pytestconfig.rootpath / "conf/thesis-corpora.toml").sources
    ] == [None, None, "latin-1"]
    assert load_config(file=pytestconfig.rootpath / "conf/cluster.toml").parser.name == "stanza"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"vocabulary.mincount": 1}, "Did you mean vocabulary.min_count"),
        ({"vocab.min_count": 1}, "Did you mean vocabulary.min_count"),
        ({"alpha": 1}, "Did you mean graph.alpha"),
        ({"graph.alpha.x": 1}, "Unknown setting graph.alpha.x"),
        ({"vocabulary.min_count": "many"}, "vocabulary.min_count = 'many'"),
        ({"events.max_participants": 40}, "less than or equal to 12"),
    ],
)
def test_bad_settings(changes, message):
    with pytest.raises(DegsemError, match=message):
        load_config(changes=changes)


@pytest.mark.parametrize("change", [{}, {"events__max_distance": 1, "sentences__max_tokens": 7}])
def test_the_corpus_is_read_once_and_no_setting_shapes_its_lemmas(build, toy_corpus, toy_folder, tmp_path, change):
    corpus = shutil.copy(toy_corpus, tmp_path)
    build(corpus, tmp_path / "out", "events", **change)
    (tmp_path / toy_corpus.name).unlink()
    lemmas = build([], tmp_path / "out", **change)["lemmas"]
    for table in ("text", "counts", "forms"):
        assert pd.read_parquet((lemmas / table).url).equals(pd.read_parquet(next(toy_folder.glob(f"lemmas/*/{table}"))))


def test_a_build_runs_on_the_callers_session_and_leaves_it_running(spark, toy_corpus, tmp_path):
    spark.sparkContext.setJobGroup("mine", "")
    pipeline.build([toy_corpus], tmp_path, until="events", spark=spark)
    assert len(spark.sparkContext.statusTracker().getJobIdsForGroup("mine")) == 1
    assert spark.range(3).count() == 3
    with pytest.raises(DegsemError, match="either a master or a SparkSession"):
        pipeline.build([toy_corpus], tmp_path, master="local", spark=spark)
