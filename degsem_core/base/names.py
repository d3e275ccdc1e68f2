"""How lexemes and roles are spelt."""

NOUN, VERB, ADJECTIVE = CLASSES = ("N", "V", "J")
PLACEHOLDERS = ("NAME", "PERSON", "ORGANIZATION", "LOCATION")
PLACEHOLDER_LEXEMES = tuple(f"{name}/{NOUN}" for name in PLACEHOLDERS)
MAX_LEMMA_BYTES = 60

ROOT, SUBJECT, OBJECT = "root", "nsubj", "obj"
VERB_ROLES = (SUBJECT, OBJECT, "iobj", "obl")
NOUN_ROLES = ("amod", "compound", "nmod")
ROLES = (ROOT, *VERB_ROLES, *NOUN_ROLES)
PREPOSITIONAL_ROLES = ("obl", "nmod")


def lemma_of(lexeme: str) -> str:
    return lexeme[:-2]


def class_of(lexeme: str) -> str:
    return lexeme[-1]


def base_role(role: str) -> str:
    """`obl` for `obl:in`."""
    return role.partition(":")[0]
