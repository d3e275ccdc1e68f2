"""The learned model: what it is shown, what it learns, and how its answers make a score."""

import math
import random
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest

import degsem
from corpora import clause, conllu
from degsem import DegsemError
from degsem_core.model.network import JUST_BEFORE
from degsem_core.stages.learned.examples import Plan, Sentences
from oracle import PAIRS, cos

# Without smoothing or rivals, the counts' part of a score is a few lines of arithmetic.
PLAIN = {"narrow": 0, "broad": 0, "competition": 0, "any_role": 0, "joint": 0}


class Oracle:
    """docs/model.md in plain Python, on the stored weights."""

    def __init__(self, model):
        self.model, self.learned = model, model.store.learned
        self.nouns = [word for word in model.table("lexemes").lexeme if word.endswith("/N") and word != "NAME/N"]

    def logit(self, cues, role, word):
        weights, number = self.learned.weights, self.learned.roles.index
        verb = others = np.zeros(self.learned.cue_vectors.dimensions)
        for lexeme, own in cues.items():
            vector = self.learned.cue_vectors[self.model.lexicon.node(lexeme)]
            if own == "root":
                verb = vector * weights.verb_gate[number(role)]
            else:
                others = others + vector * weights.gate[number(own), weights.kinds[number(role)]]
        hidden = np.concatenate([verb, others, 0 * verb]) @ weights.hidden + weights.role_bias[number(role)]
        predicted = (np.maximum(hidden, 0) * weights.role_gate[number(role)]) @ weights.output
        return predicted @ self.learned.target_vectors[self.model.lexicon.node(word)]

    def frequency(self, word):
        return self.learned.frequency[self.model.lexicon.node(word)] + 0.5

    def probability(self, cues, role, word):
        weights = {
            noun: self.frequency(noun) * math.exp(self.logit(cues, role, noun))
            for noun in self.nouns
            if noun not in cues
        }
        return weights[word] / sum(weights.values())

    def share(self, word):
        return self.frequency(word) / sum(map(self.frequency, self.nouns))

    def pmi(self, cues, role, word):
        return math.log(self.probability(cues, role, word) / self.share(word))

    def counted(self, cue, cue_role, role, word):
        mass = Counter(
            {
                (a[0][0], b[0]): math.log1p(row[0])
                for (a, b), row in PAIRS.items()
                if (a[0][1], b[1]) == (cue_role, role)
            }
        )
        of_cue, of_word = (
            sum(value for key, value in mass.items() if key[side] == each) for side, each in enumerate((cue, word))
        )
        return math.log((mass[cue, word] + 0.01) / (of_cue * of_word / mass.total() + 0.01))

    def verb_fit(self, verb, role, word):
        return (self.pmi({verb: "root"}, role, word) + self.counted(verb, "root", role, word)) / 2

    def contrast(self, verb, role, word):
        return self.verb_fit(verb, role, word) - self.verb_fit(verb, {"obj": "nsubj", "nsubj": "obj"}[role], word)

    def lm(self, cues, word):
        own, *heard = (self.model.store.event_vectors[self.model.lexicon.node(each)] for each in (word, *cues))
        return cos(own, sum(heard)) - 0.45 * sum(max(cos(own, each), 0) ** 2 for each in heard)


@pytest.mark.parametrize(("word", "is_anomaly"), [("book/N", False), ("engine/N", True)])
def test_the_score_among_other_participants(toy, word, is_anomaly):
    oracle, cues = Oracle(toy), {"mechanic/N": "nsubj", "read/V": "root"}
    lm, verb_fit = oracle.lm(cues, word), oracle.verb_fit("read/V", "obj", word)
    association = (
        lm
        + 0.02 * oracle.counted("read/V", "root", "obj", word)
        + 0.05 * oracle.counted("mechanic/N", "nsubj", "obj", word)
    )
    score = association + 0.02 * oracle.pmi(cues, "obj", word) + 0.7 * min(verb_fit + 0.25, 0)
    assert (verb_fit < -0.25) == is_anomaly
    expected = {"score": score, "lm": lm, "ac": score - lm, "verb_fit": verb_fit, "association": association}
    expected["surprisal"] = -math.log2(oracle.probability(cues, "obj", word))
    assert toy.fit("mechanic:nsubj read:root", f"{word}:obj", **PLAIN) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("role", ["nsubj", "obj"])
def test_the_score_with_a_verb_alone(toy, role):
    oracle = Oracle(toy)
    association = oracle.lm(["bite/V"], "dog/N") + 2 * 0.05 * oracle.counted("bite/V", "root", role, "dog/N")
    learned = 0.2 * oracle.pmi({"bite/V": "root"}, role, "dog/N") + 0.1 * math.log(oracle.share("dog/N") / 1e-4)
    score = 0.2 * (
        association + learned + 0.05 * oracle.contrast("bite/V", role, "dog/N") + 0.1 * oracle.pmi({}, role, "dog/N")
    )
    assert toy.fit("bite:root", f"dog:{role}", **PLAIN)["score"] == pytest.approx(score, abs=1e-4)


def test_a_sentences_plausibility_is_its_participants_mean(toy, cli, toy_folder, tmp_path):
    oracle, items = Oracle(toy), {("man/N", "nsubj"): "bite:root dog:obj", ("dog/N", "obj"): "man:nsubj bite:root"}
    parts = {
        f"{word}:{role}": toy.fit(context, f"{word}:{role}", **PLAIN)["score"]
        + 0.5 * oracle.contrast("bite/V", role, word)
        + 0.25 * oracle.pmi({}, role, word)
        for (word, role), context in items.items()
    }
    found = toy.plausibility(sentence := "man:nsubj bite:root dog:obj", **PLAIN)
    assert found == {
        "sentence": sentence,
        "score": pytest.approx(np.mean(list(parts.values())), abs=1e-4),
        "weakest": min(parts, key=parts.get),
    }

    (tmp_path / "lines").write_bytes(f"\ufeff{sentence}\r\n\r\ndog:nsubj bite:root man:obj\r\ndog:nsubj\r\n".encode())
    odd, usual, empty = cli("plausibility", toy_folder, "--file", tmp_path / "lines", "--json").json
    assert (odd["sentence"], odd["score"] < usual["score"], empty["score"]) == (sentence, True, None)
    assert cli("plausibility", toy_folder, sentence, "--json").json == toy.plausibility(sentence)


@pytest.mark.parametrize(
    ("context", "role"), [("student:nsubj read:root", "obj"), ("pupil:nsubj", "root"), ("repair:root", "obl")]
)
def test_probabilities_sum_to_one_and_agree_with_surprisal_and_entropy(toy, context, role):
    table = toy.expect(context, role, top=999)
    assert table.probability.sum() == pytest.approx(1)
    assert table.probability.is_monotonic_decreasing
    assert set(table.entropy.round(6)) == {round(-(table.probability * np.log2(table.probability)).sum(), 6)}
    np.testing.assert_allclose(
        toy.fit(context, table.lexeme + f":{role}").surprisal, -np.log2(table.probability), atol=1e-4
    )
    assert toy.expect(context, role, top=999, placeholders=True).probability.sum() == pytest.approx(1)


def test_a_word_that_is_no_filler_still_has_a_surprisal(toy):
    found = toy.fit("student:nsubj read:root", ["student:obj", "pupil:obj", "NAME:obj"]).surprisal
    assert ((found > 0) & np.isfinite(found)).all()


def test_examples_have_their_event_their_pronouns_and_the_earlier_words(build, tmp_path):
    sentence = (
        "She/PRP/2/nsubj woke=wake/VBD/0/root and/CC/7/cc the/DT/6/det old/JJ/6/amod baker/NN/7/nsubj cut/VBD/2/conj "
        "stale/JJ/9/amod bread/NN/7/obj with/IN/11/case her/PRP/7/obl"
    )
    (tmp_path / "a.conllu").write_text(conllu(sentence))
    events = build(tmp_path / "a.conllu", tmp_path / "out", "events")["events"]
    words = ["", "PRONOUN/N", "wake/V", "old/J", "baker/N", "cut/V", "stale/J", "bread/N"]
    roles, is_noun = (
        ["", JUST_BEFORE, "nsubj", "obj", "obl", "obl:", "root"],
        np.array([word.endswith("/N") for word in words]),
    )
    plan, draw = Plan(pa.array(words[1:]), is_noun, np.arange(len(words)) == 1, roles, 1), np.random.default_rng(0)
    sentences = Sentences(plan, [*events.table("participants"), *events.table("bystanders")], draw)
    found = [
        (
            f"{words[target]}:{roles[role]}",
            words[verb],
            [f"{words[word]}:{roles[own]}" for word, own in zip(others, other_roles, strict=True) if word],
            [words[word] for word in earlier if word],
        )
        for target, role, verb, others, other_roles, earlier in zip(
            *sentences.examples(*sentences.targets(draw), np.arange(6) != 3), strict=True
        )
    ]
    assert [example[0] for example in found] == [
        "wake/V:root",
        "PRONOUN/N:nsubj",
        "cut/V:root",
        "baker/N:nsubj",
        "bread/N:obj",
        "PRONOUN/N:obl:",
    ]
    assert found[1][1:] == ("wake/V", [], [])
    assert found[3][1:3] == ("cut/V", ["old/J:just before"]), "without hindsight"
    assert found[4][1:] == (
        "cut/V",
        ["baker/N:nsubj", "PRONOUN/N:obl:", "stale/J:just before"],
        ["stale/J", "old/J", "wake/V", "PRONOUN/N"],
    )


# P(object | subject, verb). The commonest words are thinned in training, which the probabilities must not show.
WORLD = {
    ("farmer", "grow"): {"wheat": 0.7, "barley": 0.2, "beard": 0.1},
    ("sailor", "grow"): {"wheat": 0.1, "barley": 0.1, "beard": 0.8},
    ("farmer", "sell"): {"wheat": 0.9, "boat": 0.1},
    ("sailor", "sell"): {"wheat": 0.4, "boat": 0.6},
}


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    draw, path = random.Random(0), tmp_path_factory.mktemp("world") / "a.conllu"
    cues = draw.choices(list(WORLD), k=12_000)
    path.write_text(conllu(*(clause(*cue, *draw.choices(list(WORLD[cue]), WORLD[cue].values())) for cue in cues)))
    return path


def test_it_learns_a_known_distribution_and_is_calibrated_on_held_out_events(build, cli, world, tmp_path):
    facts = build(world, tmp_path, learned__enabled=True, learned__passes=3)["learned"].facts
    model = degsem.load(tmp_path)
    for (subject, verb), truth in WORLD.items():
        found = model.expect(f"{subject}:nsubj {verb}:root", "obj").set_index("lexeme").probability
        assert {word: found[f"{word}/N"] for word in truth} == pytest.approx(truth, abs=0.08)
    held = facts["held_out"]
    assert held["bits"] < held["bits_by_frequency"] - 1
    for band in held["calibration"]:
        assert abs(band["observed"] - band["expected"]) < 3 * math.sqrt(band["expected"] + 1)
    assert f"held-out loss: {held['bits']:.2f} bits" in cli("info", tmp_path).out


def test_training_is_capped_seeded_and_redone_only_when_it_must_be(build, world, tmp_path):
    def train(folder, **changes):
        output = build(world, tmp_path / folder, learned__enabled=True, learned__max_events=600, **changes)["learned"]
        return output, (output / "weights.npy").read_arrays()["hidden"]

    (first, weights), (_, again), (_, other) = train("a"), train("b"), train("b", learned__seed=2)
    assert first.facts["events"] == 600
    assert 1200 < first.facts["examples"] < 2100, "three targets an event"
    assert np.array_equal(weights, again)
    assert not np.array_equal(weights, other)
    assert train("a", graph__alpha=1)[0].fingerprint == first.fingerprint


def test_a_model_without_it_answers_and_says_how_to_get_it(build, toy_corpus, tmp_path, caplog):
    build(toy_corpus, tmp_path)
    model = degsem.load(tmp_path)
    found = model.fit("student:nsubj read:root", "book:obj")
    assert (found["score"], found["verb_fit"], found["surprisal"]) == (found["association"], None, None)
    assert model.expect("advisor:nsubj check:root", "obj", frequency=0.1).iloc[0].lexeme == "thesis/N"
    assert caplog.text.count("degsem build --out DIR --set learned.enabled=true") == 1


@pytest.mark.parametrize(
    ("text", "role", "context"),
    [
        ("The team won the ___.", "obj", "team:nsubj win:root"),
        ("The ____ won the game", "nsubj", "win:root game:obj"),
        ("The city was destroyed by the __", "nsubj", "city:obj destroy:root"),
        ("The army attacked the city with a ___!", "obl:with", "army:nsubj attack:root city:obj"),
        ("The team ___ the game.", "root", "team:nsubj game:obj"),
        ("The ___ destroyed the thing.", "nsubj", "destroy:root thing:obj"),
    ],
)
def test_a_blank_anywhere_gives_its_role_and_its_cues(demo_folder, text, role, context):
    model = degsem.load(demo_folder)
    found, expected = model.expect(text), model.expect(context, role)
    assert (set(found.role), list(found.lexeme)) == ({role}, list(expected.lexeme))
    np.testing.assert_allclose(found.probability, expected.probability, atol=1e-6)
    word = found.lexeme[0]
    assert model.fit(text, word) == pytest.approx(model.fit(context, f"{word}:{role}") | {"role": role}, abs=1e-5)


def test_raw_text_needs_no_role_and_its_other_words_are_cues(demo_folder):
    model = degsem.load(demo_folder)
    assert model.fit("The team won the", "games") == model.fit("The team won", "game:obj") | {"role": "obj"}
    texts = ["The team won the", "The team won the final", "She won the", "After the rain stopped, the team won the"]
    assert len(set(model.fit(texts, "game").surprisal)) == len(texts)
    assert model.expect("He spoke of the history of ___.").role.isna().all()
    assert str(model.reader.read(["The noble obeyed the page."])[0]).startswith("noble/N:nsubj")


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda model: model.expect("The ___ won the ___"), "has 2 blanks"),
        (lambda model: model.expect(["The team won the ___", "The team won"]), "'The team won' has no blank"),
        (lambda model: model.plausibility("The team won the ___"), "has a blank. Ask `expect`"),
        (lambda model: model.fit("team:nsubj win:root", "game"), "WORD:ROLE"),
    ],
)
def test_a_blank_or_a_missing_role_out_of_place_is_refused(toy, ask, message):
    with pytest.raises(DegsemError, match=message):
        ask(toy)


def test_it_gives_no_probability_where_it_has_learned_nothing(demo_folder):
    model = degsem.load(demo_folder)
    assert model.fit("car:root", "red:amod")["surprisal"] is None
    assert model.expect("car:root", "amod").empty
    table = model.trace("The team won a famous victory.").set_index("word")
    assert list(table.loc[["famous", "victory"], ["score", "surprisal"]].notna().values.flat) == [
        True,
        False,
        True,
        True,
    ]


def test_one_event_is_enough_and_a_part_may_have_none(build, tmp_path):
    (corpus := tmp_path / "corpus").mkdir()
    (corpus / "event").write_text(conllu(clause("dog", "see", "man")))
    (corpus / "verbless").write_text(
        conllu(*["the/DT/2/det dog/NN/0/root of/IN/5/case the/DT/5/det man/NN/2/nmod ././2/punct"] * 9)
    )
    (corpus / "short").write_text(conllu("dog/NN/0/root"))
    outputs = build(corpus, tmp_path / "out", learned__enabled=True, input__shard_bytes=20_000)
    assert (len(outputs["events"].table("participants")), outputs["learned"].facts["held_out"]) == (3, None)
    assert degsem.load(tmp_path / "out").expect("see:root", "obj").lexeme[0] == "man/N"


def test_a_name_is_no_anomaly_where_names_are_usual(demo_folder):
    assert degsem.load(demo_folder).fit("write:root", "PERSON:nsubj")["verb_fit"] > 0
