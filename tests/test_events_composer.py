import math
from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
import pytest

import degsem
from corpora import conllu
from degsem import DegsemError
from oracle import PAIRS

OFF = dict.fromkeys(
    ["verb", "noun", "any_role", "same_role", "joint", "lone_verb", "competition", "narrow", "broad"], 0
)


def test_association_is_log_observed_over_expected(toy):
    mass = Counter(
        {
            (cue[0][0], target[0]): math.log1p(row[0])
            for (cue, target), row in PAIRS.items()
            if (cue[0][1], target[1]) == ("root", "obj")
        }
    )
    of_verb, of_noun = (sum(value for key, value in mass.items() if word in key) for word in ("check/V", "thesis/N"))
    expected = math.log((mass["check/V", "thesis/N"] + 0.1) / (of_verb * of_noun / mass.total() + 0.1))
    found = toy.fit("dog:nsubj check:root", "thesis:obj", **OFF | {"verb": 1, "floor": 0.1})
    assert found["association"] - found["lm"] == pytest.approx(expected, abs=1e-5)
    assert found["score"] == pytest.approx(found["lm"] + found["ac"])


def test_the_subject_and_the_verb_cue_together(toy):
    assert toy.expect("advisor:nsubj check:root", "obj").lexeme[0] == "thesis/N"
    assert toy.expect("mechanic:nsubj check:root", "obj").lexeme[0] == "engine/N"
    candidates = ["thesis:obj", "car:obj", "engine:obj"]
    joint = toy.fit("advisor:nsubj check:root", candidates, **OFF | {"joint": 1}).eval("association - lm")
    assert joint[0] > 0 > max(joint[1:])
    # The two never met, so there is no joint evidence, and the pairs decide.
    assert list(toy.fit("dog:nsubj check:root", candidates, **OFF | {"joint": 1}).eval("association - lm")) == [0, 0, 0]


def test_any_role_of_a_lone_verb(toy):
    assert toy.expect("repair:root", "obl").lexeme[0] == toy.expect("repair:root", "obl:with").lexeme[0] == "wrench/N"
    assert toy.expect("engine:obj", "root").lexeme[0] == "check/V"
    agent, patient = toy.fit("bite:root", ["dog:nsubj", "dog:obj"]).score
    assert agent > patient


def test_a_word_without_events_borrows_those_of_its_neighbours(toy):
    good, bad = toy.fit("pupil:nsubj", ["book:obj", "engine:obj"]).ac
    assert good > bad


def test_roles_matter_and_order_does_not(toy):
    sentence = "dog:nsubj bite:root man:obj"
    same, reordered, swapped = toy.similarity(
        sentence, [sentence, "man:obj bite:root dog:nsubj", "man:nsubj bite:root dog:obj"]
    ).score
    assert reordered == pytest.approx(same)
    assert swapped < 0.9 * same


def test_roles_that_are_likely_next(toy):
    roles = toy.expect("mechanic:nsubj repair:root car:obj")
    assert roles.role[0] == "obl:with"
    assert not {"nsubj", "root", "obj"} & set(roles.role)
    assert roles.probability.sum() == pytest.approx(1)


def test_fillers_fall_into_senses(demo_folder):
    senses = degsem.load(demo_folder).expect("play:root", "obj", top=30, clusters=4).set_index("lexeme").cluster
    assert set(senses) == {1, 2, 3, 4}
    assert senses["game/N"] != senses["role/N"]


def test_inflected_and_capitalised_words_find_their_lexemes(toy, caplog):
    [sentence] = toy.reader.read(["Students:NSUBJ checked:root Libraries/n:obl:in drives:root NAME:obj"])
    assert str(sentence) == "student/N:nsubj check/V:root library/N:obl:in drive/V:root NAME/N:obj"
    assert str(toy.reader.read(["office_lamps:obj zzz_lamp:obj"])[0]) == "lamp/N:obj zzz_lamp/N:obj"
    assert "office_lamps/N. It is read as lamp/N" in caplog.text
    toy.similarity("studnet:nsubj read:obj", "dog:nsubj")
    assert (
        "Unknown word studnet/N: the corpus does not have it, in any inflection, unless as a name. Did you mean student/N"
        in caplog.text
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [("dog:nsubj bite:rot", "Did you mean root"), ("dog:nsubj bites", "'bites' is not a word with a role")],
)
def test_a_token_without_a_role_is_an_error(toy, text, message):
    with pytest.raises(DegsemError, match=message):
        toy.similarity(text, "dog:nsubj")


def test_raw_sentences_go_through_the_same_rules(demo_folder):
    model = degsem.load(demo_folder)
    active = "The army destroyed the city."
    scores = model.similarity(
        active,
        [
            active,
            "The city was destroyed by the army.",
            "army:nsubj destroy:root city:obj",
            "The city destroyed the army.",
        ],
    ).score
    assert list(scores[:3]) == pytest.approx([scores[0]] * 3)
    assert scores[3] < scores[0] - 0.2
    [sentence] = model.reader.read(["The children who wrote the book won a prize."])
    assert [[word.lexeme for word in event] for event in sentence.events] == [
        ["child/N", "write/V", "book/N"],
        ["child/N", "win/V", "prize/N"],
    ]
    assert model.reader.read(["Children:nsubj wrote:root"])[0].words == sentence.events[0][:2]
    assert model.fit("The team won", "championship:obj")["score"] > model.fit("The team won", "acid:obj")["score"]


def test_a_trace_has_a_row_for_each_token_and_hears_only_what_came_before(demo_folder):
    model = degsem.load(demo_folder)
    table = model.trace(["The team won the game.", "team:nsubj win:root game:obj"])
    assert list(table.word) == ["The", "team", "won", "the", "game", ".", "team", "win", "game"]
    assert list(table.score.notna()) == [False, False, True, False, True, False, False, True, True]
    assert table.score[4] == pytest.approx(table.score[8]) == model.fit("team:nsubj win:root", "game:obj")["score"]


def test_stimuli_come_back_with_scores(toy):
    stimuli = pd.DataFrame(
        {
            "id": [7, 8, 9],
            "Agent": ["advisor", None, "dog"],
            "verb": "check",
            "patient": ["thesis", "engine", None],
            "score": 1,
            "time": "412",
        }
    )
    found = toy.score(stimuli)
    assert found[list(stimuli)].equals(stimuli)
    expected = [*toy.fit(["advisor:nsubj check:root", "check:root"], ["thesis:obj", "engine:obj"]).score, np.nan]
    np.testing.assert_allclose(found.degsem_score, expected)
    assert toy.score(stimuli, target="agent").degsem_score[0] == pytest.approx(
        toy.fit("check:root thesis:obj", "advisor:nsubj")["score"]
    )


@pytest.mark.parametrize("learned", [False, True])
def test_noun_phrases_compose(build, tmp_path, learned):
    phrases = [("red", "apple")] * 5 + [("ripe", "apple")] * 3 + [("fast", "car")] * 5 + [("red", "car")]
    (tmp_path / "a.conllu").write_text(conllu(*(f"{a}/JJ/2/amod {n}/NN/0/root" for a, n in phrases)))
    build(
        tmp_path / "a.conllu",
        tmp_path / "out",
        events__noun_heads=True,
        sentences__min_tokens=1,
        learned__enabled=learned,
    )
    model = degsem.load(tmp_path / "out")
    assert model.expect("ripe:amod", "root").lexeme[0] == "apple/N"
    assert model.expect("car:root", "amod").lexeme[0] == "fast/J"
    assert list(model.start("thesis").add("ripe:amod").add("car:root").lists("root").lexeme) == ["apple/N", "car/N"]
    assert model.similarity("red:amod apple:root", "ripe:amod apple:root", "thesis")["ac"] > 0


def test_the_users_own_surprisal_column_does_not_rename_the_score(toy):
    found = toy.score(pd.DataFrame({"verb": ["read"], "object": ["book"], "surprisal": [3.5]}))
    assert list(found)[2:] == [
        "surprisal",
        "score",
        "lm",
        "ac",
        "verb_fit",
        "association",
        "degsem_surprisal",
        "scored",
        "event",
        "notes",
    ]


def test_a_batch_gives_what_its_items_give_alone(toy):
    contexts = [
        "read:root",
        "advisor:nsubj check:root office:obl:in",
        "pupil:nsubj",
        "dog:nsubj dog:nsubj bite:root",
        "zzz:root",
    ]
    items = list(product(contexts, ["book:obj", "man:nsubj", "pupil:obl:with", "drive:root", "NAME:obj"]))
    alone = pd.DataFrame([toy.fit(*item) for item in items], dtype=float)
    pd.testing.assert_frame_equal(toy.fit(*zip(*items, strict=True)), alone, atol=1e-4)
    assert toy.fit([], []).empty and toy.similarity([], []).empty and toy.plausibility([]).empty
