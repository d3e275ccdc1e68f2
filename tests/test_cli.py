import csv
import importlib.metadata
import json
import sys

import pytest
from typer.main import get_command

from corpora import TABLE_5_1, clause, conllu
from degsem.cli import app
from processes import DEGSEM, ROOT, environment, run, succeed

SENTENCE = "student:nsubj read:root book:obj"


def test_events_counts_every_sentence_and_gives_token_ids(cli, tmp_path):
    (tmp_path / "a.conllu").write_text(conllu("Hello/UH/0/root", TABLE_5_1))
    participants = [("student/N", "nsubj", 2), ("read/V", "root", 4), ("book/N", "obj", 6), ("library/N", "obl:in", 12)]
    assert cli("events", tmp_path / "a.conllu", "--json").json == [
        {
            "sentence": 1,
            "participants": [
                dict(zip(("lexeme", "role", "token"), each, strict=True), rule="parse") for each in participants
            ],
        }
    ]
    assert cli("events", tmp_path / "a.conllu", "--json", "--set", "sentences.min_tokens=20").json == []
    (tmp_path / "a.conllu").write_text(conllu("book/NN/3/nsubjpass was/VBD/3/auxpass read/VBN/0/root"))
    shown = cli("events", tmp_path / "a.conllu", "--set", "sentences.min_tokens=1").out
    assert shown == "0\tbook/N:obj read/V:root\tbook/N by passive_subject\n"


def test_build_prints_a_summary_and_info_repeats_it(cli, spark_context, toy_corpus, tmp_path):
    done = cli(
        "build",
        toy_corpus,
        "--out",
        tmp_path,
        "--preset",
        "thesis",
        "--set",
        "vocabulary.min_count=4",
        "--until",
        "graph",
    )
    assert "sentences read: 115\n" in done.out
    assert "participants dropped: rare: 3\n" in done.out
    assert "participants dropped: rare: 3\n" in cli("info", tmp_path).out
    assert "holds no finished model" in cli("neighbors", tmp_path, "book").failure
    assert cli("build", "--out", tmp_path, "--json").json["vectors"]["dimensions"] == 100, (
        "with no corpus, the build goes on as it began"
    )
    assert cli("info", tmp_path, "--json").json["settings"]["vocabulary"] == {"min_count": 4}


def test_the_commands_give_what_python_gives(cli, toy, toy_folder):
    def records(frame):
        return frame.to_dict("records")

    assert cli("neighbors", toy_folder, "book/N", "--role", "obj", "--target", "root", "--json").json == records(
        toy.neighbors("book/N", "obj", "root")
    )
    assert cli("similarity", toy_folder, SENTENCE, "dog:nsubj", "--json").json == toy.similarity(SENTENCE, "dog:nsubj")
    assert cli("expect", toy_folder, "read:root", "--role", "obj", "--json").json == records(
        toy.expect("read:root", "obj")
    )
    options = ["--composer", "thesis", "--set", "list_size=1", "--json"]
    assert cli("fit", toy_folder, "read:root", "book:obj", *options).json == toy.fit(
        "read:root", "book:obj", "thesis", list_size=1
    )
    assert "from student/N: " in cli("explain", toy_folder, SENTENCE, "--composer", "thesis").out
    assert len(cli("trace", toy_folder, SENTENCE).out.splitlines()) == 4


@pytest.mark.parametrize("header", ["", "context\tcandidate\n", "\ufeffMy items\r\n\r\nleft\tright\r\n"])
@pytest.mark.parametrize("command", ["similarity", "fit"])
def test_pairs_give_one_object_a_row_even_with_unknown_words(cli, toy, toy_folder, tmp_path, command, header):
    (tmp_path / "pairs").write_bytes(
        f"{header}{SENTENCE}\tlibrary:obl\nzzz:root\tbook:obj\n\nread:root zzz:nsubj\tbook:obj\n".encode()
    )
    done = cli(command, toy_folder, "--pairs", tmp_path / "pairs", "--json")
    first, last = (
        getattr(toy, command)(*pair)["score"] for pair in ((SENTENCE, "library:obl"), ("read:root", "book:obj"))
    )
    assert [row["score"] for row in done.json] == pytest.approx([first, None, last])
    assert "Unknown word zzz/V" in done.err


def test_scored_stimuli_stay_text_in_a_spreadsheet(cli, toy_folder, tmp_path):
    (tmp_path / "in.csv").write_text("note;verb;object;rt\n=1+1;read;book;-0,5\n007;bite;zzz;\n")
    assert not cli("score", toy_folder, tmp_path / "in.csv", "--out", tmp_path / "out.csv").failure
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert [(row["note"], row["rt"], bool(row["score"])) for row in rows] == [
        ("'=1+1", "-0,5", True),
        ("007", "", False),
    ]
    assert "this command's input" in cli("score", toy_folder, tmp_path / "in.csv", "--out", tmp_path / "in.csv").failure


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["neighbors", "DIR", "bok/N"], "Did you mean book/N"),
        (["neighbors", "DIR", "read/N"], "Did you mean read/V"),
        (["neighbors", "DIR", "book/N", "--role", "objet"], "Did you mean obj"),
        (["neighbors", "/no/such/folder", "book/N"], "does not exist"),
        (["similarity", "DIR", SENTENCE], "two arguments"),
        (["similarity", "DIR", "--pairs", "/no/such/file"], "No such file"),
        (["fit", "DIR", SENTENCE, "book"], "WORD:ROLE"),
        (["fit", "DIR", SENTENCE, "book:obj", "--set", "composer=thesis"], "Unknown setting composer"),
        (["fit", "DIR", "a:nsubj " * 501, "book:obj"], "past the limit"),
        (["evaluate", "DIR", "relpon", "x"], "Did you mean relpron"),
        (["evaluate", "DIR", "relpron", "relpron-dv"], "Did you mean relpron-dev"),
        (["events", "/no/such/file"], "No file was found"),
        (["build", "x", "--out", "DIR", "--preset", "tesis"], "Did you mean thesis"),
        (["build", "x", "--out", "DIR", "--set", "oops"], "KEY=VALUE"),
    ],
)
def test_bad_input_gets_a_message(cli, toy_folder, arguments, message):
    done = cli(*(toy_folder if argument == "DIR" else argument for argument in arguments))
    assert message in done.failure
    assert not done.out


@pytest.mark.parametrize("command", get_command(app).commands)
def test_help(cli, command):
    assert f"{command} [OPTIONS]" in cli(command, "--help").out


def test_the_version_is_one_everywhere(cli, toy_folder, tmp_path):
    installed = importlib.metadata.version("degsem")
    (tmp_path / "words").write_text("book\tthesis\t5\nbook\tstudent\t2\nthesis\tstudent\t3\n")
    assert cli("--version").out == f"degsem {installed}\n"
    assert cli("evaluate", toy_folder, "wordsim", tmp_path / "words", "--json").json["degsem_version"] == installed
    assert f"\nversion: {installed}\n" in (ROOT / "CITATION.cff").read_text()


def test_scoring_imports_no_spark_parser_or_pandas(toy_folder):
    done = run(sys.executable, "-X", "importtime", *DEGSEM[1:], "similarity", toy_folder, SENTENCE, SENTENCE)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"pyspark", "spacy", "torch", "gensim", "pandas", "scipy"}


def test_a_missing_java_gets_one_line(toy_corpus, tmp_path):
    done = run(*DEGSEM, "build", toy_corpus, "--out", tmp_path, env=environment(PATH="", JAVA_HOME=""))
    assert done.returncode
    assert done.stderr.startswith("error: Java was not found")


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_outside_the_checkout(toy_corpus, toy_folder, tmp_path, source):
    succeed(sys.executable, "-m", "venv", tmp_path / "venv")
    pip, command = tmp_path / "venv/bin/pip", tmp_path / "venv/bin/degsem"
    url = f"git+file://localhost{ROOT}"
    if source == "wheel":
        succeed(pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
        url = next(tmp_path.glob("*.whl")).as_uri()
    env = {name: value for name, value in environment().items() if not name.startswith(("PYSPARK", "SPARK_HOME"))}
    building = [command, "build", toy_corpus, "--out", "out", "--preset", "thesis", "--set", "vocabulary.min_count=1"]

    succeed(pip, "install", f"degsem @ {url}")
    assert "police/N" in succeed(
        command, "expect", "en-small", "arrest:root thief:obj", "--role", "nsubj", cwd=tmp_path
    )
    assert list(tmp_path.glob("venv/lib/*/site-packages/degsem-*.dist-info/extra_metadata/en-small.md"))
    succeed(command, "explain", toy_folder, SENTENCE, "--html", "page.html", cwd=tmp_path)
    assert 'pip install ".[build]"' in run(*building, cwd=tmp_path, env=env).stderr
    succeed(pip, "install", f"degsem[build] @ {url}")
    succeed(*building, cwd=tmp_path, env=env)
    assert json.loads(succeed(command, "neighbors", "out", "book/N", "--json", cwd=tmp_path))[0]["lexeme"] == "read/V"


def test_an_added_corpus_does_not_inherit_the_last_ones_encoding(cli, spark_context, tmp_path):
    (tmp_path / "old").write_bytes(conllu(clause("bär", "see", "man")).encode("latin-1"))
    (tmp_path / "new").write_bytes(conllu(clause("bär", "see", "man")).encode())
    options = ["--out", tmp_path / "out", "--until", "graph", "--json"]
    assert not cli(
        "build", tmp_path / "old", "--encoding", "latin-1", "--set", "vocabulary.min_count=1", *options
    ).failure
    assert cli("build", tmp_path / "new", "--add", *options).json["graph"]["lexemes"] == 3


def test_the_thesis_preset_trains_nothing_beside_imported_vectors(cli, toy_corpus, toy_folder, tmp_path):
    options = [
        "--preset",
        "thesis",
        "--set",
        "vocabulary.min_count=1",
        "--vectors",
        toy_folder.with_name("vectors.txt"),
    ]
    assert "vectors" not in cli("build", toy_corpus, "--out", tmp_path, *options, "--json").json
    assert (
        cli("expect", tmp_path, "advisor:nsubj check:root", "--role", "obj", "--json").json[0]["lexeme"] == "thesis/N"
    )


def test_a_title_above_pairs_that_have_no_header_is_not_taken_for_one(cli, toy_folder, tmp_path):
    (tmp_path / "pairs").write_text(f"My items\t\n{SENTENCE}\tbook:obj\n")
    assert "line 1: this is a title or half a pair" in cli("fit", toy_folder, "--pairs", tmp_path / "pairs").failure


@pytest.mark.parametrize("command", ["plausibility", "trace"])
def test_an_empty_file_of_sentences_is_named(cli, toy_folder, tmp_path, command):
    (tmp_path / "lines").write_text("\n \n")
    assert "has no sentences" in cli(command, toy_folder, "--file", tmp_path / "lines").failure
