"""The rules that find each head's arguments, and their order.

A rule is a function of the tree and of the arcs so far. It gives the arcs back with some added, changed or dropped.
"""

from collections.abc import Callable

import numpy as np

from degsem_core.base.arrays import Array
from degsem_core.corpus.tags import Rel
from degsem_core.corpus.tokens import Tokens
from degsem_core.events.arcs import FRESH, Arcs
from degsem_core.events.rules import control, coordination, obliques, participles, relatives, voice
from degsem_core.events.shape import read_enhanced_graph, shape_tree
from degsem_core.events.tree import Tree

VERSION = 2  # raise it whenever the same sentence comes to give other events, so that builds extract them again

RULES: list[Callable[[Tree, Arcs], Arcs]] = [
    obliques.fixed_phrase,
    obliques.frame_of_the_sentence,
    obliques.noun_of_address,
    relatives.relative_pronoun,
    relatives.relative_adverb,
    relatives.gap_after_preposition,
    relatives.gap_as_subject,
    relatives.gap_as_circumstance,
    relatives.gap_as_object,
    relatives.gap_under_both_verbs,
    relatives.the_first_to,
    participles.passive_after_noun,
    participles.ing_form_after_noun,
    participles.hyphenated_passive,
    participles.hyphenated_ing_form,
    coordination.complement_of_first_verb,
    coordination.complement_of_last_verb,
    control.nobody_controls,
    control.tough_adjective,
    control.object_controls,
    control.subject_controls,
    control.purpose_clause,
    control.adverbial_participle,
    control.noun_with_infinitive,
    coordination.subject_of_both_verbs,
    control.pass_subjects_down,
    coordination.conjoined_nouns,
    voice.passive_of_giving,
    voice.passive_of_naming,
    voice.passive_subject,
    voice.passive_agent,
]
# An enhanced graph has made these decisions already.
_ENHANCEMENTS = {
    coordination.complement_of_first_verb,
    coordination.complement_of_last_verb,
    coordination.subject_of_both_verbs,
    relatives.gap_under_both_verbs,
    control.object_controls,
    control.subject_controls,
}
_BITS = {rule: np.uint32(1 << number) for number, rule in enumerate(RULES)}
_VERBAL = (*Rel.SUBJECTS, Rel.COMPOUND, Rel.OBJECT, Rel.DATIVE, Rel.OBLIQUE, Rel.AGENT, Rel.NOMINAL)


def rule_names(bits: int) -> str:
    """Those that had a hand in an arc, in their order. Most arcs are the parse's own."""
    return "+".join(rule.__name__ for rule, bit in _BITS.items() if bits & int(bit)) or "parse"


def find_arguments(tokens: Tokens, is_read: Array, noun_heads: bool, use_enhanced: bool) -> tuple[Tree, Arcs]:
    """Arcs in the active voice. Pronouns are among them, and so are heads and relations that make no event."""
    wanted = (*_VERBAL, *([Rel.ADJECTIVAL] if noun_heads else []))
    tree, is_enhanced = shape_tree(tokens, is_read), np.zeros(len(tokens), bool)
    dependent = tree.every(*wanted)
    if not noun_heads:
        dependent = dependent[tree.bears(dependent, *Rel.SUBJECTS) | ~tree.is_noun(tree.head[dependent])]
    arcs = Arcs.given(tree.head[dependent], dependent, tree.relation[dependent], tree.marker[dependent])
    if use_enhanced and tokens.enhanced:
        tree, given, is_enhanced = read_enhanced_graph(tokens, tree)
        given = given[given.are(*wanted) & (given.head != given.dependent) & is_read[given.head]]
        arcs = arcs[~is_enhanced[arcs.head]] + given

    for rule in RULES:
        arcs = rule(tree, arcs)
        fresh = np.flatnonzero(arcs.rules >= FRESH)
        arcs.rules[fresh] = arcs.rules[fresh] & ~FRESH | _BITS[rule]
        if rule in _ENHANCEMENTS and tokens.enhanced:
            arcs = arcs.without(fresh[is_enhanced[arcs.head[fresh]]])
    arcs.relation[arcs.which(Rel.PASSIVE_SUBJECT)] = Rel.SUBJECT  # of "is gone" and the like
    return tree, arcs
