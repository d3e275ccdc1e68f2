"""Arguments that the basic tree gives to one conjunct, and that belong to the others too."""

import numpy as np

from degsem_core.base.arrays import Array, join
from degsem_core.corpus.tags import Rel, Tag
from degsem_core.events.arcs import Arcs
from degsem_core.events.rules.chains import follow
from degsem_core.events.tree import NO_MARKER, Tree, words

_COMPLEMENTS = (Rel.OBJECT, Rel.OBLIQUE, Rel.NOMINAL, Rel.AGENT)
# In "smiled and took her hand" or "went and bought a book", what follows is the second verb's alone.
_COMPLETE_ALONE = words(
    "advance agree appear approach arise arrive awake bend blush bow come cough cry die enter escape fail fall flee "
    "frown get go grin groan halt hesitate kneel laugh leave listen look nod pause retire return rise run shiver shrug "
    "shudder sigh sit smile speak stand stare start stay stoop stop survive tremble try turn wait wake weep"
)


def complement_of_first_verb(tree: Tree, arcs: Arcs) -> Arcs:
    """ "The store buys and sells cameras", as UD has it: `cameras` hangs on `buys`, but comes after both verbs."""
    second = _second_verbs(tree)
    shared = _complements(arcs).lent(tree.head[second], second)
    return arcs + shared[(shared.dependent > shared.head) & ~tree.has(shared.head, *_COMPLEMENTS)]


def complement_of_last_verb(tree: Tree, arcs: Arcs) -> Arcs:
    """ "The store buys and sells cameras", as spaCy has it: `cameras` hangs on `sells`."""
    second, complements = _second_verbs(tree), _complements(arcs)
    second = second[second - tree.head[second] == 2]
    first = tree.head[second]
    is_bare = ~tree.is_among(first, complements.head) & ~tree.is_word(first, _COMPLETE_ALONE)
    shares = is_bare & (tree.is_passive(first) == tree.is_passive(second))
    return arcs + complements.lent(second[shares], first[shares])


def _second_verbs(tree: Tree) -> Array:
    verb = tree.verbs(Rel.CONJUNCT)
    return verb[~tree.has_own_subject(verb)]


def _complements(arcs: Arcs) -> Arcs:
    return arcs[arcs.are(*_COMPLEMENTS) & (arcs.dependent > arcs.head)]


def subject_of_both_verbs(tree: Tree, arcs: Arcs) -> Arcs:
    """ "The student reads and writes"."""
    second = tree.every(Rel.CONJUNCT)
    second = second[~tree.is_among(second, arcs.heads_of(*Rel.SUBJECTS))]
    return arcs + Arcs.new(second, tree.head[second], Rel.BORROWED_SUBJECT)


def conjoined_nouns(tree: Tree, arcs: Arcs) -> Arcs:
    """ "The student reads books and papers": both are objects. A conjunct keeps a preposition of its own."""
    later = tree.every(Rel.CONJUNCT)
    # In "he is a teacher and reads", UD conjoins a verb to a noun.
    later = later[~tree.is_verb(later) & (tree.tag[later] != Tag.AUXILIARY) & ~tree.has_own_subject(later)]
    first = follow(len(tree), later, tree.head[later])
    order = np.argsort(first, kind="stable")
    coordinated = arcs[tree.is_among(arcs.dependent, first)]
    arc, match = join(coordinated.dependent, first[order])
    copies, conjunct = coordinated[arc], later[order][match]

    has_own = (copies.preposition != NO_MARKER) & tree.has_marker(conjunct)
    preposition = np.where(has_own, tree.marker[conjunct], copies.preposition)
    # In "the book she read and a pen", `pen` is no antecedent.
    comes_after_clause = (copies.dependent < copies.head) & (copies.head < conjunct)
    return arcs + copies.changed(slice(None), dependent=conjunct, preposition=preposition)[~comes_after_clause]
