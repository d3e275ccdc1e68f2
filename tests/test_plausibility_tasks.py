"""The benchmarks of who does what to whom, on files of our own."""

import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

import degsem
from degsem import DegsemError
from test_evaluation import sheet


@pytest.fixture
def run(toy, tmp_path):
    def run(task, rows, name="data", delimiter=",", model=toy):
        (tmp_path / name).write_text(sheet(rows, delimiter))
        return model.evaluate(task, tmp_path / name)

    return run


def event(text):
    return "{}:nsubj {}:root {}:obj".format(*text.split())


def test_anomalies(run):
    rows = [
        ("mechanic", "read", "book", "engine"),
        ("student", "drive", "thesis", "car"),
        ("dog", "bite", "man", "man"),
    ]
    result = run("anomalies", [("agent", "verb", "plausible", "related_anomaly"), *rows])
    assert list(result.per_item.score) == [1, 0, 0.5]


@pytest.mark.parametrize(("name", "role"), [("nsubj_annotation.txt", "nsubj"), ("DOBJ.tsv", "obj")])
def test_sp10k_takes_its_role_from_the_files_name(toy, run, name, role):
    rows = [("bite", "dog", 9), ("bite", "man", 5), ("read", "student", 8), ("read", "book", 1.5)]
    scores = [toy.fit(f"{verb}:root", f"{noun}:{role}")["score"] for verb, noun, _ in rows]
    assert run("sp10k", rows, name, "\t").score == pytest.approx(spearmanr(scores, [row[2] for row in rows])[0])
    with pytest.raises(DegsemError, match="put nsubj or dobj in it"):
        run("sp10k", rows)


def test_thematic_fit_reads_propbank_roles_and_says_what_it_left_out(toy, run):
    roles = {"A0": "nsubj", "a1": "obj", "AM-MNR": "obl:with", "AM-LOC": "obl:in", "iobj": "iobj"}
    rows = [
        ("verb", "noun", "role", "score"),
        *(("repair", "wrench", label, n) for n, label in enumerate([*roles, "A2"])),
    ]
    result = run("thematic-fit", rows)
    expected = toy.fit("repair:root", [f"wrench:{role}" for role in roles.values()]).score
    np.testing.assert_allclose(result.per_item.score, expected, atol=1e-5)
    assert result.to_dict()["left_out"].startswith("1 items of role A2")
    with pytest.raises(DegsemError, match=r"line 2: a role is A0.*not 'A9'"):
        run("thematic-fit", [rows[0], ("read", "book", "A9", 1)])


def test_events_adapt_pairs_its_rows_and_leaves_out_the_controls(run):
    items = [("AI", "student read book"), ("AI", "car drive man"), ("AAN", "dog bite man"), ("AAR", "man feed dog")]
    rows = [("ItemNum", "Sentence", "Plausibility", "Voice", "TrialType")]
    for number, (kind, text) in enumerate(items):
        reverse = " ".join(text.split()[::-1])
        rows += [
            (number, event(reverse), "Implausible", "active", kind),
            (number, event(text), "Plausible", "active", kind),
        ]
    result = run("events-adapt", rows).to_dict()
    assert (result["score"], result["groups"]) == (pytest.approx(2 / 3), {"AAN active": 1, "AI active": 0.5})
    with pytest.raises(DegsemError, match="line 2: an item is one Plausible sentence and one Implausible"):
        run("events-adapt", rows[:2])


def test_pep3k_is_the_area_under_the_curve(toy, run):
    labels = {"student read book": 1, "book read student": 0, "dog drive car": 1, "man drive car": 0, "dog bite man": 1}
    rows = [("label", "subject", "verb", "object"), *((label, *text.split()) for text, label in labels.items())]
    expected = roc_auc_score(list(labels.values()), toy.plausibility(map(event, labels)).score)
    assert run("pep3k", rows).score == pytest.approx(expected)


def test_hard_similarity(run):
    close, far = "student read book advisor read paper", "student read book book read student"
    rows = [f"{close} {far}".split(), f"{far} {close}".split(), f"{close} {far}".split()]
    assert list(run("hard-similarity", rows, delimiter=" | ").per_item.score) == [1, 0, 1]


def test_cloze_asks_for_nouns_after_determiners(run, demo_folder):
    model = degsem.load(demo_folder)
    ranked = model.expect("The team won the ___.", top=11).lexeme.str[:-2]
    answers = {"The team won the _____.": ranked[9], "The team won the ___.": ranked[10], "They started to ___.": "cry"}
    result = run("cloze", [("Question", "Answer_1"), *answers.items()], delimiter="\t", model=model).to_dict()
    assert (result["items"], result["groups"]) == (2, {"odd rows": 1, "even rows": 0})
    with pytest.raises(DegsemError, match="Name two columns"):
        run("cloze", [("item", "entropy", "best"), ("They won the ___.", 2.5, "game")])
