"""A role's cell as people fill it in: "The journalist", "has won", "game.", "with a knife", "NA"."""

import re
import unicodedata
from itertools import dropwhile, takewhile
from typing import NamedTuple

from degsem.reading import function_words as known
from degsem.reading.lexicon import Lexicon, Word
from degsem_core.base import names

_MISSING = {"NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL"}
_WORD = re.compile(r"[^\W_]+(?:[-'’_/][^\W_]+)*")


class Cell(NamedTuple):
    word: Word | None
    note: str = ""
    is_misleading: bool = False  # its row is not to be scored


def is_missing(text: str) -> bool:
    return text in _MISSING or not _WORD.search(text)


def words_of(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFC", text))


def read_cell(lexicon: Lexicon, text: str, word_class: str, role: str) -> Cell:
    if is_missing(text):
        return Cell(None)
    tokens = words_of(text)
    if word_class == names.VERB and _is_passive([token.lower() for token in tokens]):
        return Cell(None, f"{text!r} looks passive: give the verb in the active, or the whole sentence", True)
    if role in names.PREPOSITIONAL_ROLES and tokens[1:] and tokens[0].lower() in known.PREPOSITIONS:
        role = lexicon.role(f"{role}:{tokens[0].lower()}")
    word = _verb(lexicon, tokens) if word_class == names.VERB else _noun(lexicon, tokens, word_class)
    word = word._replace(role=role)
    if not tokens[1:]:
        return Cell(word)
    return Cell(word._replace(typed=""), f"{text!r} is read as {word}")


def _is_passive(tokens: list[str]) -> bool:
    """ "was bitten", "got bitten by"; not "was biting"."""
    after_be = list(dropwhile(lambda token: token not in known.BE, tokens))
    verbs = [token for token in after_be if not _is_beside_verb(token)]
    return (bool(verbs) and not verbs[0].endswith("ing")) or (len(tokens) > 1 and tokens[-1] == "by")


def _is_beside_verb(token: str) -> bool:
    token = token.lower()
    return token in known.AUXILIARIES or token in known.NEGATORS or token.endswith(("n't", "n’t", "ly"))


def _verb(lexicon: Lexicon, tokens: list[str]) -> Word:
    """ "has quickly picked up" is `pick_up` where the graph has that, and else `pick`."""
    verb, *rest = list(dropwhile(_is_beside_verb, tokens[:-1] or tokens)) or tokens[-1:]
    particle = (rest or tokens[-1:])[0] if tokens[-1] != verb else ""
    word = lexicon.word(verb, names.VERB)
    phrasal = f"{names.lemma_of(word.lexeme)}_{particle.lower()}/{names.VERB}"
    return lexicon.word(phrasal, names.VERB) if lexicon.node(phrasal) >= 0 else word


def _noun(lexicon: Lexicon, tokens: list[str], word_class: str) -> Word:
    """ "a hot cup of tea" is `cup`, unless the model knows the words together."""
    if len(tokens) == 1 and tokens[0].lower() in known.PEOPLE:
        return lexicon.pronoun(tokens[0])
    phrase = list(dropwhile(lambda token: token.lower() in known.FUNCTION_WORDS, tokens)) or tokens[-1:]
    phrase = phrase[:1] + list(takewhile(lambda token: token.lower() not in known.FUNCTION_WORDS, phrase[1:]))
    whole = lexicon.word("_".join(phrase), word_class)
    return whole if whole.node >= 0 or whole.row >= 0 else lexicon.word(phrase[-1], word_class)
