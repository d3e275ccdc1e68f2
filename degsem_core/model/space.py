"""Words and their vectors, as two arrays that map from disk."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from degsem_core.base import names
from degsem_core.base.arrays import Array, find
from degsem_core.base.storage import Place

_KEY_BYTES = names.MAX_LEMMA_BYTES + len("/N")


def as_keys(words: Sequence[str]) -> Array:
    """Words as fixed-width bytes, which NumPy can search without loading them. Overlong ones match nothing."""
    encoded = (word.encode(errors="replace") for word in words)
    return np.array([key if len(key) <= _KEY_BYTES else b"\xff" for key in encoded], f"S{_KEY_BYTES}")


@dataclass(frozen=True)
class Space:
    keys: Array  # sorted; each a lemma, or a lexeme where the vectors tell classes apart
    vectors: Array

    @classmethod
    def of(cls, words: Sequence[str], vectors: Array) -> "Space":
        """Of a repeated word, the first stays."""
        keys, first = np.unique(as_keys(words), return_index=True)
        fits = keys != b"\xff"
        return cls(keys[fits], np.asarray(vectors[first[fits]], np.float32))

    @classmethod
    def read(cls, folder: Place) -> "Space":
        return cls((folder / "keys.npy").read_array(), (folder / "vectors.npy").read_array())

    def write(self, folder: Place) -> None:
        (folder / "keys.npy").write_array(self.keys)
        (folder / "vectors.npy").write_array(self.vectors)

    def rows(self, lexemes: Sequence[str]) -> Array:
        """The row of each lexeme, or else of its lemma, or -1."""
        tagged = find(self.keys, as_keys(lexemes))
        return np.where(tagged >= 0, tagged, find(self.keys, as_keys([names.lemma_of(word) for word in lexemes])))

    def rows_of_lemmas(self, lemmas: Sequence[str]) -> Array:
        """Where the vectors tell classes apart, a bare lemma takes the first class that has one."""
        rows = find(self.keys, as_keys(lemmas))
        for word_class in names.CLASSES:
            missing = np.flatnonzero(rows < 0)
            rows[missing] = find(self.keys, as_keys([f"{lemmas[index]}/{word_class}" for index in missing.tolist()]))
        return rows

    def take(self, rows: Array) -> Array:
        """Vectors by row, and zeros for -1."""
        return np.where((rows >= 0)[..., None], self.vectors[rows], np.float32(0))
