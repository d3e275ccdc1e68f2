"""Word-by-word scores, to be set against reading times."""

import numpy as np
import pandas as pd
import pytest

import degsem


@pytest.fixture(scope="module")
def demo(demo_folder):
    return degsem.load(demo_folder)


def test_offsets_point_into_the_text_as_typed(demo):
    text = "  The  cafe\u0301's team didn't win the cham\xadpionship, (sadly)."
    tokens, regions = demo.trace(text), demo.trace(text, regions=True)
    written = [text[start:end] for start, end in zip(tokens.start, tokens.end, strict=True)]
    assert written[:5] + written[-7:-4] == ["The", "cafe\u0301", "'s", "team", "did", "the", "cham\xadpionship", ","]
    assert list(regions.word) == text.split() == [text[row.start : row.end] for row in regions.itertuples()]
    assert list(regions.position) == list(range(1, 9))
    assert list(regions.score.dropna()) == list(tokens.score.dropna())


def test_surprisal_and_entropy_are_those_of_the_expectation(demo):
    last = demo.trace("The team won the game.", regions=True).iloc[-1]
    expected = demo.expect("team:nsubj win:root", "obj", top=9999).set_index("lexeme").loc["game/N"]
    assert (last.surprisal, last.entropy) == pytest.approx((-np.log2(expected.probability), expected.entropy), abs=1e-3)


@pytest.mark.parametrize(
    "text",
    [
        "The soldier picked the weapon up and left.",
        "The city was destroyed by the army.",
        "The king gave the church land.",
    ],
)
def test_a_score_owes_nothing_to_later_words(demo, text):
    whole, regions = demo.trace(text, regions=True), text.split()
    for heard in range(2, len(regions)):
        pd.testing.assert_frame_equal(
            demo.trace(" ".join(regions[:heard]), regions=True)[["score"]], whole[["score"]][:heard], atol=1e-4
        )
    assert "pick_up/V" not in set(whole.lexeme)


def test_context_carries_as_far_as_it_is_asked_to(demo):
    first, second = "The orchestra played music.", "The man wrote a piece."

    def last_score(texts, **options):
        return demo.trace(texts, **options).score.dropna().iloc[-1]

    alone, together = last_score(second), last_score(f"{first} {second}")
    assert abs(alone - together) > 0.01
    assert [last_score([first, second]), last_score(f"{first} {second}", carry="sentence")] == pytest.approx(
        [alone] * 2, abs=1e-5
    )
    assert last_score([first, second], carry="all") == pytest.approx(together, abs=1e-5)


def test_a_name_does_not_get_the_frequency_of_all_names(demo):
    table = demo.trace("The army attacked Paris.").set_index("word")
    frequency = demo.table("lexemes").set_index("lexeme").frequency
    assert table.log_frequency["army"] == pytest.approx(np.log10(frequency["army/N"]))
    assert (np.isnan(table.log_frequency["Paris"]), table.notes["Paris"]) == (True, "paris/N counts as a name")
