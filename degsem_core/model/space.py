"""Words and their vectors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from degsem_core.base import names
from degsem_core.base.arrays import Array, find
from degsem_core.model.vectors import Vectors

_KEY_BYTES = names.MAX_LEMMA_BYTES + len("/N")


def as_keys(words: Sequence[str]) -> Array:
    """Words as fixed-width bytes, which NumPy can search without loading them. Overlong ones match nothing."""
    encoded = (word.encode(errors="replace") for word in words)
    return np.array([key if len(key) <= _KEY_BYTES else b"\xff" for key in encoded], f"S{_KEY_BYTES}")


@dataclass(frozen=True)
class Space:
    keys: Array  # sorted; each a lemma, or a lexeme where the vectors tell classes apart
    vectors: Vectors  # a row for each key

    @classmethod
    def of(cls, words: Sequence[str], vectors: Array, places: Array | None = None) -> "Space":
        """`places` gives each word's row of the vectors. Of a repeated word, the first stays."""
        keys, first = np.unique(as_keys(words), return_index=True)
        fits = keys != b"\xff"
        return cls(keys[fits], Vectors(vectors, places=first[fits] if places is None else places[first[fits]]))

    @property
    def dimensions(self) -> int:
        return self.vectors.dimensions

    def rows(self, lexemes: Sequence[str]) -> Array:
        """The one rule that takes a lexeme to its vector: -1 where it has none.

        A lexeme has its own vector, or else its lemma's. A phrasal verb that has neither borrows its verb's.
        """
        rows = self.own_rows(lexemes)
        borrowers = [index for index in np.flatnonzero(rows < 0).tolist() if names.is_phrasal(lexemes[index])]
        rows[borrowers] = self.own_rows([names.without_particle(lexemes[index]) for index in borrowers])
        return rows

    def own_rows(self, lexemes: Sequence[str]) -> Array:
        """Without borrowing. Keys are lower-case, so a placeholder such as NAME/N matches none."""
        tagged = find(self.keys, as_keys(lexemes))
        return np.where(tagged >= 0, tagged, find(self.keys, as_keys([names.lemma_of(word) for word in lexemes])))

    def rows_of_lemmas(self, lemmas: Sequence[str]) -> Array:
        """Where the vectors tell classes apart, a bare lemma takes the first class that has one."""
        rows = find(self.keys, as_keys(lemmas))
        for word_class in names.CLASSES:
            missing = np.flatnonzero(rows < 0)
            rows[missing] = find(self.keys, as_keys([f"{lemmas[index]}/{word_class}" for index in missing.tolist()]))
        return rows

    def rows_of_words(self, words: Sequence[str]) -> Array:
        """Each a lexeme or a bare lemma."""
        return np.where([names.has_class(word) for word in words], self.rows(words), self.rows_of_lemmas(words))

    def take(self, rows: Array) -> Array:
        """Vectors by row, and zeros for -1."""
        return self.vectors.take(rows)
