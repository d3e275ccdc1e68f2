"""Each setting against the oracle, on the toy graph."""

import numpy as np
import pytest

from degsem import DegsemError
from oracle import VECTORS, active_context, centroid, cos, fillers, ranked, reweighted, unit

STUDENT_READS = [("student", "nsubj"), ("read", "root")]
STUDENT, READ = fillers("student", "nsubj", "obj"), fillers("read", "root", "obj")


def text(words):
    return " ".join(f"{lemma}:{role}" for lemma, role in words)


def object_context(toy, words=STUDENT_READS, **settings):
    return toy.start("thesis", **settings).add(text(words)).ac("obj")


def assert_close(found, expected):
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_similarity_is_equation_6_7(toy):
    a, b = (
        [*STUDENT_READS, ("book", "obj"), ("library", "obl:in")],
        [("advisor", "nsubj"), ("check", "root"), ("thesis", "obj")],
    )
    lm = cos(*(sum(VECTORS[lemma] for lemma, _ in words) for words in (a, b)))
    ac = cos(*(sum(active_context(words, role) for _, role in words) for words in (a, b)))
    assert toy.similarity(text(a), text(b), "thesis") == pytest.approx({"score": lm + ac, "lm": lm, "ac": ac}, abs=1e-5)


def test_fit_uses_the_candidates_role_only(toy):
    words = [("paper", "obj"), ("advisor", "nsubj"), ("write", "root")]
    lm, ac = (
        cos(VECTORS["book"], sum(VECTORS[lemma] for lemma, _ in words)),
        cos(VECTORS["book"], active_context(words, "obj")),
    )
    assert toy.fit(text(words), "book:obj", "thesis") == pytest.approx({"score": lm + ac, "lm": lm, "ac": ac}, abs=1e-5)


def test_directions_of_reweighting(toy):
    first, second = centroid(STUDENT), centroid(READ)
    forward, backward = centroid(reweighted(READ, first)), centroid(reweighted(STUDENT, second))
    expected = {
        "none": first + second,
        "forward": first + forward,
        "backward": backward + second,
        "both": backward + forward,
    }
    for mode, vector in expected.items():
        assert_close(object_context(toy, reweight=mode), vector)
    assert len({vector.tobytes() for vector in expected.values()}) == 4


@pytest.mark.parametrize("sizes", [{"list_size": 2}, {"centroid_size": 1}])
def test_sizes(toy, sizes):
    assert_close(object_context(toy, **sizes), active_context(STUDENT_READS, "obj", **sizes))
    assert not np.allclose(object_context(toy, **sizes), object_context(toy))


@pytest.mark.parametrize("weight", ["lmi", "z", "pmi"])
def test_weights(toy, weight):
    assert_close(
        object_context(toy, STUDENT_READS[:1], weight=weight), centroid(fillers("student", "nsubj", "obj", weight))
    )


def nearest_noun(lemma):
    verbs = {"read", "write", "check", "drive", "repair", "bite", "feed"}
    return max(
        ((word, cos(VECTORS[word], VECTORS[lemma])) for word in VECTORS.keys() - verbs - {lemma, "pupil"}),
        key=lambda item: item[1],
    )


def test_p_neighbours_in_the_words_own_role(toy):
    assert_close(object_context(toy, [("book", "obj")], own_neighbors=1), centroid([("book", 1), nearest_noun("book")]))


def test_p_neighbours_in_the_query(toy):
    assert not object_context(toy, [("pupil", "nsubj")]).any()
    assert nearest_noun("pupil")[0] == "student"
    assert_close(object_context(toy, [("pupil", "nsubj")], query_neighbors=1), centroid(STUDENT))


def partly_reweighted(items, context, share):
    return ranked(
        (word, share * cos(VECTORS[word], context) + (1 - share) * weight / items[0][1]) for word, weight in items
    )


def test_strength_of_a_pair_of_roles(toy):
    first = centroid(STUDENT)
    assert_close(
        object_context(toy, strength={"nsubj>root": 0.25}), first + centroid(partly_reweighted(READ, first, 0.25))
    )
    assert_close(object_context(toy, strength={"nsubj>root": 0}), first + centroid(READ))
    assert_close(object_context(toy, strength={"root>nsubj": 0}), object_context(toy))


def test_decay_and_reach(toy):
    words, own = [("car", "obj"), *STUDENT_READS], unit(VECTORS["car"])
    second = centroid(reweighted(STUDENT, own))
    assert_close(object_context(toy, words, decay=0.3), own + second + centroid(reweighted(READ, 0.3 * own + second)))
    assert_close(object_context(toy, words, max_distance=1), own + second + centroid(reweighted(READ, second)))


def test_a_prior_starts_the_context_but_is_no_part_of_the_sentence(toy):
    context = toy.start("thesis", prior="garage:obl:in").add("check", "root")
    assert_close(context.ac("obj"), active_context([("garage", "obl:in"), ("check", "root")], "obj"))
    assert_close(context.lm, VECTORS["check"])


def test_word_order(toy):
    assert_close(object_context(toy, order="reversed"), active_context(STUDENT_READS[::-1], "obj"))


def test_lm_as_a_product(toy):
    assert_close(toy.start("thesis", lm="product").add(text(STUDENT_READS)).lm, VECTORS["student"] * VECTORS["read"])


def test_the_lists_can_be_inspected_as_words_come(toy):
    context = toy.start("thesis").add("student:nsubj")
    assert list(context.lists("obj").weight) == pytest.approx([weight for _, weight in STUDENT])
    latest = context.add("read:root").lists("obj").query("source == 'read/V'")
    assert list(latest.lexeme) == [f"{word}/N" for word, _ in reweighted(READ, centroid(STUDENT))]


def test_bad_settings_are_refused(toy):
    with pytest.raises(DegsemError, match="Did you mean list_size"):
        toy.start("thesis", listsize=3)
    with pytest.raises(DegsemError, match="pair of roles"):
        toy.start("thesis", strength={"nsubj": 1})
    with pytest.raises(DegsemError, match="Did you mean thesis"):
        toy.start("tesis")
