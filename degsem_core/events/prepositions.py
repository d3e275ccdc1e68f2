"""Prepositional phrases in UD's shape, where the noun is the head and the preposition hangs on it."""

import numpy as np

from degsem_core.base.arrays import Array
from degsem_core.corpus.tags import Rel, Tag
from degsem_core.corpus.tokens import Tokens, one_of
from degsem_core.events.arcs import NO_PREPOSITION

_LONGEST_CHAIN = 4


def attach_prepositions(tokens: Tokens) -> Array:
    """Rewrite the tree in place, and give each token's preposition as a lemma code."""
    markers = tokens.where(Rel.CASE)[::-1]
    preposition = np.full(len(tokens), NO_PREPOSITION)
    preposition[tokens.head[markers]] = tokens.lemma.codes[markers]

    objects = tokens.where(Rel.PREPOSITIONAL_OBJECT)
    marker = _outermost(tokens, tokens.head[objects])
    attachment = _first_conjunct(tokens, marker)
    heads_phrase = one_of(tokens.relation[attachment], Rel.PREPOSITION, Rel.AGENT, Rel.DATIVE)
    objects, marker, attachment = objects[heads_phrase], marker[heads_phrase], attachment[heads_phrase]

    preposition[objects] = tokens.lemma.codes[marker]
    tokens.relation[objects] = np.where(tokens.relation[attachment] == Rel.AGENT, Rel.AGENT, Rel.OBLIQUE)
    tokens.head[objects] = tokens.head[attachment]
    tokens.relation[attachment] = tokens.relation[marker] = Rel.OTHER
    return preposition


def _outermost(tokens: Tokens, marker: Array) -> Array:
    """ "He ran out of the house": the phrase goes by `out`, as it does in UD."""
    outer = tokens.head[marker]
    nested = (outer == marker - 1) & (tokens.relation[outer] == Rel.PREPOSITION) & (tokens.tag[outer] != Tag.NOUN)
    return np.where(nested & (tokens.relation[marker] != Rel.CONJUNCT), outer, marker)


def _first_conjunct(tokens: Tokens, marker: Array) -> Array:
    """ "He lived in Rome and in Paris": the second `in` attaches where the first does."""
    for _ in range(_LONGEST_CHAIN):
        marker = np.where(tokens.relation[marker] == Rel.CONJUNCT, tokens.head[marker], marker)
    return marker
