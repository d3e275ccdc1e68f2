"""Roles as users write them."""

import re

from degsem_core.base import names
from degsem_core.base.errors import DegsemError, suggest

CORE_ROLES = (names.SUBJECT, names.ROOT, names.OBJECT)
_OTHER_NAMES = {
    names.SUBJECT: ("subject", "subj", "agent"),
    names.ROOT: ("verb", "predicate"),
    names.OBJECT: ("dobj", "object", "patient", "theme"),
    "obl": ("instrument", "location", "time", "recipient", "oblique"),
    "amod": ("adjective",),
}
ROLE_NAMES = {role: role for role in names.ROLES} | {name: role for role, each in _OTHER_NAMES.items() for name in each}


def as_role(text: str) -> str | None:
    name, colon, preposition = text.strip().lower().partition(":")
    base = ROLE_NAMES.get(name)
    if not colon:
        return base
    return (
        f"{base}:{preposition}" if base in names.PREPOSITIONAL_ROLES and re.fullmatch("[a-z]+", preposition) else None
    )


def read_role(text: str, within: str = "") -> str:
    role = as_role(text)
    if role is None:
        raise DegsemError(
            f"Unknown role {text!r}{within and f' in {within!r}'}.{suggest(names.base_role(text.lower()), ROLE_NAMES)} "
            f"The roles are {', '.join(names.ROLES)}, obl:PREP and nmod:PREP."
        )
    return role


def default_class(role: str, noun_headed: bool = False) -> str:
    if role == names.ROOT:
        return names.NOUN if noun_headed else names.VERB
    return names.ADJECTIVE if role == "amod" else names.NOUN


def is_noun_headed(roles: list[str]) -> bool:
    """Whether these roles can only be those of a noun phrase, as in "red:amod book:root"."""
    others = {names.base_role(role) for role in roles} - {names.ROOT}
    return bool(others) and others <= set(names.NOUN_ROLES)
