"""The word classes, relations and entities that the event rules know, and each scheme's names for them."""

import re
from functools import lru_cache

from degsem_core.base.names import PLACEHOLDERS


class Tag:
    OTHER, PUNCTUATION, PREPOSITION, PRONOUN, ADJECTIVE, NOUN, NAME, VERB, PARTICIPLE, AUXILIARY = range(10)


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
        COORDINATOR,
    ) = range(25)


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
    (r"V[BVH][DGPZ]?", Tag.VERB),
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
    Rel.COORDINATOR: "cc",
    Rel.OTHER: "nmod:poss nmod:desc nsubj:outer",
}
_RELATIONS = {label: relation for relation, labels in _LABELS.items() for label in labels.split()}
_NOT_PREPOSITIONS = {"tmod", "npmod", "unmarked", "arg", "agent"}

_ENTITY_LABELS = {
    "PERSON": "PERSON PER",
    "ORGANIZATION": "ORGANIZATION ORGANISATION ORG",
    "LOCATION": "LOCATION LOC GPE CITY COUNTRY STATE_OR_PROVINCE",
}
_ENTITIES = {label: PLACEHOLDERS.index(name) for name, labels in _ENTITY_LABELS.items() for label in labels.split()}


@lru_cache(maxsize=4096)
def penn_tag(name: str) -> int:
    return next((tag for pattern, tag in _PENN if re.fullmatch(pattern, name.upper())), Tag.OTHER)


def conllu_tag(columns: str) -> int:
    """The class that UPOS, XPOS and FEATS give together."""
    universal, penn, features = columns.upper().split("\t")
    if universal not in _UNIVERSAL and universal not in _OTHER_UNIVERSAL:
        return penn_tag(universal if penn == "_" else penn)
    participle = penn_tag(penn) == Tag.PARTICIPLE or ("VERBFORM=PART" in features and "TENSE=PAST" in features)
    return Tag.PARTICIPLE if universal == "VERB" and participle else _UNIVERSAL.get(universal, Tag.OTHER)


@lru_cache(maxsize=4096)
def relation(label: str) -> int:
    """The relation of a label's longest known prefix: `nsubj:pass:xsubj` is a passive subject."""
    parts = label.lower().split(":")
    return _RELATIONS.get(":".join(parts[:2]), _RELATIONS.get(parts[0], Rel.OTHER))


def label_preposition(label: str) -> str:
    """The first word of the preposition in an enhanced label: `in` for `nmod:in_front_of`."""
    subtype = [*label.lower().split(":"), ""][1]
    return "" if subtype in _NOT_PREPOSITIONS else subtype.partition("_")[0]


def entity(label: str) -> int:
    """An index into PLACEHOLDERS; 0 is the plain NAME."""
    return _ENTITIES.get(re.sub(r"^[BIESLU]-", "", label.upper()), 0)


def misc_entity(misc: str) -> int:
    found = re.search(r"(?:^|\|)(?:NER?|ENT(?:ITY)?|ENT_TYPE)=([^|]+)", misc, re.IGNORECASE)
    return entity(found[1]) if found else 0
