"""How lexemes and roles are spelt."""

NOUN, VERB, ADJECTIVE = CLASSES = ("N", "V", "J")
PLACEHOLDERS = ("NAME", "PERSON", "ORGANIZATION", "LOCATION")
PLACEHOLDER_LEXEMES = tuple(f"{name}/{NOUN}" for name in PLACEHOLDERS)
PRONOUN = (
    f"PRONOUN/{NOUN}"  # any personal pronoun that can only be a person; the learned model knows it, and no graph does
)
MAX_LEMMA_BYTES = 60

ROOT, SUBJECT, OBJECT = "root", "nsubj", "obj"
VERB_ROLES = (SUBJECT, OBJECT, "iobj", "obl")
NOUN_ROLES = ("amod", "compound", "nmod")
ROLES = (ROOT, *VERB_ROLES, *NOUN_ROLES)
PREPOSITIONAL_ROLES = ("obl", "nmod")
# By the role of the argument beside the verb. In a relative clause the head noun has the other.
PHRASE_KINDS = (SUBJECT, OBJECT, f"clause:{SUBJECT}", f"clause:{OBJECT}")


def lemma_of(lexeme: str) -> str:
    return lexeme[:-2]


def class_of(lexeme: str) -> str:
    return lexeme[-1]


def has_class(word: str) -> bool:
    return word[-2:-1] == "/" and class_of(word) in CLASSES


def is_phrasal(lexeme: str) -> bool:
    return "_" in lexeme and class_of(lexeme) == VERB


def without_particle(phrasal_verb: str) -> str:
    """`give/V` for `give_up/V`."""
    return f"{phrasal_verb.partition('_')[0]}/{VERB}"


def base_role(role: str) -> str:
    """`obl` for `obl:in`."""
    return role.partition(":")[0]


def role_kind(role: str) -> int:
    """Its place in ROLES, whatever its preposition."""
    return ROLES.index(base_role(role))
