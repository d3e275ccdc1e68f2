"""The word classes and relations that the event rules know, and each scheme's names for them."""

import re
from functools import lru_cache


class Tag:
    OTHER, PUNCTUATION, PREPOSITION, PRONOUN, ADJECTIVE, NOUN, NAME, VERB, PARTICIPLE, ING_FORM, AUXILIARY = range(11)
    VERBS = (VERB, PARTICIPLE, ING_FORM)


class Rel:
    (
        OTHER,
        SUBJECT,
        PASSIVE_SUBJECT,
        OBJECT,
        DATIVE,
        OBLIQUE,
        AGENT,
        NOMINAL,  # UD's nmod: an oblique where it hangs on a verb
        ADJECTIVAL,
        COMPOUND,
        FILLER_SUBJECT,  # expletive or clausal: no participant, but the verb borrows no other subject
        CONJUNCT,
        OPEN_COMPLEMENT,
        CLAUSE,
        RELATIVE,
        REDUCED,
        ADVERBIAL_CLAUSE,
        ADVERB,
        AUXILIARY,
        PASSIVE_AUXILIARY,
        PARTICLE,
        CASE,
        PREPOSITION,  # a preposition that heads its phrase, as in spaCy's and Stanford's schemes
        PREPOSITIONAL_OBJECT,
        PREPOSITIONAL_CLAUSE,  # "from climbing", in those schemes
        SUBORDINATOR,
        COORDINATOR,
        BORROWED_SUBJECT,  # only the rules use it: from a verb to the one whose subject it shares
    ) = range(28)
    SUBJECTS = (SUBJECT, PASSIVE_SUBJECT, FILLER_SUBJECT, BORROWED_SUBJECT)


_UNIVERSAL = {
    "NOUN": Tag.NOUN,
    "PROPN": Tag.NAME,
    "VERB": Tag.VERB,
    "AUX": Tag.AUXILIARY,
    "ADJ": Tag.ADJECTIVE,
    "PRON": Tag.PRONOUN,
    "ADP": Tag.PREPOSITION,
    "PUNCT": Tag.PUNCTUATION,
    "SPACE": Tag.PUNCTUATION,
}
_OTHER_UNIVERSAL = {"ADV", "CCONJ", "CONJ", "DET", "INTJ", "NUM", "PART", "SCONJ", "SYM", "X"}

# Penn tags and TreeTagger's variants of them.
_PENN = (
    (r"NNS?", Tag.NOUN),
    (r"N?NPS?", Tag.NAME),
    (r"V[BVH]N", Tag.PARTICIPLE),
    (r"V[BVH]G", Tag.ING_FORM),
    (r"V[BVH][DPZ]?", Tag.VERB),
    (r"MD", Tag.AUXILIARY),
    (r"JJ[RS]?", Tag.ADJECTIVE),
    (r"PR?P|WP|WDT|EX", Tag.PRONOUN),
    (r"IN|TO", Tag.PREPOSITION),
    (r"SENT|HYPH|NFP|-[LR]RB-|[.,:()`'\"]+", Tag.PUNCTUATION),
)

_LABELS = {
    Rel.SUBJECT: "nsubj",
    Rel.PASSIVE_SUBJECT: "nsubj:pass nsubjpass",
    Rel.OBJECT: "obj dobj",
    Rel.DATIVE: "iobj dative",
    Rel.OBLIQUE: "obl npadvmod tmod",
    Rel.AGENT: "obl:agent nmod:agent agent",
    Rel.NOMINAL: "nmod",
    Rel.ADJECTIVAL: "amod",
    Rel.COMPOUND: "compound nn",
    Rel.FILLER_SUBJECT: "expl csubj csubjpass",
    Rel.CONJUNCT: "conj",
    Rel.OPEN_COMPLEMENT: "xcomp acomp oprd",
    Rel.CLAUSE: "ccomp",
    Rel.RELATIVE: "acl:relcl relcl rcmod",
    Rel.REDUCED: "acl partmod vmod",
    Rel.ADVERBIAL_CLAUSE: "advcl",
    Rel.ADVERB: "advmod",
    Rel.AUXILIARY: "aux cop",
    Rel.PASSIVE_AUXILIARY: "aux:pass auxpass",
    Rel.PARTICLE: "compound:prt prt",
    Rel.CASE: "case",
    Rel.PREPOSITION: "prep",
    Rel.PREPOSITIONAL_OBJECT: "pobj",
    Rel.PREPOSITIONAL_CLAUSE: "pcomp",
    Rel.SUBORDINATOR: "mark",
    Rel.COORDINATOR: "cc",
    Rel.OTHER: "nmod:poss nmod:desc nsubj:outer root det punct dep nummod num number appos attr poss possessive neg "
    "flat fixed mwe name goeswith list parataxis discourse vocative intj meta orphan remnant reparandum dislocated "
    "foreign clf preconj predet quantmod complm infmod purpcl rel ref abbrev nounmod hmod hyph subtok",
}
_RELATIONS = {label: relation for relation, labels in _LABELS.items() for label in labels.split()}
_NOT_PREPOSITIONS = {"tmod", "npmod", "unmarked", "arg", "agent"}


@lru_cache(maxsize=4096)
def penn_tag(name: str) -> int:
    return next((tag for pattern, tag in _PENN if re.fullmatch(pattern, name.upper())), Tag.OTHER)


def conllu_tag(columns: str) -> int:
    """The class that UPOS, XPOS and FEATS give together."""
    universal, penn, features = columns.upper().split("\t")
    if universal not in _UNIVERSAL and universal not in _OTHER_UNIVERSAL:
        return penn_tag(universal if penn == "_" else penn)
    if universal != "VERB":
        return _UNIVERSAL.get(universal, Tag.OTHER)
    if "VERBFORM=PART" in features or "VERBFORM=GER" in features:
        return Tag.PARTICIPLE if "TENSE=PAST" in features else Tag.ING_FORM
    return penn_tag(penn) if penn_tag(penn) in Tag.VERBS else Tag.VERB


@lru_cache(maxsize=4096)
def relation(label: str) -> int:
    """The relation of a label's longest known prefix: `nsubj:pass:xsubj` is a passive subject."""
    parts = label.lower().split(":")
    return _RELATIONS.get(":".join(parts[:2]), _RELATIONS.get(parts[0], Rel.OTHER))


def is_known_label(label: str) -> bool:
    return label.lower().partition(":")[0] in _RELATIONS


def label_preposition(label: str) -> str:
    """The first word of the preposition in an enhanced label: `in` for `nmod:in_front_of`."""
    subtype = [*label.lower().split(":"), ""][1]
    return "" if subtype in _NOT_PREPOSITIONS else subtype.partition("_")[0]
