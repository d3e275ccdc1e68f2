"""Roles as users write them."""

import re

from degsem_core.base import names
from degsem_core.base.errors import DegsemError, suggest

CORE_ROLES = (names.SUBJECT, names.ROOT, names.OBJECT)
_ALIASES = {"dobj": names.OBJECT}


def as_role(text: str) -> str | None:
    base, colon, preposition = text.strip().lower().partition(":")
    base = _ALIASES.get(base, base)
    if not colon:
        return base if base in names.ROLES else None
    return (
        f"{base}:{preposition}" if base in names.PREPOSITIONAL_ROLES and re.fullmatch("[a-z]+", preposition) else None
    )


def read_role(text: str, within: str = "") -> str:
    role = as_role(text)
    if role is None:
        hint = suggest(text.lower(), names.ROLES) or suggest(names.base_role(text.lower()), names.ROLES)
        raise DegsemError(
            f"Unknown role {text!r}{within and f' in {within!r}'}.{hint} "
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
