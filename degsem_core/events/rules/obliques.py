"""Nouns that hang on a verb and take no part in its event."""

import numpy as np

from degsem_core.corpus.tags import Rel
from degsem_core.events import word_lists
from degsem_core.events.arcs import Arcs
from degsem_core.events.tree import NO_MARKER, Tree, words

_FIXED = {
    "in": "addition case contrast fact favor favour front general order particular response spite total turn",
    "of": "course",
    "for": "example instance sake",
    "as": "consequence result whole",
    "by": "contrast dint mean means virtue way",
    "on": "account average behalf contrary whole",
    "at": "rate least",
    "with": "exception regard respect",
}
_FIXED_NOUNS = {words(preposition): words(nouns) for preposition, nouns in _FIXED.items()}
_ANY_FIXED_NOUN = words(" ".join(_FIXED.values()))
_PARTICIPLES = words(
    "accord according base based compare compared concern concerning consider considering depend depending exclude "
    "excluding follow following give given include including judge judging regard regarding"
)
_ONE_OR_OTHER, _HAND = words("one other"), words("hand")


def fixed_phrase(tree: Tree, arcs: Arcs) -> Arcs:
    """ "For example, he left in order to sleep": neither `example` nor `order` is a participant."""
    rows = arcs.which(Rel.OBLIQUE, Rel.NOMINAL)
    rows = rows[tree.is_word(arcs.dependent[rows], _ANY_FIXED_NOUN)]
    is_fixed = [
        tree.spells(arcs.preposition[rows], preposition) & tree.is_word(arcs.dependent[rows], nouns)
        for preposition, nouns in _FIXED_NOUNS.items()
    ]
    return arcs.without(rows[np.logical_or.reduce(is_fixed)])


def frame_of_the_sentence(tree: Tree, arcs: Arcs) -> Arcs:
    """ "According to the report, he left", "on the other hand, he left": these nouns say how to take the sentence."""
    rows = arcs.which(Rel.OBLIQUE, Rel.NOMINAL)
    hands = rows[tree.is_word(arcs.dependent[rows], _HAND)]
    hands = hands[tree.is_word(arcs.dependent[hands] - 1, _ONE_OR_OTHER) & (arcs.dependent[hands] < arcs.head[hands])]
    return arcs.without(np.append(rows[tree.spells(arcs.preposition[rows], _PARTICIPLES)], hands))


def noun_of_address(tree: Tree, arcs: Arcs) -> Arcs:
    """ "Come, my boy!": spaCy gives `boy` the label that it gives `year` in "he came last year"."""
    rows = arcs.which(Rel.OBLIQUE)
    rows = rows[arcs.preposition[rows] == NO_MARKER]
    noun, verb = arcs.dependent[rows], arcs.head[rows]
    commas = tree.every_word(",")
    is_set_off = np.searchsorted(commas, noun) != np.searchsorted(commas, verb)
    return arcs.without(rows[is_set_off & tree.is_noun(noun) & ~tree.is_word(noun, word_lists.TIMES)])
