"""A participle that modifies a noun has that noun for a participant. The rules of voice come later."""

import numpy as np

from degsem_core.base.arrays import Array
from degsem_core.corpus.tags import Rel
from degsem_core.events.arcs import Arcs
from degsem_core.events.tree import NO_MARKER, Tree, words

_HYPHEN = words("- \u2010 \u2011 –")
_AGENT_FIRST = words(
    "administer approve back build catalyze control design direct dominate drive fund generate govern hold induce "
    "influence inspire lead make manage mediate occupy operate own pollinate power produce review rule run sponsor "
    "support train write"
)
_NO_OBJECT = words("dwell fly go grow live look move sound smell swim travel vary walk")
_LIKE_PREPOSITIONS = words("accord concern follow include regard")
_MATERIALS = words("brick hand home machine metal purpose stone wood")


def passive_after_noun(tree: Tree, arcs: Arcs) -> Arcs:
    """ "The book read by the student": `book` is the passive subject. Not so `fear` in "the fear of being bitten"."""
    verb = _after_noun(tree)
    verb = verb[tree.is_passive(verb)]
    return arcs + Arcs.new(verb, tree.head[verb], Rel.SUBJECT)


def ing_form_after_noun(tree: Tree, arcs: Arcs) -> Arcs:
    """ "A virus causing the fever": `virus` is the subject. Not so `way` in "a way of causing it"."""
    verb = _after_noun(tree)
    verb = verb[tree.is_ing_form(verb) & ~tree.is_word(verb, _LIKE_PREPOSITIONS)]
    return arcs + Arcs.new(verb, tree.head[verb], Rel.SUBJECT)


def _after_noun(tree: Tree) -> Array:
    verb = tree.verbs(Rel.REDUCED)
    return verb[~tree.has_marker(verb) & ~tree.has_own_subject(verb) & ~tree.has(verb, Rel.AUXILIARY)]


def hyphenated_passive(tree: Tree, arcs: Arcs) -> Arcs:
    """ "A family-owned bakery": `family` is the agent. In "a heart-shaped box", `heart` has no role that we know."""
    rows = _first_parts(tree, arcs)
    rows = rows[tree.is_past_participle(arcs.head[rows])]
    verb = arcs.head[rows]
    is_agent = tree.is_word(verb, _AGENT_FIRST) & ~tree.is_word(arcs.dependent[rows], _MATERIALS)
    return arcs.changed(rows, relation=Rel.AGENT).without(rows[~is_agent]) + _modified(tree, verb[is_agent])


def hyphenated_ing_form(tree: Tree, arcs: Arcs) -> Arcs:
    """ "Fur-bearing animals": `animal` is the subject and `fur` the object. "Cave-dwelling" has no object."""
    rows = _first_parts(tree, arcs)
    rows = rows[tree.is_ing_form(arcs.head[rows])]
    verb = arcs.head[rows]
    return arcs.changed(rows, relation=Rel.OBJECT).without(rows[tree.is_word(verb, _NO_OBJECT)]) + _modified(tree, verb)


def _first_parts(tree: Tree, arcs: Arcs) -> Array:
    """The arcs from a participle to a noun that forms one word with it, with a hyphen or without."""
    rows = arcs.which(Rel.OBLIQUE, Rel.NOMINAL, Rel.COMPOUND, Rel.OBJECT)
    rows = rows[(arcs.preposition[rows] == NO_MARKER) & (arcs.dependent[rows] < arcs.head[rows])]
    verb, distance = arcs.head[rows], arcs.head[rows] - arcs.dependent[rows]
    is_joined = np.where(
        distance == 2, tree.is_word(verb - 1, _HYPHEN), tree.bears(verb, Rel.ADJECTIVAL) & (distance == 1)
    )
    return rows[is_joined]


def _modified(tree: Tree, verb: Array) -> Arcs:
    verb = verb[tree.bears(verb, Rel.ADJECTIVAL)]
    return Arcs.new(verb, tree.head[verb], Rel.SUBJECT)
