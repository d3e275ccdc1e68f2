import numpy as np
import pytest
from sklearn.linear_model import Ridge

import degsem
from corpora import TOY_EVENTS, conllu
from degsem.composers.catalogue import COMPOSERS
from oracle import VECTORS, centroid, cos, fillers, unit

U = {word: unit(vector) for word, vector in VECTORS.items()}
A, B = ("student", "read", "book"), ("advisor", "check", "thesis")


def text(words):
    return "{}:nsubj {}:root {}:obj".format(*words)


def matrix(verb):
    return sum(count * np.outer(U[s], U[o]) for (s, v, o, *_), count in TOY_EVENTS.items() if v == verb and s in U)


def copy_subject(s, v, o):
    return U[s] * (matrix(v) @ U[o])


def copy_object(s, v, o):
    return U[o] * (matrix(v).T @ U[s])


def erk_pado(s, v, o):
    def prefers(*query):
        return unit(centroid(fillers(*query), 50))

    verb = unit(unit(U[v] + prefers(s, "nsubj", "root")) + prefers(o, "obj", "root"))
    return unit(U[s] + prefers(v, "root", "nsubj")) + verb + unit(U[o] + prefers(v, "root", "obj"))


FORMULAS = {
    "addition": lambda s, v, o: VECTORS[s] + VECTORS[v] + VECTORS[o],
    "multiplication": lambda s, v, o: VECTORS[s] * VECTORS[v] * VECTORS[o],
    "verb": lambda s, v, o: VECTORS[v],
    "argument": lambda s, v, o: VECTORS[s] + VECTORS[o],
    "head-noun": lambda s, v, o: VECTORS[s],
    "erk-pado": erk_pado,
    "relational": lambda s, v, o: matrix(v) * np.outer(U[s], U[o]),
    "kronecker": lambda s, v, o: np.outer(U[v], U[v]) * np.outer(U[s], U[o]),
    "copy-subject": copy_subject,
    "copy-object": copy_object,
    "frobenius-add": lambda *words: copy_subject(*words) + copy_object(*words),
    "frobenius-multiply": lambda *words: copy_subject(*words) * copy_object(*words),
    "frobenius-outer": lambda *words: np.outer(copy_subject(*words), copy_object(*words)),
}


@pytest.mark.parametrize("name", FORMULAS)
def test_formula(toy, name):
    expected = cos(FORMULAS[name](*A).ravel(), FORMULAS[name](*B).ravel())
    assert toy.similarity(text(A), text(B), name)["score"] == pytest.approx(expected, abs=1e-5)


def test_frobenius_follows_equations_6_1_and_6_2(toy):
    assert toy.fit(text(A), "man:nsubj", "frobenius")["score"] == pytest.approx(
        cos(U["man"], copy_subject(*A)), abs=1e-5
    )
    assert toy.fit(text(A), "paper:obj", "frobenius")["score"] == pytest.approx(
        cos(U["paper"], copy_object(*A)), abs=1e-5
    )


def test_a_phrase_vector_is_the_mean_of_its_contexts(toy):
    [vector] = toy.table("phrases").query("verb == 'write' and kind == 'nsubj' and argument == 'student'").vector
    np.testing.assert_allclose(vector, (6 * (U["thesis"] + U["library"]) + 4 * (U["paper"] + U["pen"])) / 20, atol=1e-6)


def test_the_verb_matrices_are_ridge_regressions(toy):
    phrases = toy.table("phrases")
    targets = np.stack(phrases.vector) - np.stack(phrases.vector).mean(axis=0)
    targets /= np.linalg.norm(targets, axis=1, keepdims=True)

    def apply(role, noun):
        rows = phrases.query("verb == 'check' and kind == @role")
        ridge = Ridge(alpha=2, fit_intercept=False).fit(
            [U[word] for word in rows.argument], targets[rows.index], np.log1p(rows["count"])
        )
        return unit(ridge.predict([U[noun]])[0])

    with_argument, with_head = apply("nsubj", "advisor"), apply("obj", "paper")
    expected = {
        "varg": with_argument,
        "vhn": with_head,
        "plf": with_argument + with_head,
        "splf": U["paper"] + with_argument,
    }
    for name, vector in expected.items():
        found = toy.fit("paper:obj advisor:nsubj check:root", "thesis:obj", name, ridge=2)["score"]
        assert found == pytest.approx(cos(U["thesis"], vector), abs=1e-4)


@pytest.mark.parametrize(("name", "features"), [("fplf", np.append), ("rptensor", lambda a, b: np.outer(a, b).ravel())])
def test_the_relative_pronoun_is_a_ridge_regression(build, toy_folder, tmp_path, name, features):
    clauses = [event[:4] for event in TOY_EVENTS if len(event) > 3]
    pattern = "{2}/NN/0/root that/WDT/4/obj {0}/NN/4/nsubj {1}/VBZ/1/acl:relcl in/IN/6/case {3}/NN/4/obl"
    (tmp_path / "a.conllu").write_text(conllu(*(pattern.format(*words) for words in clauses * 3)))
    build(tmp_path / "a.conllu", tmp_path / "out", vectors__source=str(toy_folder.with_name("vectors.txt")))
    model = degsem.load(tmp_path / "out")
    phrases = model.table("phrases")
    targets = np.stack(phrases.vector) - np.stack(phrases.vector).mean(axis=0)
    targets /= np.linalg.norm(targets, axis=1, keepdims=True)

    def described(head, subject, verb):
        [predicate] = model.scorer("varg").composer.compose(model.reader.read([f"{subject}:nsubj {verb}:root"]), "obj")
        return features(U[head], predicate)

    rows = phrases.query("kind == 'clause:nsubj'")
    examples = [described(row.head_noun, row.argument, row.verb) for row in rows.itertuples()]
    ridge = Ridge(alpha=3, fit_intercept=False).fit(examples, targets[rows.index], np.log1p(rows["count"]))
    expected = cos(U["book"], ridge.predict([described("paper", "student", "read")])[0])
    assert model.fit("paper:obj student:nsubj read:root", "book:obj", name)["score"] == pytest.approx(
        expected, abs=1e-4
    )


@pytest.mark.parametrize("name", COMPOSERS)
def test_every_composer_serves_every_verb(toy, name):
    first = [text(A), "dog:nsubj bite:root zzz:obj", "zzz:nsubj", text(A) + " library:obl:in", "book:obj read:root", ""]
    batch = toy.similarity(first, text(B), name)
    singles = [toy.similarity(each, text(B), name)["score"] for each in first]
    np.testing.assert_allclose(batch.score, np.array(singles, float), atol=1e-5)
    assert singles[0] is not None
    assert singles[2] is singles[5] is None
    assert toy.fit(text(A), "zzz:obj", name) == dict.fromkeys(COMPOSERS[name].fit_columns)
    assert len(toy.expect(text(A), "obj", 2, composer=name)) == 2
    assert toy.explain(text(A), composer=name).step.max() == 3
