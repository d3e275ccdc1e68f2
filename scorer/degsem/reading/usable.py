"""The words that are fit to be offered as stimuli: common ones that are no slip of the parser."""

import re

import numpy as np

from degsem.reading.function_words import FUNCTION_WORDS
from degsem.reading.lexicon import Lexicon
from degsem.reading.offensive import is_offensive
from degsem_core.base import names
from degsem_core.base.arrays import Array, commonest
from degsem_core.model.graph import ANY_ROLE, Graph

_COMMONEST = 6000
_SPELLING = re.compile(r"[a-z]{3,}(_[a-z]+)?")
_RARER_CLASS = 10  # a reading this much rarer than the word's other one is mostly mistagging
_ONE_PARTNER, _FEWEST_TO_JUDGE = 0.5, 20


def usable_words(lexicon: Lexicon, graph: Graph, word_class: str, offensive: bool) -> Array:
    nodes = np.sort(commonest(lexicon.offered(word_class), lexicon.frequency, _COMMONEST))
    lemmas = map(names.lemma_of, lexicon.spell(nodes))
    is_word = [
        bool(_SPELLING.fullmatch(lemma))
        and lemma not in FUNCTION_WORDS
        and (offensive or not is_offensive(lemma))
        and not _is_mostly_another(lexicon, lemma, node)
        for lemma, node in zip(lemmas, nodes, strict=True)
    ]
    nodes = nodes[np.array(is_word, bool)]
    return nodes[~_has_one_partner(graph, nodes, word_class)]


def _is_mostly_another(lexicon: Lexicon, lemma: str, node: int) -> bool:
    """`eat/N` is a verb, and `eaten/V` an inflection."""
    commoner = lexicon.any_class(lemma).node
    return bool(lexicon.frequency[commoner] > _RARER_CLASS * lexicon.frequency[node])


def _has_one_partner(graph: Graph, nodes: Array, word_class: str) -> Array:
    """ "Read aloud": a noun that is nearly always found with one verb is part of an idiom, or no noun."""
    if word_class != names.NOUN:
        return np.zeros(len(nodes), bool)
    links, most = graph.links(nodes, ANY_ROLE, names.ROOT), np.zeros(len(nodes), np.int64)
    np.maximum.at(most, links.cue, links.counts)
    times = np.bincount(links.cue, links.counts, len(nodes))
    return (most > _ONE_PARTNER * times) & (times >= _FEWEST_TO_JUDGE)
