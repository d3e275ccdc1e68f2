"""A relative pronoun, overt or not, gives way to its antecedent."""

import numpy as np

from degsem_core.base.arrays import Array
from degsem_core.corpus.tags import Rel, Tag
from degsem_core.corpus.tokens import Tokens, one_of
from degsem_core.events.arcs import NO_PREPOSITION, Arcs

_PRONOUNS = ("that", "which", "who", "whom")
_ADVERBS = ("where", "when", "why", "whereby", "wherein")
_CIRCUMSTANCES = ("way", "time", "reason", "place", "day", "year", "moment", "night", "week", "month", "minute")
_DEEPEST_GAP = 3


def _clause_head(tokens: Tokens, verb: Array) -> Array:
    """ "The book that she wants to read": from `read` up to `wants`."""
    for _ in range(_DEEPEST_GAP):
        embedded = one_of(tokens.relation[verb], Rel.CONJUNCT, Rel.OPEN_COMPLEMENT, Rel.CLAUSE)
        verb = np.where(embedded, tokens.head[verb], verb)
    return verb


def resolve_pronouns(tokens: Tokens, arcs: Arcs) -> Arcs:
    """ "The student who reads": `student` is the subject. "The room where she reads": `room` is an oblique."""
    adverbs = tokens.where(Rel.ADVERB)
    adverbs = adverbs[tokens.lemma[adverbs].is_in(_ADVERBS)]
    arcs = arcs + Arcs.of(tokens.head[adverbs], adverbs, Rel.OBLIQUE)

    found = np.flatnonzero(tokens.lemma[arcs.dependent].is_in(_PRONOUNS + _ADVERBS))
    pronoun, clause = arcs.dependent[found], _clause_head(tokens, arcs.head[found])
    # In "the man who said that", only `who` stands before its verb.
    relative = (tokens.relation[clause] == Rel.RELATIVE) & (pronoun < arcs.head[found])
    arcs.dependent[found[relative]] = tokens.head[clause[relative]]
    return arcs


def fill_gaps(tokens: Tokens, arcs: Arcs, passive: Array) -> Arcs:
    """ "The book the student reads": `book` is the object. "The pen she writes with": `pen` is an oblique."""
    verb = tokens.where(Rel.RELATIVE)
    noun = tokens.head[verb]
    pronouns_before = np.cumsum(tokens.lemma.is_in((*_PRONOUNS[1:], *_ADVERBS, "whose")), dtype=np.int32)
    clause = _clause_head(tokens, arcs.head)
    linked = tokens.mark(clause[tokens.head[clause] == arcs.dependent])
    has_subject = tokens.has_dependent(Rel.SUBJECT, Rel.PASSIVE_SUBJECT, Rel.FILLER_SUBJECT)
    gapped = (pronouns_before[verb] == pronouns_before[noun]) & has_subject[verb] & ~linked[verb] & (noun < verb)
    verb, noun = verb[gapped], noun[gapped]

    complements = tokens.where(Rel.OPEN_COMPLEMENT)
    complement = tokens.first_dependent(complements[one_of(tokens.tag[complements], Tag.VERB, Tag.PARTICIPLE)])
    has_object = tokens.has_dependent(Rel.OBJECT)
    for _ in range(_DEEPEST_GAP):
        verb = np.where(complement[verb] >= 0, complement[verb], verb)

    stranded = tokens.where(Rel.PREPOSITION, Rel.OBLIQUE, Rel.NOMINAL)
    marker = tokens.first_dependent(stranded[tokens.tag[stranded] == Tag.PREPOSITION])[verb]
    is_object = (marker < 0) & ~has_object[verb] & ~passive[verb] & ~tokens.lemma[noun].is_in(_CIRCUMSTANCES)
    preposition = np.where(marker >= 0, tokens.lemma.codes[marker], NO_PREPOSITION)
    return Arcs.of(verb, noun, np.where(is_object, Rel.OBJECT, Rel.OBLIQUE), preposition)


def reduced_relatives(tokens: Tokens, passive: Array) -> Arcs:
    """ "The book read by the student": `book` is the passive subject."""
    verb = tokens.where(Rel.REDUCED)
    verb = verb[passive[verb] & ~tokens.has_dependent(Rel.SUBJECT, Rel.PASSIVE_SUBJECT, Rel.AUXILIARY)[verb]]
    return Arcs.of(verb, tokens.head[verb], Rel.SUBJECT)
