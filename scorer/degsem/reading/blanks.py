"""A blank has no role until the parser sees a word there, so a bland one stands in for it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from degsem.reading.function_words import DETERMINERS
from degsem.reading.sentences import BLANK
from degsem_core.base import names
from degsem_core.base.errors import DegsemError

_NOUN, _VERB = "thing", "put"  # the verb has one form for the present, the past and the participle
_EITHER = "work"  # "started to ___", "walked to ___": the parser decides


class Filled(NamedTuple):
    text: str
    stand_in: str
    later: int  # how often the same word comes after it

    def position(self, forms: Sequence[str]) -> int:
        places = [place for place, form in enumerate(forms) if form == self.stand_in]
        return places[max(len(places) - 1 - self.later, 0)]


def fill_blank(text: str, word_class: str | None) -> Filled:
    """A text without a blank has it at its end. `word_class` is the filler's, if that is known."""
    before, *rest = BLANK.split(text)
    if len(rest) > 1:
        raise DegsemError(f"{text[:80]!r} has {len(rest)} blanks. Ask about one at a time.")
    after = rest[0] if rest else "."
    previous, following = re.findall(r"\w+", before.lower())[-1:], re.findall(r"^\s*(\w+)", after.lower())
    if set(previous) & DETERMINERS or word_class == names.NOUN:
        stand_in = _NOUN
    elif set(following) & DETERMINERS or word_class == names.VERB:
        stand_in = _VERB
    else:
        stand_in = _EITHER
    later = len(re.findall(rf"\b{stand_in}\b", after))
    return Filled(f"{before.rstrip()} {stand_in} {after.lstrip()}".strip(), stand_in, later)
