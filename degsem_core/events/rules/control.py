"""Who is the subject of a verb that has none of its own. The first rule that applies decides."""

from dataclasses import replace

import numpy as np

from degsem_core.base.arrays import Array
from degsem_core.corpus.tags import Rel, Tag
from degsem_core.events import word_lists
from degsem_core.events.arcs import Arcs
from degsem_core.events.rules.chains import follow
from degsem_core.events.tree import NOBODY, Tree, words

_BE = words("be")
_BY_THE_SUBJECT = words("appear continue decide fail happen hope manage promise refuse seem tend")
# Their object is what their subject puts to use.
_USING = words("begin borrow buy devote do employ have need spend start take try use utilize utilise waste")
_ABOUT_AN_ACT = words("advise advocate allow entail include involve mean need permit recommend require suggest")
_TOUGH = words(
    "available cheap costly dangerous difficult easy expensive fun good hard heavy impossible interesting necessary "
    "pleasant possible safe simple tough useful worth"
)
_SENDING = words(
    "appoint ask assign bring call choose commission dispatch elect hire invite lead order pay recruit select send "
    "summon"
)
_KEEPING_OR_BLAMING = words(
    "accuse arrest ban bar blame charge coerce condemn congratulate convict credit criticise criticize deter "
    "disqualify discourage dissuade exclude fine forbid forgive hinder inhibit keep praise preclude prevent prohibit "
    "prosecute protect punish reproach restrain reward save stop sue suspect thank trick"
)
_INTO_AN_ACT = words("from of for with into")
_OF_ANY_ACT = words("for of with as like about including to than")
_SAID_OF_THE_CLAUSE = words(
    "accord assume bar base begin compare concern consider depend describe exclude expect follow give grant include "
    "judge lead mean oppose provide regard result start suppose"
)
_HOLDING = words(
    "announce earn express feel find gain get have lack launch lose make mount obtain receive reserve retain seek take "
    "win"
)


def _subjectless(tree: Tree, arcs: Arcs, verb: Array) -> Array:
    return verb[~tree.is_among(verb, arcs.heads_of(*Rel.SUBJECTS))]


def _shares_subject(verb: Array, lender: Array) -> Arcs:
    return Arcs.new(verb, lender, Rel.BORROWED_SUBJECT)


def nobody_controls(tree: Tree, arcs: Arcs) -> Arcs:
    """ "The aim is to win", "the job involves driving", "a knife was used to cut it": no one is said to do so."""
    verb = tree.verbs(Rel.OPEN_COMPLEMENT)
    governor = tree.head[verb]
    names_an_act = tree.is_word(governor, _BE) & tree.is_infinitive(verb) & ~tree.is_passive(verb)
    names_an_act |= tree.is_word(governor, _ABOUT_AN_ACT) & tree.is_ing_form(verb)
    verb = _subjectless(tree, arcs, verb[names_an_act | (tree.is_word(governor, _USING) & tree.is_passive(governor))])
    return arcs + Arcs.new(verb, verb, Rel.FILLER_SUBJECT)


def tough_adjective(tree: Tree, arcs: Arcs) -> Arcs:
    """ "The book is easy to read": `book` reads nothing."""
    verb = tree.verbs(Rel.OPEN_COMPLEMENT, Rel.ADVERBIAL_CLAUSE)
    verb = _subjectless(tree, arcs, verb[tree.is_word(tree.head[verb], _TOUGH)])
    return arcs + Arcs.new(verb, verb, Rel.FILLER_SUBJECT)


def object_controls(tree: Tree, arcs: Arcs) -> Arcs:
    """ "She asked the student to read", "sent him to fetch it", "kept him from leaving": the object does so.

    Not so in "she promised him to read", "spent weeks reading" or "used a knife to cut it".
    """
    complement, adverbial = tree.every(Rel.OPEN_COMPLEMENT), tree.verbs(Rel.ADVERBIAL_CLAUSE)
    complement = complement[~tree.is_word(tree.head[complement], _USING | _BY_THE_SUBJECT)]
    verb = _subjectless(tree, arcs, np.append(complement, adverbial[_is_done_by_the_object(tree, adverbial)]))
    verb = verb[~tree.is_passive(tree.head[verb])]
    objects = arcs[arcs.are(Rel.OBJECT, Rel.DATIVE)]
    borrowed = objects.lent(tree.head[verb], verb)
    # In "gave him time to read" and "asked leave to go", the last noun is no one.
    is_no_one = tree.is_word(borrowed.dependent, word_lists.TIMES | word_lists.WITH_INFINITIVE)
    is_no_one |= borrowed.are(Rel.OBJECT) & tree.has(tree.head[borrowed.head], Rel.DATIVE)
    return arcs + borrowed[~is_no_one].changed(slice(None), relation=Rel.SUBJECT)


def _is_done_by_the_object(tree: Tree, verb: Array) -> Array:
    governor = tree.head[verb]
    is_sent = tree.is_word(governor, _SENDING) & tree.is_infinitive(verb)
    return is_sent | (tree.is_word(governor, _KEEPING_OR_BLAMING) & tree.is_marked_by(verb, _INTO_AN_ACT))


def subject_controls(tree: Tree, arcs: Arcs) -> Arcs:
    """ "The student wants to read", "was asked to read", "was kept from reading", "spent weeks reading"."""
    adverbial = tree.verbs(Rel.ADVERBIAL_CLAUSE)
    adverbial = adverbial[tree.is_passive(tree.head[adverbial])]
    verb = np.append(tree.every(Rel.OPEN_COMPLEMENT), adverbial[_is_done_by_the_object(tree, adverbial)])
    verb = _subjectless(tree, arcs, verb)
    return arcs + _shares_subject(verb, tree.head[verb])


def purpose_clause(tree: Tree, arcs: Arcs) -> Arcs:
    """ "The crew took three days to reach the island". In the passive "was sold to pay debts", who is unsaid."""
    verb = _adverbials(tree, arcs)
    governor = tree.head[verb]
    verb = verb[tree.is_infinitive(verb) & tree.is_verb(governor) & ~tree.is_passive(governor)]
    return arcs + _shares_subject(verb, tree.head[verb])


def adverbial_participle(tree: Tree, arcs: Arcs) -> Arcs:
    """ "The storm hit the barn, killing two cows", "he left after eating", "built in 1900, the house still stands".

    After a passive, as in "bread is made by mixing flour", who does the mixing is unsaid.
    """
    verb = _adverbials(tree, arcs)
    governor = tree.head[verb]
    is_active = tree.is_ing_form(verb) & ~tree.is_passive(governor)
    is_active &= ~tree.is_marked_by(verb, _OF_ANY_ACT) | (tree.is_verb(governor) & ~tree.has(governor, Rel.OBJECT))
    is_passive = tree.is_passive(verb) & ~tree.is_infinitive(verb) & ~tree.is_marked_by(verb, _OF_ANY_ACT)
    verb = verb[(is_active | is_passive) & ~tree.is_word(verb, _SAID_OF_THE_CLAUSE)]
    return arcs + _shares_subject(verb, tree.head[verb])


def _adverbials(tree: Tree, arcs: Arcs) -> Array:
    verb = tree.verbs(Rel.ADVERBIAL_CLAUSE)
    return _subjectless(tree, arcs, verb[~tree.has_own_subject(verb)])


def noun_with_infinitive(tree: Tree, arcs: Arcs) -> Arcs:
    """ "The student had time to read", "was given time to read", "they gave the student time to read"."""
    verb = tree.verbs(Rel.REDUCED, Rel.RELATIVE)
    noun = tree.head[verb]
    verb = verb[
        tree.is_infinitive(verb) & tree.bears(noun, Rel.OBJECT) & tree.is_word(noun, word_lists.WITH_INFINITIVE)
    ]
    verb = _subjectless(tree, arcs, verb)
    governor = tree.head[tree.head[verb]]
    is_given = tree.is_word(governor, word_lists.GIVING)
    by_subject = np.where(tree.is_passive(governor), is_given, tree.is_word(governor, _HOLDING))
    recipient = tree.dependent(governor, tree.every(Rel.DATIVE))
    by_recipient = is_given & ~by_subject & (recipient != NOBODY)
    by_recipient &= tree.tag[recipient] != Tag.PREPOSITION
    received = Arcs.new(verb[by_recipient], recipient[by_recipient], Rel.SUBJECT)
    return arcs + _shares_subject(verb[by_subject], governor[by_subject]) + received


def pass_subjects_down(tree: Tree, arcs: Arcs) -> Arcs:
    """ "The student came and tried to read": each verb that borrows a subject gets it from the top of its chain."""
    links, subjects = arcs[arcs.are(Rel.BORROWED_SUBJECT)], arcs[arcs.are(Rel.SUBJECT, Rel.PASSIVE_SUBJECT)]
    link, found = subjects.of_each(follow(len(tree), links.head, links.dependent))
    # The borrower's own voice decides later whether this subject is passive. Its rule is the one that linked it.
    return arcs + replace(Arcs.given(links.head[link], found.dependent, Rel.SUBJECT), rules=links.rules[link])
