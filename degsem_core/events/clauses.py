"""Rules for the sentences that users ask about. They add nothing to the graph."""

import numpy as np

from degsem_core.base import names
from degsem_core.base.arrays import Array
from degsem_core.corpus.tags import Rel, Tag
from degsem_core.corpus.tokens import Tokens, one_of
from degsem_core.events.extract import Extraction

_ARTICLES = ("a", "an", "the")
_NEGATORS = ("not", "n't", "n’t", "never")
_NEGATIVE_DETERMINERS = ("no", "neither")
_NEGATIVE_PRONOUNS = ("nobody", "nothing", "none")
NEGATING_WORDS = (*_NEGATORS, *_NEGATIVE_DETERMINERS, *_NEGATIVE_PRONOUNS)


def restore_nouns(tokens: Tokens, is_finished: bool) -> None:
    """ "The orderly helped": taggers take such a noun for an adjective, and a stimulus would lose its participant."""
    after_article = np.roll(tokens.lemma.is_in(_ARTICLES), 1)
    is_argument = one_of(tokens.relation, Rel.SUBJECT, Rel.PASSIVE_SUBJECT, Rel.OBJECT, Rel.PREPOSITIONAL_OBJECT)
    if not is_finished:  # "She won a famous"
        is_argument &= np.roll(tokens.number, -1) > 1
    tokens.tag[(tokens.tag == Tag.ADJECTIVE) & after_article & is_argument] = Tag.NOUN


def negated_heads(found: Extraction) -> Array:
    """By token: "did not chase", "no cat chased", "chased nothing". Two negations cancel."""
    tokens, arcs = found.tokens, found.arguments
    is_negative = tokens.lemma.is_in(_NEGATIVE_PRONOUNS)
    is_negative |= tokens.mark(tokens.head[tokens.lemma.is_in(_NEGATIVE_DETERMINERS)])
    negated = np.append(tokens.head[tokens.lemma.is_in(_NEGATORS)], arcs.head[is_negative[arcs.dependent]])
    return np.bincount(negated, minlength=len(tokens)) % 2 == 1


def states(found: Extraction) -> dict[int, dict[int, str]]:
    """ "The cat is on the mat", "the cat is a pet": by the clause's head, the role of each of its tokens.

    What is said of the subject counts as an object or, after a preposition, as an oblique.
    """
    tokens, arcs = found.tokens, found.arguments
    is_verb = one_of(tokens.tag, *Tag.VERBS) & tokens.mark(found.words)
    is_word, is_oblique = tokens.mark(found.words) & ~is_verb, tokens.has_dependent(Rel.CASE)
    is_oblique[arcs.dependent[arcs.relation == Rel.OBLIQUE]] = True
    subjects = arcs[(arcs.relation == Rel.SUBJECT) & ~is_verb[arcs.head]]
    clauses: dict[int, dict[int, str]] = {head: {} for head in subjects.head.tolist()}
    # UD makes the predicate the head, and spaCy hangs it on `be`.
    for row in np.flatnonzero(is_word).tolist():
        head = row if row in clauses else int(found.tree.head[row])
        if head in clauses and (head == row or not is_word[head]):
            clauses[head][row] = "obl" if is_oblique[row] else names.OBJECT
    for head, subject in zip(subjects.head.tolist(), subjects.dependent.tolist(), strict=True):
        clauses[head][subject] = names.SUBJECT
    return clauses
