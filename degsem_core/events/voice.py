"""Passives become active."""

import numpy as np

from degsem_core.base.arrays import Array
from degsem_core.base.columns import Coded
from degsem_core.corpus.tags import Rel, Tag
from degsem_core.corpus.tokens import Tokens, one_of
from degsem_core.events.arcs import NO_PREPOSITION, Arcs

# "It was built by the end of the year" names no agent, though UD v1 labels it like one.
_DEADLINES = ("end", "time", "year", "century", "middle", "beginning", "start", "noon", "midnight")


def find_passives(tokens: Tokens) -> Array:
    """Mark "was read", "the book read by the student", "had the car repaired" and "was written and read"."""
    passive = tokens.has_dependent(Rel.PASSIVE_AUXILIARY, Rel.PASSIVE_SUBJECT, Rel.AGENT)
    bare = (tokens.tag == Tag.PARTICIPLE) & ~tokens.has_dependent(Rel.AUXILIARY)
    passive |= bare & one_of(tokens.relation, Rel.REDUCED, Rel.OPEN_COMPLEMENT, Rel.ADVERBIAL_CLAUSE)
    conjuncts = np.flatnonzero(bare & (tokens.relation == Rel.CONJUNCT) & ~tokens.has_dependent(Rel.OBJECT))
    while len(joining := conjuncts[passive[tokens.head[conjuncts]] & ~passive[conjuncts]]):
        passive[joining] = True
    return passive


def to_active(tokens: Tokens, arcs: Arcs, passive: Array) -> Arcs:
    """ "The book was read by the student": `book` is the object and `student` the subject."""
    relation, in_passive = arcs.relation.copy(), passive[arcs.head]
    by = (arcs.preposition != NO_PREPOSITION) & Coded(arcs.preposition, tokens.lemma.values).is_in(["by"])
    by &= ~tokens.lemma[arcs.dependent].is_in(_DEADLINES)
    has_agent = tokens.mark(arcs.head[relation == Rel.AGENT])[arcs.head]
    agent = (relation == Rel.AGENT) | (in_passive & by & ~has_agent)
    promoted = (relation == Rel.PASSIVE_SUBJECT) | (in_passive & (relation == Rel.SUBJECT))
    relation[promoted] = Rel.OBJECT
    relation[agent] = Rel.SUBJECT
    return Arcs(arcs.head, arcs.dependent, relation, np.where(agent, NO_PREPOSITION, arcs.preposition))
