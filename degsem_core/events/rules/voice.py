"""Passives become active."""

import numpy as np

from degsem_core.base.arrays import Array
from degsem_core.corpus.tags import Rel
from degsem_core.events import word_lists
from degsem_core.events.arcs import Arcs
from degsem_core.events.tree import NO_MARKER, Tree, words

_BY = words("by")
# "It was built by the end of the year" and "sent by mistake" name no agent.
_NO_AGENTS = words("accident beginning chance default end hand middle mistake name start")


def _passive_subjects(tree: Tree, arcs: Arcs) -> Array:
    rows = arcs.which(Rel.SUBJECT, Rel.PASSIVE_SUBJECT)
    return rows[tree.is_passive(arcs.head[rows])]


def passive_of_giving(tree: Tree, arcs: Arcs) -> Arcs:
    """ "The winner was given a medal": `winner` is the indirect object, as in the active."""
    rows = _passive_subjects(tree, arcs)
    rows = rows[tree.is_among(arcs.head[rows], arcs.heads_of(Rel.OBJECT))]
    return arcs.changed(rows[tree.is_word(arcs.head[rows], word_lists.GIVING)], relation=Rel.DATIVE)


def passive_of_naming(tree: Tree, arcs: Arcs) -> Arcs:
    """ "The general was elected president": `president` is no second object."""
    rows = arcs.which(Rel.OBJECT)
    rows = rows[tree.is_passive(arcs.head[rows])]
    return arcs.without(rows[tree.is_word(arcs.head[rows], word_lists.NAMING)])


def passive_subject(tree: Tree, arcs: Arcs) -> Arcs:
    """ "The book was read": `book` is the object."""
    return arcs.changed(_passive_subjects(tree, arcs), relation=Rel.OBJECT)


def passive_agent(tree: Tree, arcs: Arcs) -> Arcs:
    """ "The book was read by the student": `student` is the subject. UD may label it as any other oblique."""
    labelled, oblique = arcs.which(Rel.AGENT), arcs.which(Rel.OBLIQUE, Rel.NOMINAL)
    oblique = oblique[tree.is_passive(arcs.head[oblique]) & ~tree.is_among(arcs.head[oblique], arcs.head[labelled])]
    rows = np.append(labelled, oblique[tree.spells(arcs.preposition[oblique], _BY)])
    noun = arcs.dependent[rows]
    is_agent = ~tree.is_word(noun, _NO_AGENTS | word_lists.TIMES)
    is_agent &= ~tree.is_word(arcs.head[rows], word_lists.NEVER_PASSIVE)
    mislabelled = np.intersect1d(rows[~is_agent], labelled)
    arcs = arcs.changed(mislabelled, relation=Rel.OBLIQUE, preposition=tree.marker[arcs.dependent[mislabelled]])
    return arcs.changed(rows[is_agent], relation=Rel.SUBJECT, preposition=NO_MARKER)
