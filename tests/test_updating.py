"""Nothing in a build is doubled, cut or destroyed unless the user asks for that."""

import json
import os
import signal

import pytest

from corpora import clause, conllu
from degsem import DegsemError
from degsem_core.base.errors import SparkFailed
from degsem_core.commands.shell import resumable
from degsem_core.engine.cluster import Cluster
from processes import DEGSEM, started, wait_for


@pytest.fixture
def corpus(tmp_path):
    def corpus(name, sentences):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_text(conllu(*[clause(path.name, "see", "man")] * sentences))
        return path

    return corpus


@pytest.fixture
def run(cli, spark_context, tmp_path):
    return lambda *arguments: cli("build", *arguments, "--out", tmp_path / "out", "--until", "events")


@pytest.fixture
def read(run):
    """The sentences that the build has after a command."""
    return lambda *arguments: run(*arguments, "--json").json["events"]["tally"]["sentences read"]


def test_forgetting_add_loses_nothing(run, read, corpus, tmp_path):
    assert read(corpus("dog", 5), "--set", "graph.alpha=1") == 5
    cat = corpus("cat", 2)
    assert "give --add. To drop it, give --replace" in run(cat).failure
    assert json.loads((tmp_path / "out/degsem-build.json").read_text())["settings"]["graph"]["alpha"] == 1
    assert (read(), read(cat, "--add"), read(cat, "--replace")) == (5, 7, 2)


def test_a_file_under_another_name_is_not_read_twice(run, read, corpus, tmp_path):
    dog = corpus("dog", 5)
    assert read(dog) == 5
    done = run(renamed := dog.rename(tmp_path / "hound"), "--add")
    assert ("events: up to date" in done.err, "sentences read: 5" in done.out) == (True, True)
    (tmp_path / "links").mkdir()
    (tmp_path / "links/soft").symlink_to(renamed)
    os.link(renamed, tmp_path / "links/hard")
    corpus("links/cat", 2)
    done = run(tmp_path / "links", "--add")
    assert "files skipped as another name for one that is read: 2" in done.out
    assert read() == 7


def test_links_to_folders_neither_double_nor_loop(read, corpus, tmp_path):
    inner = corpus("corpus/dog", 5).parent.rename(tmp_path / "inner")
    (outer := tmp_path / "corpus").mkdir()
    inner = inner.rename(outer / "inner")
    (outer / "again").symlink_to(inner)
    (inner / "up").symlink_to(outer)
    assert read(outer) == 5


def test_a_limit_belongs_to_the_corpus_that_it_was_given_with(run, read, corpus):
    dog, cat, hen = corpus("dog", 40), corpus("cat", 20), corpus("hen", 10)
    assert (read(dog), read(cat, "--add", "--limit", 3), read(hen, "--add"), read()) == (40, 43, 53, 53)
    assert f"limit: only the first 3 sentences or paragraphs of {cat}" in run().out
    assert "which --limit would cut" in run("--limit", 3).failure
    assert read(cat, "--add") == 70
    assert "limit:" not in run().out


def test_with_no_corpus_named_changed_files_are_read_and_lost_ones_kept(run, read, corpus):
    folder = corpus("corpus/dog", 5).parent
    hen = corpus("hen", 1)
    assert read(folder, hen, "--set", "input.shard_bytes=1000") == 6
    corpus("corpus/dog", 6), corpus("corpus/cat", 2), hen.unlink()
    done = run()
    assert ("sentences read: 9" in done.out, f"{hen} are gone" in done.err) == (True, True)


def test_a_workers_bug_says_how_to_see_its_traceback(spark_context, capsys):
    def faulty_task(number):
        return 1 // number

    for debug, shown in ((False, "give --debug"), (True, "ZeroDivisionError")):
        with pytest.raises(SparkFailed if debug else DegsemError, match=shown), resumable(debug):
            Cluster().map("", 1, faulty_task, [0])
        assert ("in faulty_task" in capsys.readouterr().err) == debug


def test_ctrl_c_says_how_to_resume(demo_folder, tmp_path):
    (tmp_path / "text").write_text("The old teacher read the long letter in the garden.\n" * 20_000)
    command = [*DEGSEM, "build", tmp_path / "text", "--out", tmp_path / "out", "--set", "parser.shard_characters=5000"]
    with (tmp_path / "log").open("w") as log, started(*command, output=log) as process:
        wait_for(lambda: list(tmp_path.glob("out/parsed/*/conllu/*.conllu")))
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(60) == 130
    said = (tmp_path / "log").read_text()
    assert "run the same command again to resume" in said
    assert "Traceback" not in said and "Exception" not in said
