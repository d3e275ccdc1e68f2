"""From a word as typed to its lexeme, its node in the graph and its vector."""

import logging
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from degsem.reading.roles import read_role
from degsem_core.base import names
from degsem_core.base.arrays import Array, commonest, find
from degsem_core.base.errors import suggest
from degsem_core.model.layout import Store
from degsem_core.model.space import as_keys

log = logging.getLogger("degsem")

UNKNOWN, PRONOUN = -1, -2  # in place of a node
_MISPARSE_RATIO = 20  # a "lemma" this much rarer than the word it inflects is the parser's slip
_SUGGESTED_FROM = 50_000
_FULL_SUGGESTIONS = 25  # finding near spellings takes a moment, so a flood of unknown words gets none
_ENDINGS = {
    names.NOUN: (("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe"), ("men", "man")),
    names.VERB: (("s", ""), ("es", ""), ("ies", "y"), ("ied", "y"), ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", "")),
    names.ADJECTIVE: (("er", "e"), ("er", ""), ("est", "e"), ("est", ""), ("ier", "y"), ("iest", "y")),
}


class Word(NamedTuple):
    lexeme: str
    role: str  # empty for a word that is in no event
    node: int  # in the graph, or UNKNOWN or PRONOUN
    row: int  # of its vector, or UNKNOWN
    typed: str = ""  # where it stands in for another word or role

    def __str__(self) -> str:
        return f"{self.lexeme}:{self.role}" if self.role else self.lexeme

    @property
    def is_pronoun(self) -> bool:
        return self.node == PRONOUN


class Lexicon:
    def __init__(self, store: Store, is_placeholder: Array) -> None:
        self._store, self._arrays, self.space = store, store.lexicon, store.words
        self.keys, self.frequency = self._arrays.lexemes, self._arrays.frequency
        self.vector_rows, self.borrows = self._arrays.vector_rows, self._arrays.borrows
        self.is_placeholder = is_placeholder
        self._found: dict[tuple[str, str, bool], Word] = {}
        self._reported: set[str] = set()

    def __len__(self) -> int:
        return len(self.keys)

    def spell(self, nodes: Array) -> list[str]:
        return [key.decode() for key in self.keys[nodes].tolist()]

    def node(self, lexeme: str) -> int:
        return int(find(self.keys, as_keys([lexeme]))[0])

    def offered(self, word_class: str | None = None, placeholders: bool = False) -> Array:
        """The nodes that a ranking may hold."""
        usable = ~self.is_placeholder | placeholders
        if word_class:
            usable &= self._arrays.classes == names.CLASSES.index(word_class)
        return np.flatnonzero(usable)

    def of_another_class(self, nodes: Array, word_class: str) -> Array:
        return (nodes >= 0) & (self._arrays.classes[nodes] != names.CLASSES.index(word_class))

    def word(self, text: str, word_class: str, role: str = "", is_lemma: bool = False) -> Word:
        """`text` may be inflected or capitalised. With its class (`saw/V`), it is a lemma, and of that class."""
        return self._announced(self.reading(text, word_class, role, is_lemma))

    def reading(self, text: str, word_class: str, role: str = "", is_lemma: bool = False) -> Word:
        """As `word`, for one of several readings that may not be the one chosen: nothing is reported."""
        if (key := (text, word_class, is_lemma)) not in self._found:
            stem, slash, given = text.rpartition("/")
            tagged = slash and stem and given.upper() in names.CLASSES
            self._found[key] = self._look_up(stem, given.upper(), True) if tagged else self._look_up(*key)
        lexeme, _, node, row, typed = self._found[key]
        return Word(lexeme, role, node, row, typed)

    def role(self, text: str, within: str = "") -> str:
        """A preposition that no event has is dropped, as rare ones are when the graph is built."""
        role = read_role(text, within)
        if ":" not in role or role in self._store.roles:
            return role
        if role not in self._reported:
            self._reported.add(role)
            base, _, preposition = role.partition(":")
            known = [each.partition(":")[2] for each in self._store.roles if each.startswith(f"{base}:")]
            hint = suggest(preposition, known, spell=f"{base}:{{}}".format)
            log.warning("Unknown preposition in %s: no event has it.%s It is read as plain %s.", role, hint, base)
        return names.base_role(role)

    def pronoun(self, text: str, role: str = "") -> Word:
        return Word(names.PRONOUN, role, PRONOUN, self.vector_row(f"{text.lower()}/{names.NOUN}"))

    def is_name(self, word: Word) -> bool:
        return word.node >= 0 and bool(self.is_placeholder[word.node])

    def any_class(self, text: str) -> Word:
        """The most frequent reading of a word that comes with no role."""
        readings = [self.reading(text, word_class) for word_class in names.CLASSES]
        as_typed = [word for word in readings if word.node >= 0 and not word.typed]
        return self._announced(max(as_typed or readings, key=lambda word: (self._count(word.node), word.row >= 0)))

    def _announced(self, word: Word) -> Word:
        if word.typed and word.typed not in self._reported:
            self._reported.add(word.typed)
            log.warning("Unknown word %s. It is read as %s.", word.typed, word.lexeme)
        return word

    def vector_row(self, lexeme: str) -> int:
        return int(self.space.rows([lexeme])[0])

    def _count(self, node: int) -> int:
        return int(self.frequency[node]) if node >= 0 else 0

    def _look_up(self, stem: str, word_class: str, is_lemma: bool) -> Word:
        if not (stem in names.PLACEHOLDERS and word_class == names.NOUN and self.node(f"{stem}/N") >= 0):
            stem = "_".join(unicodedata.normalize("NFC", stem).lower().split())
        written = f"{stem}/{word_class}"
        node = self.node(written)
        attested = -1 if is_lemma else find(self._arrays.forms, as_keys([written]))[0]
        lemma = int(self._arrays.form_nodes[attested]) if attested >= 0 else UNKNOWN
        if self._count(lemma) > _MISPARSE_RATIO * self._count(node):
            node = lemma
        if node < 0:
            guesses = [self.node(f"{guess}/{word_class}") for guess in _uninflected(stem, word_class)]
            node = max(guesses, key=self._count, default=UNKNOWN)
        lexeme = self.keys[node].decode() if node >= 0 else written
        row = self.vector_row(lexeme)
        if node < 0 and row < 0 and word_class == names.NOUN and (head := self._head_of_compound(stem)):
            return head._replace(typed=written)
        return Word(lexeme, "", node, row, written if is_lemma and lexeme != written else "")

    def _head_of_compound(self, stem: str) -> Word | None:
        """A compound of two known words, such as `locker_room`, stands for its head."""
        parts = re.split("[_-]", stem)
        if len(parts) != 2 or any(self.any_class(part).node < 0 for part in parts):
            return None
        head = self.word(parts[1], names.NOUN)
        return head if head.node >= 0 else None

    def describe_vector_only(self, lexeme: str) -> str:
        return f"{lexeme} is known only from its vector.{self._near_spellings(lexeme)}"

    def describe_unknown(self, lexeme: str, near: bool = True) -> str:
        """Why a word was not found, and what was perhaps meant."""
        lemma = names.lemma_of(lexeme)
        others = [f"{lemma}/{other}" for other in names.CLASSES if self.node(f"{lemma}/{other}") >= 0]
        if lexeme in others:
            return f"{lexeme} is in the graph but has no vector."
        if others:
            return f"Unknown word {lexeme}. Did you mean {' or '.join(others)}?"
        floor = self._store.settings["vocabulary"]["min_count"]
        why = "the corpus does not have it" if floor == 1 else f"the corpus has it fewer than {floor} times"
        why += ", in any inflection" + ", unless as a name" * (names.class_of(lexeme) == names.NOUN)
        return f"Unknown word {lexeme}: {why}.{self._near_spellings(lexeme) if near else ''}"

    def _near_spellings(self, lexeme: str) -> str:
        lemma, word_class = names.lemma_of(lexeme), names.class_of(lexeme)
        nodes = commonest(np.arange(len(self)), self.frequency, _SUGGESTED_FROM)
        nodes = nodes[np.abs(np.char.str_len(self.keys[nodes]) - len(lexeme)) <= 2]
        lemmas = {names.lemma_of(known): known for known in reversed(self.spell(nodes))}
        lemmas |= {names.lemma_of(known): known for known in self.spell(nodes) if known[-1] == word_class}
        return suggest(lemma, lemmas, spell=lemmas.__getitem__)

    def report_unknown(self, lexeme: str) -> None:
        if lexeme not in self._reported:
            self._reported.add(lexeme)
            log.warning("%s It is left out.", self.describe_unknown(lexeme, len(self._reported) <= _FULL_SUGGESTIONS))

    def report_vectorless(self, words: list[str]) -> None:
        if fresh := [word for word in dict.fromkeys(words) if word not in self._reported]:
            self._reported.update(fresh)
            log.warning("These words have no vector, so their pairs are left out: %s", " ".join(fresh))


def _uninflected(stem: str, word_class: str) -> Iterator[str]:
    """Lemmas that a form which the corpus never had could belong to."""
    first, joint, rest = stem.partition("_") if word_class == names.VERB else (stem, "", "")
    for ending, replacement in _ENDINGS[word_class]:
        base = first.removesuffix(ending)
        if base != first and len(base + replacement) > 2 and not (ending == "s" and base.endswith("s")):
            yield base + replacement + joint + rest
            if not replacement and word_class != names.NOUN and base[-1] == base[-2]:
                yield base[:-1] + joint + rest
