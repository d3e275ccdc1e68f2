"""A relative pronoun, overt or not, gives way to its antecedent."""

from typing import NamedTuple

import numpy as np

from degsem_core.base.arrays import Array
from degsem_core.corpus.tags import Rel, Tag
from degsem_core.events import word_lists
from degsem_core.events.arcs import Arcs
from degsem_core.events.tree import NOBODY, Tree, words

_PRONOUNS = words("that which who whom")
_ADVERBS = words("where when why whereby wherein")
_WH_WORDS = words("which who whom whose what where when why whereby wherein how")
_CIRCUMSTANCES = words("way reason place manner")
_BRIDGES = words(
    "assume believe claim expect fancy fear feel find hear hope imagine know say suppose suspect think wish"
)
_RANKS = words("first second third last only")
_DEEPEST_GAP = 3


def relative_pronoun(tree: Tree, arcs: Arcs) -> Arcs:
    """ "The student who reads": `student` is the subject."""
    rows = np.flatnonzero(~tree.is_noun(arcs.dependent))
    rows = rows[tree.is_word(arcs.dependent[rows], _PRONOUNS)]
    noun = _antecedent(tree, arcs.dependent[rows], arcs.head[rows])
    return arcs.changed(rows[noun != NOBODY], dependent=noun[noun != NOBODY])


def relative_adverb(tree: Tree, arcs: Arcs) -> Arcs:
    """ "The room where she reads": `room` is an oblique."""
    adverb = tree.every(Rel.ADVERB)
    adverb = adverb[tree.is_word(adverb, _ADVERBS)]
    verb = tree.head[adverb]
    noun = _antecedent(tree, adverb, verb)
    return arcs + Arcs.new(verb[noun != NOBODY], noun[noun != NOBODY], Rel.OBLIQUE)


def _antecedent(tree: Tree, pronoun: Array, verb: Array) -> Array:
    """A relative word opens its clause. So "the man who said that" and "the man who knows who left" have just one."""
    clause, opens = verb, pronoun < verb
    for _ in range(_DEEPEST_GAP):
        is_complement = tree.bears(clause, Rel.OPEN_COMPLEMENT, Rel.CLAUSE)
        clause = np.where(is_complement | tree.bears(clause, Rel.CONJUNCT), tree.head[clause], clause)
        opens &= ~is_complement | (pronoun < clause)
    return np.where(opens & tree.bears(clause, Rel.RELATIVE), tree.head[clause], NOBODY)


class _Gaps(NamedTuple):
    noun: Array
    verb: Array  # the lowest in the clause

    def filled(self, where: Array, relation: int) -> Arcs:
        return Arcs.new(self.verb[where], self.noun[where], relation)


def _open_gaps(tree: Tree, arcs: Arcs) -> _Gaps:
    """The relative clauses that have no relative word, and in which their noun has no role so far."""
    clause = tree.every(Rel.RELATIVE)
    clause = clause[tree.has_own_subject(clause) & (tree.head[clause] < clause) & ~_has_its_noun(tree, arcs, clause)]
    for distance in range(1, _DEEPEST_GAP + 1):
        clause = clause[~tree.is_word(np.minimum(tree.head[clause] + distance, clause), _WH_WORDS)]
    reported = tree.verbs(Rel.CLAUSE)
    complements = np.append(tree.verbs(Rel.OPEN_COMPLEMENT), reported[tree.is_word(tree.head[reported], _BRIDGES)])
    verb = clause
    for _ in range(_DEEPEST_GAP):
        lower = tree.dependent(verb, complements)
        verb = np.where(lower == NOBODY, verb, lower)
    return _Gaps(tree.head[clause], verb)


def _has_its_noun(tree: Tree, arcs: Arcs, clause: Array) -> Array:
    rows = np.flatnonzero(tree.has(arcs.dependent, Rel.RELATIVE))
    verb, noun = arcs.head[rows], arcs.dependent[rows]
    for _ in range(_DEEPEST_GAP):
        verb = np.where(tree.bears(verb, Rel.CONJUNCT, Rel.OPEN_COMPLEMENT, Rel.CLAUSE), tree.head[verb], verb)
    return tree.is_among(clause, verb[tree.head[verb] == noun])


def gap_after_preposition(tree: Tree, arcs: Arcs) -> Arcs:
    """ "The pen she writes with": `pen` is an oblique."""
    noun, verb = _open_gaps(tree, arcs)
    stranded = tree.every(Rel.PREPOSITION, Rel.OBLIQUE, Rel.NOMINAL)
    preposition = tree.dependent(verb, stranded[tree.tag[stranded] == Tag.PREPOSITION])
    found = preposition != NOBODY
    return arcs + Arcs.new(verb[found], noun[found], Rel.OBLIQUE, tree.lemma.codes[preposition[found]])


def gap_as_subject(tree: Tree, arcs: Arcs) -> Arcs:
    """ "The student the teacher said wrote the book": `student` is the subject of `wrote`."""
    gaps = _open_gaps(tree, arcs)
    return arcs + gaps.filled(tree.bears(gaps.verb, Rel.CLAUSE) & ~tree.has_own_subject(gaps.verb), Rel.SUBJECT)


def gap_as_circumstance(tree: Tree, arcs: Arcs) -> Arcs:
    """ "The day she left", "the way he sang": the noun is an oblique."""
    gaps = _open_gaps(tree, arcs)
    is_circumstance = tree.is_word(gaps.noun, word_lists.TIMES | _CIRCUMSTANCES)
    return arcs + gaps.filled(is_circumstance, Rel.OBLIQUE)


def gap_as_object(tree: Tree, arcs: Arcs) -> Arcs:
    """ "The book the teacher said the student read", "the medal she was given": the noun is the last verb's object."""
    gaps = _open_gaps(tree, arcs)
    return arcs + gaps.filled(_has_room_for_object(tree, gaps.verb), Rel.OBJECT)


def gap_under_both_verbs(tree: Tree, arcs: Arcs) -> Arcs:
    """ "The book that the student bought and read": `book` is the object of `read` too."""
    second = tree.verbs(Rel.CONJUNCT)
    second = second[tree.bears(tree.head[second], Rel.RELATIVE) & ~tree.has_own_subject(second)]
    second = second[_has_room_for_object(tree, second) & ~tree.has(second, Rel.OPEN_COMPLEMENT)]
    objects = arcs[arcs.are(Rel.OBJECT) & (arcs.dependent < arcs.head)]
    return arcs + objects.lent(tree.head[second], second)


def the_first_to(tree: Tree, arcs: Arcs) -> Arcs:
    """ "The first player to score a goal": `player` is the subject, as `book` is not in "a book to read"."""
    verb, adjectives = tree.verbs(Rel.RELATIVE, Rel.REDUCED), tree.every(Rel.ADJECTIVAL)
    verb = verb[tree.is_infinitive(verb) & ~tree.has_own_subject(verb)]
    noun, ranked = tree.head[verb], tree.head[adjectives[tree.is_word(adjectives, _RANKS)]]
    is_ranked = tree.is_among(noun, ranked) & ~tree.is_word(noun, word_lists.WITH_INFINITIVE | _CIRCUMSTANCES)
    verb = verb[is_ranked & (tree.is_passive(verb) | tree.has(verb, Rel.OBJECT))]
    return arcs + Arcs.new(verb, tree.head[verb], Rel.SUBJECT)


def _has_room_for_object(tree: Tree, verb: Array) -> Array:
    takes_one = ~tree.is_passive(verb) | tree.is_word(verb, word_lists.GIVING)
    return takes_one & ~tree.has(verb, Rel.OBJECT, Rel.CLAUSE) & ~tree.is_word(verb, word_lists.NEVER_PASSIVE)
