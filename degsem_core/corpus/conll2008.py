"""PukWaC's labels, in which auxiliaries are heads, rewritten so that content verbs are."""

import numpy as np

from degsem_core.base.columns import Coded
from degsem_core.corpus.tags import Rel, Tag
from degsem_core.corpus.tokens import Tokens, one_of

_PLAIN = {
    "SBJ": Rel.SUBJECT,
    "OBJ": Rel.OBJECT,
    "IOBJ": Rel.DATIVE,
    "LGS": Rel.AGENT,
    "PMOD": Rel.PREPOSITIONAL_OBJECT,
    "COORD": Rel.CONJUNCT,
    "CC": Rel.COORDINATOR,
    "PRT": Rel.PARTICLE,
    "EXP": Rel.FILLER_SUBJECT,
}
_LONGEST_VERB_CHAIN = 5  # "may have been being read"


def relabel(tokens: Tokens, label: Coded) -> None:
    tokens.relation = label.map(lambda name: _PLAIN.get(name, Rel.OTHER))
    is_verb = one_of(tokens.tag, *Tag.VERBS, Tag.AUXILIARY)
    adverbial, modifier = label.is_in(["ADV", "TMP", "LOC", "DIR", "MNR"]), label.is_in(["NMOD"])
    rules = (
        ((adverbial | modifier) & (tokens.tag == Tag.PREPOSITION), Rel.PREPOSITION),
        (adverbial & one_of(tokens.tag, Tag.NOUN, Tag.NAME), Rel.OBLIQUE),
        (adverbial & (tokens.tag == Tag.OTHER), Rel.ADVERB),
        (adverbial & is_verb, Rel.ADVERBIAL_CLAUSE),
        (modifier & (tokens.tag == Tag.ADJECTIVE), Rel.ADJECTIVAL),
        (modifier & one_of(tokens.tag, Tag.NOUN, Tag.NAME), Rel.COMPOUND),
        (modifier & is_verb & (tokens.head < np.arange(len(tokens))), Rel.REDUCED),
        (label.is_in(["OBJ", "OPRD"]) & is_verb, Rel.OPEN_COMPLEMENT),
        (label.is_in(["PMOD"]) & is_verb, Rel.PREPOSITIONAL_CLAUSE),
        (label.is_in(["VMOD"]) & tokens.lemma.is_in(["to"]), Rel.AUXILIARY),
    )
    for rows, relation in rules:
        tokens.relation[rows] = relation
    _promote_main_verbs(tokens, np.flatnonzero(label.is_in(["VC"])))

    has_subject = tokens.has_dependent(Rel.SUBJECT)
    tokens.relation[has_subject & (tokens.relation == Rel.REDUCED)] = Rel.RELATIVE
    tokens.relation[has_subject & (tokens.relation == Rel.OPEN_COMPLEMENT)] = Rel.CLAUSE


def _promote_main_verbs(tokens: Tokens, chained: np.ndarray) -> None:
    """ "The book has been read": `read` takes the place and the dependents of `has` and `been`."""
    rows = np.arange(len(tokens))
    chained = chained[tokens.head[chained] != chained]
    # Of several verbs under one auxiliary, the later ones are conjuncts of the first.
    tokens.relation[chained] = Rel.CONJUNCT
    auxiliaries, first = np.unique(tokens.head[chained], return_index=True)
    chained = chained[first]
    main = rows.copy()
    main[auxiliaries] = chained
    for _ in range(_LONGEST_VERB_CHAIN):
        main[auxiliaries] = main[main[auxiliaries]]

    tops = auxiliaries[~tokens.mark(chained)[auxiliaries]]
    head = main[tokens.head]
    head[main[tops]] = head[tops]
    head[auxiliaries] = main[auxiliaries]
    tokens.relation[main[tops]] = tokens.relation[tops]
    tokens.head = head

    passive = tokens.lemma[auxiliaries].is_in(["be", "get", "are"]) & (tokens.tag[chained] == Tag.PARTICIPLE)
    tokens.relation[auxiliaries] = np.where(passive, Rel.PASSIVE_AUXILIARY, Rel.AUXILIARY)
