"""The default composer's similarity sees who does what."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import degsem
from oracle import VECTORS, cos

VERBS = ["read", "write", "check", "drive", "repair", "bite", "feed"]
NOUNS = sorted(VECTORS.keys() - VERBS)


def event(*words):
    return "{}:nsubj {}:root {}:obj".format(*words)


@pytest.mark.parametrize(
    ("sentence", "paraphrase", "others"),
    [
        (
            "The army attacked the city",
            "The troops assaulted the town",
            [
                "The city attacked the army",
                "The army did not attack the city",
                "The army never attacked the city",
                "No army attacked the city",
            ],
        ),
        (
            "The house is on the hill",
            "The building is on the mountain",
            ["The hill is on the house", "The house isn't on the hill"],
        ),
        (
            "The author is a teacher",
            "The writer is a professor",
            ["The teacher is an author", "The author is not a teacher"],
        ),
        (
            "The army attacked the city and the author wrote a book",
            "The troops assaulted the town and the writer published a novel",
            [
                "The army attacked the book and the author wrote a city",
                "The author attacked the city and the army wrote a book",
            ],
        ),
        ("She defeated the king", "She conquered the emperor", ["The king defeated her"]),
    ],
)
def test_a_paraphrase_is_closer_than_the_same_words_otherwise_arranged(demo_folder, sentence, paraphrase, others):
    same, close, *far = degsem.load(demo_folder).similarity(sentence, [sentence, paraphrase, *others]).score
    assert same == pytest.approx(4, abs=1e-3)
    assert same > close > max(far)


def test_the_order_of_clauses_does_not_matter(demo_folder):
    clauses = ["the army attacked the city", "the author wrote a book"]
    found = degsem.load(demo_folder).similarity(" and ".join(clauses), " and ".join(clauses[::-1]))
    assert found["score"] == pytest.approx(4, abs=1e-3)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("student read book", "advisor check thesis"),
        ("dog bite man", "man feed dog"),
        ("student read book", "student read"),
    ],
)
def test_the_formula(toy, first, second):
    def vectors(text):
        return [toy.store.event_vectors[toy.lexicon.any_class(word).node] for word in text.split()]

    a, b = vectors(first), vectors(second)
    cosines, matches, conflict = np.array([[max(cos(x, y), 0) for y in b] for x in a]), [], 0
    for role in range(len(b)):
        own = cosines[role, role]
        misplaced = [(best - own) / max(1 - own, 0.01) for best in (cosines[role].max(), cosines[:, role].max())]
        matches.append(own * (1 - max(misplaced)))
        conflict = max(conflict, min(misplaced))
    structure = (0.15 * np.mean(matches) + 0.85 * min(matches)) * len(b) / (len(b) + 0.5 * (len(a) - len(b)))
    lm = cos(sum(a), sum(b))
    ac = 3 * structure - 0.7 * conflict * lm
    texts = [
        " ".join(map(":".join, zip(text.split(), ("nsubj", "root", "obj"), strict=False))) for text in (first, second)
    ]
    expected = {"score": lm + ac, "lm": lm, "ac": ac}
    assert toy.similarity(*texts, learned_share=0) == pytest.approx(expected, abs=1e-4)


def test_the_other_participants_decide_a_verbs_sense(toy):
    def gain(subject, thing):
        pair = event(subject, "check", thing), event(subject, "repair", thing)
        return toy.similarity(*pair)["ac"] - toy.similarity(*pair, neighborhood=0)["ac"]

    assert gain("mechanic", "car") > max(gain("student", "book"), 0)


@given(
    st.lists(
        st.builds(event, st.sampled_from(NOUNS), st.sampled_from(VERBS), st.sampled_from(NOUNS)), min_size=1, max_size=4
    )
)
def test_the_matrix_is_symmetric_and_no_sentence_is_closer_than_oneself(toy_folder, sentences):
    model = degsem.load(toy_folder)
    matrix = model.similarity_matrix(sentences)
    np.testing.assert_allclose(matrix, matrix.T, atol=1e-3)
    np.testing.assert_allclose(matrix.max(axis=1), 4, atol=1e-3)
    np.testing.assert_allclose(matrix[0], model.similarity(sentences[0], sentences).score, atol=1e-3)


def test_embeddings(toy):
    texts = [event("dog", "bite", "man"), "man:obj dog:nsubj bite:root", event("man", "bite", "dog"), "zzz:root"]
    vectors = toy.embed(texts)
    np.testing.assert_allclose(vectors @ toy.embed(texts[0]), [1, 1, vectors[0] @ vectors[2], np.nan], atol=1e-5)
    assert vectors[0] @ vectors[2] == pytest.approx(1 / 3, abs=0.05), (
        "the words and the verb agree, and who is who does not"
    )
    vectors = toy.embed(texts[:3], "thesis")
    np.testing.assert_allclose(vectors @ vectors.T, toy.similarity_matrix(texts[:3], texts[:3], "thesis"), atol=1e-5)
    assert toy.similarity_matrix(texts, []).shape == (4, 0)
