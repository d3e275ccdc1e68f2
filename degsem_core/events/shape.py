"""From a parser's tree to the one that the rules read: a content word heads each phrase, and each verb has a voice."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from degsem_core.base.arrays import Array
from degsem_core.base.columns import Coded
from degsem_core.corpus import tags
from degsem_core.corpus.tags import Rel, Tag
from degsem_core.corpus.tokens import Tokens, one_of
from degsem_core.events import word_lists
from degsem_core.events.arcs import Arcs
from degsem_core.events.tree import NO_MARKER, TO, Tree, words

_LONGEST_CHAIN = 4
_BE = words("be")


def shape_tree(tokens: Tokens, is_read: Array) -> Tree:
    """The tokens stay as they are. Those that are not to be read get no relations."""
    relation = np.where(is_read, tokens.relation, np.int8(Rel.OTHER))
    no_markers, no_passives = np.full(len(tokens), NO_MARKER, np.int32), np.zeros(len(tokens), bool)
    given = Tree(tokens.lemma, tokens.tag, tokens.head, relation, no_markers, no_passives)
    tree = _lift_objects_of_prepositions(given, _markers(given))
    tree.passive[_passives(tree)] = True
    return tree


def _markers(tree: Tree) -> Array:
    """ "In the house", "while reading", "to read", where the small word hangs on the content word."""
    marker, auxiliaries = tree.marker.copy(), tree.every(Rel.AUXILIARY, Rel.SUBORDINATOR)
    # The first of several counts, as in "out of the house"; but "in order to" is `to`.
    for small in (tree.every(Rel.SUBORDINATOR, Rel.CASE)[::-1], auxiliaries[tree.is_word(auxiliaries, TO)]):
        marker[tree.head[small]] = tree.lemma.codes[small]
    return marker


def _lift_objects_of_prepositions(tree: Tree, marker: Array) -> Tree:
    """ "Sat in the house", "kept from reading": spaCy hangs `house` on `in`, and the rules want it on `sat`."""
    content = np.append(tree.every(Rel.PREPOSITIONAL_OBJECT), tree.verbs(Rel.PREPOSITIONAL_CLAUSE))
    preposition = _outermost(tree, tree.head[content])
    attached = _first_conjunct(tree, preposition)
    heads_phrase = tree.bears(attached, Rel.PREPOSITION, Rel.AGENT, Rel.DATIVE)
    content, preposition, attached = content[heads_phrase], preposition[heads_phrase], attached[heads_phrase]

    head, relation, governor = tree.head.copy(), tree.relation.copy(), tree.head[attached]
    as_clause = np.where(tree.is_noun(governor), Rel.REDUCED, Rel.ADVERBIAL_CLAUSE)
    as_phrase = np.where(tree.bears(attached, Rel.AGENT), Rel.AGENT, Rel.OBLIQUE)
    relation[content] = np.where(tree.bears(content, Rel.PREPOSITIONAL_CLAUSE), as_clause, as_phrase)
    relation[attached] = relation[preposition] = Rel.OTHER
    head[content], marker[content] = governor, tree.lemma.codes[preposition]
    return Tree(tree.lemma, tree.tag, head, relation, marker, tree.passive)


def _outermost(tree: Tree, preposition: Array) -> Array:
    """ "He ran out of the house": the phrase goes by `out`, as it does in UD."""
    outer = tree.head[preposition]
    nested = (outer == preposition - 1) & tree.bears(outer, Rel.PREPOSITION) & (tree.tag[outer] != Tag.NOUN)
    return np.where(nested & ~tree.bears(preposition, Rel.CONJUNCT), outer, preposition)


def _first_conjunct(tree: Tree, preposition: Array) -> Array:
    """ "He lived in Rome and in Paris": the second `in` attaches where the first does."""
    for _ in range(_LONGEST_CHAIN):
        preposition = np.where(tree.bears(preposition, Rel.CONJUNCT), tree.head[preposition], preposition)
    return preposition


def _passives(tree: Tree) -> Array:
    """ "Was read", "a book read by all", "had it mended", "was cut and sewn", "is old and worn"; not "is gone"."""
    bare = tree.verbs(Rel.REDUCED, Rel.OPEN_COMPLEMENT, Rel.ADVERBIAL_CLAUSE, Rel.ADJECTIVAL, Rel.CONJUNCT)
    bare = bare[tree.is_past_participle(bare) & ~tree.has(bare, Rel.AUXILIARY)]
    bare = bare[~tree.has(bare, Rel.OBJECT) | tree.is_word(bare, word_lists.GIVING | word_lists.NAMING)]
    is_conjunct = tree.bears(bare, Rel.CONJUNCT)
    marked = np.append(tree.head[tree.every(Rel.PASSIVE_AUXILIARY, Rel.PASSIVE_SUBJECT, Rel.AGENT)], bare[~is_conjunct])
    passive = tree.mark(marked[~tree.is_word(marked, word_lists.NEVER_PASSIVE)])
    conjuncts = bare[is_conjunct & ~tree.is_word(bare, word_lists.NEVER_PASSIVE)]
    passive[conjuncts[tree.is_word(tree.head[conjuncts], _BE) | (tree.tag[tree.head[conjuncts]] == Tag.ADJECTIVE)]] = (
        True
    )
    while len(joining := conjuncts[passive[tree.head[conjuncts]] & ~passive[conjuncts]]):
        passive[joining] = True
    return passive


def read_enhanced_graph(tokens: Tokens, tree: Tree) -> tuple[Tree, Arcs, Array]:
    """The tree with the labels' prepositions among its lemmas; the graph's arcs; and by token, whether it is whole.

    UD v1 lists only the edges that the basic tree lacks. A whole graph has one from the root.
    """
    assert tokens.enhanced
    graph = tokens.enhanced
    named = Coded.of([tags.label_preposition(label) for label in graph.label.values.to_pylist()])
    merged = Coded.of(pa.concat_arrays([tree.lemma.values, named.values]))
    codes: Array = merged.codes[len(tree.lemma.values) :][named.codes]
    relation = graph.label.map(tags.relation)
    is_oblique, is_named = one_of(relation, Rel.OBLIQUE, Rel.NOMINAL), ~named.is_in([""])[graph.label.codes]
    preposition = np.where(is_named, codes[graph.label.codes], tree.marker[graph.dependent])
    arcs = Arcs.given(graph.head, graph.dependent, relation, np.where(is_oblique, preposition, NO_MARKER))
    is_whole = np.zeros(tokens.sentence_count, bool)
    is_whole[tokens.sentence[graph.dependent[graph.label.is_in(["root", "ROOT"])]]] = True
    return replace(tree, lemma=Coded(tree.lemma.codes, merged.values)), arcs, is_whole[tokens.sentence]
