"""From a word as typed to its lexeme, its node in the graph and its vector."""

import logging
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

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

    @property
    def is_pronoun(self) -> bool:
        return self.node == PRONOUN


class Lexicon:
    def __init__(self, store: Store, is_placeholder: Array) -> None:
        self._store, self._arrays, self.space = store, store.lexicon, store.words
        self.keys, self.frequency = self._arrays.lexemes, self._arrays.frequency
        self.vector_rows, self.borrows = self._arrays.vector_rows, self._arrays.borrows
        self.is_placeholder = is_placeholder
        self._found: dict[tuple[str, str], tuple[str, int, int]] = {}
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

    def word(self, text: str, word_class: str, role: str = "") -> Word:
        """`text` may be inflected or capitalised, and a class written in it (`red/J`) overrides the given one."""
        if (text, word_class) not in self._found:
            stem, slash, given = text.rpartition("/")
            tagged = slash and stem and given.upper() in names.CLASSES
            self._found[text, word_class] = self._look_up(*((stem, given.upper()) if tagged else (text, word_class)))
        lexeme, node, row = self._found[text, word_class]
        return Word(lexeme, role, node, row)

    def any_class(self, text: str) -> Word:
        """The most frequent reading of a word that comes with no role."""
        readings = [self.word(text, word_class) for word_class in names.CLASSES]
        return max(readings, key=lambda word: (self._count(word.node), word.row >= 0))

    def vector_row(self, lexeme: str) -> int:
        return int(self.space.rows([lexeme])[0])

    def _count(self, node: int) -> int:
        return int(self.frequency[node]) if node >= 0 else 0

    def _look_up(self, stem: str, word_class: str) -> tuple[str, int, int]:
        if not (stem in names.PLACEHOLDERS and word_class == names.NOUN and self.node(f"{stem}/N") >= 0):
            stem = "_".join(unicodedata.normalize("NFC", stem).lower().split())
        lexeme = f"{stem}/{word_class}"
        node = self.node(lexeme)
        attested = find(self._arrays.forms, as_keys([lexeme]))[0]
        lemma = int(self._arrays.form_nodes[attested]) if attested >= 0 else UNKNOWN
        if self._count(lemma) > _MISPARSE_RATIO * self._count(node):
            node = lemma
        if node < 0:
            guesses = [self.node(f"{guess}/{word_class}") for guess in _uninflected(stem, word_class)]
            node = max(guesses, key=self._count, default=UNKNOWN)
        if node >= 0:
            lexeme = self.keys[node].decode()
        row = self.vector_row(lexeme)
        if node < 0 and row < 0 and word_class == names.NOUN and (compound := self._compound(stem)):
            log.warning("Unknown word %s. It is read as %s.", lexeme, compound[0])
            return compound
        return lexeme, node, row

    def _compound(self, stem: str) -> tuple[str, int, int] | None:
        """A compound of two known words, such as `locker_room`, stands for its head."""
        parts = re.split("[_-]", stem)
        if len(parts) != 2 or any(self.any_class(part).node < 0 for part in parts):
            return None
        head = self.word(parts[1], names.NOUN)
        return (head.lexeme, head.node, head.row) if head.node >= 0 else None

    def describe_unknown(self, lexeme: str, near: bool = True) -> str:
        """Why a word was not found, and what was perhaps meant."""
        lemma, word_class = names.lemma_of(lexeme), names.class_of(lexeme)
        others = [f"{lemma}/{other}" for other in names.CLASSES if self.node(f"{lemma}/{other}") >= 0]
        if lexeme in others:
            return f"{lexeme} is in the graph but has no vector."
        if others:
            return f"Unknown word {lexeme}. Did you mean {' or '.join(others)}?"
        floor = self._store.settings["vocabulary"]["min_count"]
        why = "the corpus does not have it" if floor == 1 else f"the corpus has it fewer than {floor} times"
        hint = ""
        if near:
            nodes = commonest(np.arange(len(self)), self.frequency, _SUGGESTED_FROM)
            nodes = nodes[np.abs(np.char.str_len(self.keys[nodes]) - len(lexeme)) <= 2]
            lemmas = {names.lemma_of(known): known for known in reversed(self.spell(nodes))}
            lemmas |= {names.lemma_of(known): known for known in self.spell(nodes) if known[-1] == word_class}
            hint = suggest(lemma, lemmas, spell=lemmas.__getitem__)
        return f"Unknown word {lexeme}: {why}, in any inflection.{hint}"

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
