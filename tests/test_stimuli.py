"""From an experiment's spreadsheet to a column of scores."""

import io
import os
import pickle
import re
import threading
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

import degsem
from corpora import clause, conllu
from degsem import DegsemError
from degsem.reading.columns import COLUMN_NAMES
from degsem.reading.sheets import read_sheet
from degsem_core.base import progress
from processes import DEGSEM, ROOT, run

EVENT = "student/N:nsubj read/V:root book/N:obj"


@pytest.fixture(scope="module")
def demo(demo_folder):
    return degsem.load(demo_folder)


@pytest.fixture
def file(tmp_path):
    def file(text, name="in.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return file


@pytest.mark.parametrize(
    ("sentence", "target"),
    [
        ("The team won the game.", "game"),
        ("The team won the game", "Game."),
        ("The team won two games.", "game"),
        ("The team won the *game*.", ""),
        ("The team won the **game**.", "game"),
        ("The team won *the big game*.", "NA"),
        ("The team won the big game.", "big game"),
        ("The team won the ___.", "game"),
        ("The team won ___.", "the game"),
        ("The team won the", "game"),
        ("The team won the...", "game"),
        ("team:agent win:verb", "game:patient"),
    ],
)
def test_a_target_takes_its_role_from_the_parse_and_is_not_its_own_context(demo, sentence, target):
    [row] = demo.score({"item": [1], "condition": ["a"], "sentence": [sentence], "target": [target]}).itertuples()
    assert (row.scored, row.event) == ("game/N:obj", "team/N:nsubj win/V:root game/N:obj")
    assert row.score == pytest.approx(demo.fit("team:nsubj win:root", "game:obj")["score"], abs=1e-5)


def test_a_target_may_be_the_subject_or_the_verb(demo):
    found = demo.score({"sentence": ["The game was won by the *team*.", "The team *has won* the game."]})
    expected = demo.fit(["game:obj win:root", "team:nsubj game:obj"], ["team:nsubj", "win:root"])
    np.testing.assert_allclose(found.score, expected.score, atol=1e-5)


@pytest.mark.parametrize(
    ("sentence", "target", "note"),
    [
        ("The team won the game.", "war", "'war' is not in the sentence"),
        ("The team beat the other team.", "team", "2 words may be the target"),
        ("The *team* won the *game*.", None, "2 words may be the target"),
        ("The *team* won the game.", "game", "'team' is marked, but the target is 'game'"),
        ("The team won it.", "it", "'it' is not parsed as a noun"),
        ("The team won the game.", None, "the target is missing"),
        (None, "game", "the sentence is missing"),
    ],
)
def test_a_target_that_cannot_be_told_has_no_score_and_says_why(demo, sentence, target, note):
    found = demo.score(pd.DataFrame({"sentence": [sentence, "The team won the war."], "target": [target, "war"]}))
    assert list(found.score.isna()) == [True, False]
    assert note in found.notes[0]


def test_sentences_alone_get_their_plausibility(demo, file):
    sentences = ["The team, tired, won the game.", "Then, the game won the team.", "Well, well."]
    found = demo.score(file("My items\nSentence\n" + "\n".join(sentences)))
    np.testing.assert_allclose(found.score, demo.plausibility(sentences).score)
    assert (list(found.Sentence), found.notes[2]) == (sentences, "no event was found")


def test_role_cells_as_people_fill_them(toy, file):
    rows = [
        "student,read,book",
        "The student,has read,book.",
        "student,was reading,the book",
        "A student,didn't read,a new book of songs",
    ]
    found = toy.score(
        file("\n".join(["subject,verb,object", *rows, "NA,read,book", "student,read,N/A", "book,was read by,student"]))
    )
    assert list(found.event[:4]) == [EVENT] * 4
    expected = [
        *[toy.fit("student:nsubj read:root", "book:obj")["score"]] * 4,
        toy.fit("read:root", "book:obj")["score"],
    ]
    np.testing.assert_allclose(found.score, [*expected, np.nan, np.nan], atol=1e-6)
    assert found.notes[1] == "'The student' is read as student/N:nsubj; 'has read' is read as read/V:root"
    assert "looks passive" in found.notes[6]

    [row] = toy.score({"agent": ["She"], "verb": ["repairs"], "instrument": ["with a wrench"]}).itertuples()
    assert row.event == "PRONOUN/N:nsubj repair/V:root wrench/N:obl:with"


def test_a_row_names_the_words_that_were_left_out_replaced_or_only_in_the_vectors(toy):
    found = toy.score(
        {
            "context": ["zzz:nsubj read:root", "read:root", "read:root"],
            "candidate": ["book:obj", "student-book:obj", "pupil:obj"],
        }
    )
    assert list(found.notes) == [
        "zzz/N is unknown and left out",
        "student-book/N is read as book/N",
        "pupil/N is known only from its vector",
    ]
    assert found.event[0] == "read/V:root book/N:obj"


def test_role_names_work_everywhere_and_a_wrong_one_is_named(cli, toy, toy_folder):
    assert toy.fit("student:Subject read:verb", "book:patient") == toy.fit("student:nsubj read:root", "book:obj")
    ask = ["expect", toy_folder, "repair:root", "--json", "--role"]
    assert cli(*ask, "instrument").json == cli(*ask, "obl").json
    done = cli(*ask, "obl:wiht")
    assert "Unknown preposition in obl:wiht" in done.err and "Did you mean obl:with?" in done.err
    assert (
        toy.score({"context": ["repair:root"], "candidate": ["wrench:obl:wiht"]}).notes[0]
        == "wrench:obl:wiht is read as wrench/N:obl"
    )
    with pytest.raises(DegsemError, match=r"Unknown role 'subjcet'.*Did you mean subject"):
        toy.plausibility("student:subjcet")


def test_a_lexeme_with_its_class_is_taken_as_written(build, tmp_path):
    seen = [clause("man", "see", "wood").replace("sees=", "saw=")] * 50
    (tmp_path / "a.conllu").write_text(conllu(*seen, clause("man", "saw", "wood")))
    build(tmp_path / "a.conllu", tmp_path / "out")
    read = degsem.load(tmp_path / "out").reader.token
    assert [read(token).lexeme for token in ("saw:root", "saw/V:root")] == ["see/V", "saw/V"]


@pytest.mark.parametrize(
    ("extra", "unread"),
    [
        ({"subject": [1, 2]}, "'subject', which holds numbers or ids"),
        ({"Subject": ["P01", "P02"]}, "'Subject', which holds numbers or ids"),
        ({"time": ["412", "388 ms"]}, "'time', which holds numbers or ids"),
        ({"location": ["left", "Right"]}, "'location', which holds positions"),
        ({"left": ["dog", "man"], "right": ["car", "pen"]}, "'left'; 'right'"),
        ({"a": ["dog", "man"], "b": ["car", "pen"]}, "'a'; 'b'"),
        (
            {"sentence": ["The student read a book."] * 2, "filler": ["yes", "no"]},
            "'filler', which holds yes or no; 'sentence'",
        ),
    ],
)
def test_an_experiments_own_columns_are_not_scored(toy, caplog, extra, unread):
    found = toy.score(pd.DataFrame({"agent": "student", "verb": "read", "patient": "book", **extra}))
    assert list(found.event) == [EVENT] * 2
    said = "Read 'agent' as nsubj, 'verb' as root, 'patient' as obj. The score is the fit of 'patient'. Not read: "
    assert f"{said}{unread}." in caplog.text


def test_a_candidate_wins_over_a_filler(toy):
    found = toy.score({"filler": ["dog:obj"], "context": ["student:nsubj read:root"], "candidate": ["book:obj"]})
    assert found.event[0] == EVENT


@pytest.mark.parametrize(
    ("text", "message", "choices"),
    [
        (
            "agent,verb,good_patient,bad_patient\nstudent,read,book,dog",
            "--column patient=good_patient",
            ["patient=good_patient"],
        ),
        ("subject,agent,verb,patient\nanna,student,read,book", "'subject' and 'agent' would both", ["agent=agent"]),
        ("agent,verb,target\nstudent,read,book", "'target' has no role", ["patient=target"]),
        (
            "agent,verb,patient,context,candidate\nstudent,read,book,bite:root,man:obj",
            "more than one way",
            ["verb=verb"],
        ),
        ("agent,verb,patient,theme\nstudent,read,book,7", "'theme' holds numbers", ["theme=patient"]),
        ("who,does,what\nstudent,read,book", "Name yours with --column", ["agent=who", "verb=DOES", "obj=what"]),
        (
            "agent,verb,patient,time\n"
            + "\n".join(f"{who},read,book,morning" for who in ("student", "dog", "man", "advisor", "mechanic")),
            "may be a condition",
            ["time="],
        ),
    ],
)
def test_a_clash_is_refused_until_a_column_is_named(cli, toy_folder, file, text, message, choices):
    assert message in cli("score", toy_folder, file(text)).failure
    assert (
        cli("score", toy_folder, file(text), "--json", *(f"--column={each}" for each in choices)).json[0]["event"]
        == EVENT
    )


def test_as_many_rows_come_out_as_went_in(cli, toy_folder, file):
    rows = cli("score", toy_folder, file("item,verb,object\n# 1,read,book\n# 2,bite,\n3,NA,NA\n"), "--json").json
    assert [(row["item"], row["score"] is None) for row in rows] == [("# 1", False), ("# 2", True), ("3", True)]


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("left\tright\ndog\tcat\n", 2),
        ("dog\tcat\nteam:nsubj\twar:obj\n", 2),
        ("# 1 team\twar\ndog\tcat\n", 2),
        ("left\tright\nteam:nsubj\twar:obj\n", 1),
        ("Word 1\tWord 2\ndog\tcat\n", 1),
    ],
)
def test_a_first_pair_is_a_header_only_if_it_names_the_columns(cli, demo_folder, file, text, pairs):
    assert len(cli("similarity", demo_folder, "--pairs", file(text), "--json").json) == pairs


@given(
    st.lists(st.tuples(*[st.text("ab #,;\"'+=", min_size=1).map(str.strip).filter(bool)] * 2), min_size=1),
    st.sampled_from(",;\t"),
)
def test_any_table_is_read_back_whole(tmp_path_factory, rows, delimiter):
    table, path = pd.DataFrame(rows, columns=["item", "sentence"]), tmp_path_factory.getbasetemp() / "any.csv"
    table.to_csv(path, sep=delimiter, index=False)
    assert read_sheet(path, COLUMN_NAMES, needs_header=True).by_name() == table.to_dict("list")


def test_labels_come_back_unchanged_and_formulas_stay_text(cli, toy_folder, file, tmp_path):
    labels = ["+animate", "-animate +human", "=1+1", "+SUM(A1)", "007", "12.5"]
    path = file("label,verb,object\n" + "".join(f"{label},read,book\n" for label in labels))
    assert [row["label"] for row in cli("score", toy_folder, path, "--json").json] == labels
    as_text = [*labels[:2], "'=1+1", "'+SUM(A1)", *labels[4:]]
    assert list(pd.read_csv(io.StringIO(cli("score", toy_folder, path).out), sep="\t").label) == as_text
    cli("score", toy_folder, path, "--out", tmp_path / "out.csv")
    assert list(pd.read_csv(tmp_path / "out.csv").label) == as_text

    cli("score", toy_folder, path, "--out", tmp_path / "out.xlsx")
    cells = [row[0] for row in openpyxl.load_workbook(tmp_path / "out.xlsx").active.iter_rows(min_row=2)]
    assert [(cell.value, cell.data_type) for cell in cells] == [*((label, "s") for label in labels[:-1]), (12.5, "n")]


def test_a_workbook_is_read_like_text(cli, toy, toy_folder, tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["Experiment 1"],
        [],
        [None, "subject", "agent", "verb", "patient"],
        [None, 4, "student", "read", "book"],
    ):
        book.active.append(row)
    book.save(tmp_path / "in.xlsx")
    assert list(toy.score(tmp_path / "in.xlsx").event) == [EVENT]
    (tmp_path / "text.xlsx").write_text("verb,object")
    assert "not an Excel workbook" in cli("score", toy_folder, tmp_path / "text.xlsx").failure
    assert "not written" in cli("score", toy_folder, tmp_path / "in.xlsx", "--out", tmp_path / "out.xls").failure


def test_a_frame_keeps_its_index_and_a_missing_value_has_no_score(toy):
    frame = pd.DataFrame(
        {"verb": ["read", "bite", None], "object": pd.Categorical(["book", "man", "car"])}, index=[9, 2, 2]
    )
    expected = [*toy.fit(["read:root", "bite:root"], ["book:obj", "man:obj"]).score, np.nan]
    contexts, candidates = frame.verb + ":root", frame.object.astype(str) + ":obj"
    for found in (toy.score(frame), toy.fit(contexts, candidates)):
        assert list(found.index) == [9, 2, 2]
        np.testing.assert_allclose(found.score, expected)
    assert toy.score(frame)[list(frame)].equals(frame)
    for found in (toy.similarity(contexts, "read:root"), toy.plausibility(contexts.astype("string") + " book:obj")):
        assert found.score.isna().to_dict() == {9: False, 2: True}
    assert toy.fit("read:root", None)["score"] is None
    with pytest.raises(DegsemError, match="different indexes"):
        toy.fit(contexts, candidates.sort_index())


def test_no_command_overwrites_its_input_and_a_folder_is_no_file(cli, toy_folder, file, tmp_path):
    path = file("verb,object\nread,book\n")
    (link := tmp_path / "link").symlink_to(path)
    for command in (
        ["score", toy_folder, path],
        ["trace", toy_folder, "--file", path],
        ["report", toy_folder, f"dtfit={path}"],
    ):
        assert "this command's input" in cli(*command, "--out", link).failure
        assert "is a folder" in cli(*command, "--out", tmp_path).failure
    assert (sorted(tmp_path.iterdir()), path.read_text()) == ([path, link], "verb,object\nread,book\n")


def test_out_may_be_a_pipe(cli, toy_folder, file, tmp_path):
    path, received = file("verb,object\nread,book\n"), []
    os.mkfifo(pipe := tmp_path / "pipe")
    (reader := threading.Thread(target=lambda: received.append(pipe.read_text()), daemon=True)).start()
    cli("score", toy_folder, path, "--out", pipe)
    reader.join(5)
    expected = cli("score", toy_folder, path, "--out", "-").out
    assert (received, pipe.is_fifo()) == ([expected], True)
    assert run(*DEGSEM, "score", toy_folder, path, "--out", "/dev/stdout").stdout == expected


def test_only_a_long_run_shows_progress(toy, monkeypatch, capsys):
    toy.similarity(["read:root"] * 9000, "book:obj")
    assert not capsys.readouterr().err
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    toy.similarity(["read:root"] * 9000, "book:obj")
    assert capsys.readouterr().err.startswith("scoring: ")


def test_a_model_can_be_sent_to_a_process_pool(toy):
    assert len(pickle.dumps(toy)) < 1000
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert list(pool.map(toy.fit, ["read:root"], ["book:obj"])) == [toy.fit("read:root", "book:obj")]


def test_text_is_parsed_with_whichever_model_is_installed(demo_folder, caplog):
    model = degsem.load(demo_folder)
    model.store.settings["parser"]["model"] = "en_core_web_absent"
    assert str(model.reader.read(["The team won the game"])[0]) == "team/N:nsubj win/V:root game/N:obj"
    assert "spacy en_core_web_absent, is not installed. Text is parsed with spacy en_core_web_md" in caplog.text


RATED = [
    ("student", "read", "book", 7, 2),
    ("dog", "read", "car", 1, 9),
    ("dog", "bite", "man", 6, 4),
    ("man", "bite", "pen", 3, 3),
    ("advisor", "check", "thesis", 5, 8),
]


def test_a_rated_table_of_any_shape_is_evaluated_against_a_composer_a_model_or_a_column(cli, toy, toy_folder, file):
    lines = [f"{number},{','.join(map(str, row))}" for number, row in enumerate(RATED)]
    path = file("\n".join(["subject,agent,verb,patient,rating,gpt2", *lines, "9,dog,feed,man,NA,1"]))
    items, ratings = (
        ([f"{a}:nsubj {v}:root" for a, v, *_ in RATED], [f"{row[2]}:obj" for row in RATED]),
        [row[3] for row in RATED],
    )
    ours, thesis = (spearmanr(toy.fit(*items, composer).score, ratings)[0] for composer in ("events", "thesis"))
    for against, theirs in (
        ("thesis", thesis),
        (toy_folder, ours),
        ("GPT2", -spearmanr([row[4] for row in RATED], ratings)[0]),
    ):
        found = cli("evaluate", toy_folder, path, "--against", against, "--json").json
        assert (found["score"], found["against"]["score"], found["against"]["difference"]) == pytest.approx(
            (ours, theirs, ours - theirs)
        )
        assert (found["against"]["reversed"], found["left_out"]) == (against == "GPT2", "1 rows that have no rating")
    assert found["per_item"][0]["event"] == EVENT
    assert "column GPT2, with its sign reversed: 0.700" in cli("evaluate", toy_folder, path, "--against", "GPT2").out
    assert "Did you mean gpt2?" in cli("evaluate", toy_folder, path, "--against", "gpt3").failure

    sentences = [f"{context} {candidate}" for context, candidate in zip(*items, strict=True)]
    path = file(pd.DataFrame({"sentence": sentences, "score": 0.5, "mean": ratings, "thesis": 1}).to_csv(index=False))
    assert "score and mean could each be the rating" in cli("evaluate", toy_folder, path).failure
    assert toy.evaluate(path, columns={"rating": "mean"}).score == pytest.approx(
        spearmanr(toy.plausibility(sentences).score, ratings)[0]
    )
    with pytest.raises(DegsemError, match="Write composer:thesis or column:thesis"):
        toy.evaluate(path, columns={"rating": "mean"}, against="thesis")


def test_the_manuals_experiment(cli, tmp_path, monkeypatch):
    page = (ROOT / "docs/stimuli.md").read_text()
    table, command, program = (
        re.search(f"```{kind}\n(.*?)```", page, re.DOTALL)[1] for kind in ("csv", "sh", "python")
    )
    monkeypatch.chdir(tmp_path)
    (tmp_path / "stimuli.csv").write_text(table)
    assert not cli(*command.split()[1:]).failure
    by_command = pd.read_csv("scored.csv").score
    exec(program)
    np.testing.assert_allclose(pd.read_csv("scored.csv").fit, by_command)
    assert by_command[0] + by_command[3] > by_command[1] + by_command[2]
