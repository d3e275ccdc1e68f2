"""The tree that the rules read. Its accessors take an array of words, as rows of the token table, and give one back."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from degsem_core.base.arrays import Array, find
from degsem_core.base.columns import Coded
from degsem_core.corpus.tags import Rel, Tag
from degsem_core.corpus.tokens import one_of

NOBODY = NO_MARKER = -1


Words = frozenset[str]
_LISTED: set[str] = set()  # every word that a rule asks about, so that a tree can look them all up at once


def words(text: str) -> Words:
    """A list of lemmas, for `Tree.is_word`."""
    _LISTED.update(text.split())
    return frozenset(text.split())


TO = words("to")


@dataclass(frozen=True)
class Tree:
    """In UD's shape, whatever the parser's scheme: see shape.py. No rule changes it."""

    lemma: Coded
    tag: Array
    head: Array
    relation: Array
    marker: Array  # the lemma's code of a noun's preposition, or of a clause's `to`, `from` or `while`
    passive: Array
    _bearers: dict[int, Array] = field(default_factory=dict, init=False)
    _governors: dict[int, Array] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.head)

    def every(self, *relations: int) -> Array:
        """The words that bear one of the relations to their heads."""
        for relation in set(relations) - self._bearers.keys():
            self._bearers[relation] = np.flatnonzero(self.relation == relation)
        return np.concatenate([self._bearers[relation] for relation in relations])

    def every_word(self, lemma: str) -> Array:
        code = pc.index(self.lemma.values, lemma).as_py()
        return np.flatnonzero(self.lemma.codes == code)

    def verbs(self, *relations: int) -> Array:
        found = self.every(*relations)
        return found[self.is_verb(found)]

    def bears(self, word: Array, *relations: int) -> Array:
        return one_of(self.relation[word], *relations)

    def has(self, word: Array, *relations: int) -> Array:
        """Whether it has a dependent that bears one of the relations."""
        for relation in set(relations) - self._governors.keys():
            self._governors[relation] = self.mark(self.head[self.every(relation)])
        return np.logical_or.reduce([self._governors[relation][word] for relation in relations])

    def dependent(self, word: Array, among: Array) -> Array:
        """The first of some words that hangs on it, or NOBODY."""
        among = among[np.lexsort((among, self.head[among]))]
        return np.append(among, NOBODY)[find(self.head[among], word)]

    def is_among(self, word: Array, others: Array) -> Array:
        return self.mark(others)[word]

    def mark(self, word: Array) -> Array:
        marked = np.zeros(len(self), bool)
        marked[word] = True
        return marked

    def is_verb(self, word: Array) -> Array:
        return one_of(self.tag[word], *Tag.VERBS)

    def is_noun(self, word: Array) -> Array:
        return one_of(self.tag[word], Tag.NOUN, Tag.NAME)

    def is_passive(self, word: Array) -> Array:
        return self.passive[word]

    def is_ing_form(self, word: Array) -> Array:
        return self.tag[word] == Tag.ING_FORM

    def is_past_participle(self, word: Array) -> Array:
        return self.tag[word] == Tag.PARTICIPLE

    def is_infinitive(self, word: Array) -> Array:
        return self.spells(self.marker[word], TO) & ~self.is_ing_form(word)

    def has_marker(self, word: Array) -> Array:
        return self.marker[word] != NO_MARKER

    def has_own_subject(self, word: Array) -> Array:
        return self.has(word, Rel.SUBJECT, Rel.PASSIVE_SUBJECT, Rel.FILLER_SUBJECT)

    def is_word(self, word: Array, lemmas: Words) -> Array:
        return (word != NOBODY) & self.spells(self.lemma.codes.take(word, mode="clip"), lemmas)

    def is_marked_by(self, word: Array, lemmas: Words) -> Array:
        return self.spells(self.marker[word], lemmas)

    def spells(self, codes: Array, lemmas: Words) -> Array:
        """Whether the code of a lemma or of a marker is that of one of the lemmas."""
        is_listed = np.zeros(len(self.lemma.values) + 1, bool)  # the last stands for no marker
        is_listed[[self._codes[lemma] for lemma in lemmas & self._codes.keys()]] = True
        return is_listed[codes]

    @cached_property
    def _codes(self) -> dict[str, int]:
        codes = np.flatnonzero(pc.is_in(self.lemma.values, pa.array(_LISTED)).to_numpy(zero_copy_only=False))
        return dict(zip(self.lemma.values.take(codes).to_pylist(), codes.tolist(), strict=True))
