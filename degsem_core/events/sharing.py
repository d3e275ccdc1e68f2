"""Arguments that the basic tree gives to one word, and that belong to others too."""

import numpy as np

from degsem_core.base.arrays import Array, join
from degsem_core.corpus.tags import Rel, Tag
from degsem_core.corpus.tokens import Tokens, one_of
from degsem_core.events.arcs import NO_PREPOSITION, Arcs

_SUBJECTS = (Rel.SUBJECT, Rel.PASSIVE_SUBJECT, Rel.FILLER_SUBJECT)
_COMPLEMENTS = (Rel.OBJECT, Rel.OBLIQUE, Rel.NOMINAL, Rel.AGENT)
# "Went and bought a book" is one action, whose complements are the second verb's alone.
_LIGHT_FIRST_VERBS = ("go", "come", "try", "sit", "stand", "stop", "turn", "stay", "wait", "run", "return")
_LONGEST_CHAIN_BITS = 10


def _lend(arcs: Arcs, borrowers: Array, lenders: Array) -> Arcs:
    """Copies of each lender's arcs, under its borrower."""
    arcs = arcs[np.argsort(arcs.head, kind="stable")]
    borrower, arc = join(lenders, arcs.head)
    return arcs[arc].under(borrowers[borrower])


def _follow(pointer: Array, rows: Array) -> Array:
    """Where the pointers from some rows end. Other rows point at themselves."""
    for _ in range(_LONGEST_CHAIN_BITS):
        further = pointer[pointer[rows]]
        if np.array_equal(further, pointer[rows]):
            break
        pointer[rows] = further
    return pointer[rows]


def share_subjects(tokens: Tokens, arcs: Arcs) -> Arcs:
    """ "The student reads and writes", "the student wants to read", "she asked the student to read"."""
    subjects = arcs[one_of(arcs.relation, *_SUBJECTS)]
    borrowers = tokens.where(Rel.CONJUNCT, Rel.OPEN_COMPLEMENT)
    borrowers = borrowers[~tokens.mark(subjects.head)[borrowers]]

    objects = arcs[one_of(arcs.relation, Rel.OBJECT, Rel.DATIVE)]
    governor = tokens.head[borrowers]
    controlled = (tokens.relation[borrowers] == Rel.OPEN_COMPLEMENT) & tokens.mark(objects.head)[governor]
    controlled &= ~tokens.lemma[governor].is_in(["promise"])
    subjects = subjects + (by_objects := _lend(objects, borrowers[controlled], governor[controlled]))

    borrowers = borrowers[~controlled]
    lender = np.arange(len(tokens))
    lender[borrowers] = tokens.head[borrowers]
    borrowed = by_objects + _lend(subjects, borrowers, _follow(lender, borrowers))
    borrowed = borrowed[borrowed.relation != Rel.FILLER_SUBJECT]
    # The borrower's own voice decides later whether this subject is passive.
    return arcs + Arcs.of(borrowed.head, borrowed.dependent, Rel.SUBJECT)


def share_complements(tokens: Tokens, arcs: Arcs, passive: Array) -> Arcs:
    """ "The store buys and sells cameras": UD hangs `cameras` on the first verb, and spaCy on the last."""
    second = tokens.where(Rel.CONJUNCT)
    second = second[one_of(tokens.tag[second], Tag.VERB, Tag.PARTICIPLE)]
    second = second[~tokens.has_dependent(*_SUBJECTS)[second]]
    first = tokens.head[second]
    complements = arcs[one_of(arcs.relation, *_COMPLEMENTS)]
    complements = complements[complements.dependent > complements.head]

    forward = _lend(complements, second, first)
    forward = forward[forward.dependent > forward.head]

    adjacent = (second - first == 2) & (passive[first] == passive[second]) & ~tokens.mark(complements.head)[first]
    adjacent &= ~tokens.lemma[first].is_in(_LIGHT_FIRST_VERBS)
    return arcs + forward + _lend(complements, first[adjacent], second[adjacent])


def add_conjuncts(tokens: Tokens, arcs: Arcs, preposition: Array) -> Arcs:
    """ "The student reads books and papers": both are objects. A conjunct keeps a preposition of its own."""
    conjuncts = tokens.where(Rel.CONJUNCT)
    # In "he is a teacher and reads", UD conjoins a verb to a noun.
    conjuncts = conjuncts[~one_of(tokens.tag[conjuncts], Tag.VERB, Tag.PARTICIPLE, Tag.AUXILIARY)]
    previous = np.arange(len(tokens))
    previous[conjuncts] = tokens.head[conjuncts]
    first = _follow(previous, conjuncts)
    order = np.argsort(first, kind="stable")

    coordinated = arcs[tokens.mark(first)[arcs.dependent]]
    arc, match = join(coordinated.dependent, first[order])
    added, conjunct = coordinated[arc], conjuncts[order][match]
    own = np.where(added.preposition == NO_PREPOSITION, NO_PREPOSITION, preposition[conjunct])
    added = Arcs(added.head, conjunct, added.relation, np.where(own == NO_PREPOSITION, added.preposition, own))
    # In "the book she read and a pen", `pen` is no antecedent.
    in_own_clause = (tokens.head[added.head] == coordinated.dependent[arc]) & (conjunct > added.head)
    return arcs + added[~in_own_clause]
