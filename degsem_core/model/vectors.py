"""A table of vectors that maps from disk. A large one is stored as small integers, each row with its own scale."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from degsem_core.base.arrays import Array, chunks
from degsem_core.base.storage import release

ROWS_AT_ONCE = 4096
_ROWS_IN_CACHE = 512


@dataclass(frozen=True)
class Vectors:
    values: Array
    scales: Array | None = None  # None where the values are the floats themselves
    places: Array | None = None  # each row's place among the values, if it is not the row's own number

    def __len__(self) -> int:
        return len(self.values if self.places is None else self.places)

    @property
    def dimensions(self) -> int:
        return self.values.shape[1]

    def __getitem__(self, rows: Any) -> Array:
        """32-bit vectors for row numbers in any shape."""
        places = rows if self.places is None else self.places[rows]
        vectors = self.values.take(places, axis=0, mode="clip").astype(np.float32, copy=False)
        if self.scales is not None:
            vectors *= self.scales[places][..., None]
        return vectors

    def take(self, rows: Array) -> Array:
        """As indexing, with zeros for -1."""
        vectors = self[rows]
        vectors[rows < 0] = 0
        return vectors

    def blocks(self, rows: Array | None = None) -> Iterator[Array]:
        """Some rows or all, a few at a time, without keeping the table in memory."""
        rows = np.arange(len(self)) if rows is None else rows
        for chunk in chunks(len(rows), ROWS_AT_ONCE):
            yield self.take(rows[chunk])
            release(self.values)

    def dot(self, vector: Array) -> Array:
        """By row, its dot product with a vector."""
        blocks = (self.values[chunk] for chunk in chunks(len(self.values), _ROWS_IN_CACHE))
        products = np.concatenate([block.astype(np.float32, copy=False) @ vector for block in blocks])
        products *= 1 if self.scales is None else self.scales
        return products if self.places is None else products[self.places]

    def known(self) -> Array:
        """By row, whether it is other than zero."""
        return np.concatenate([block.any(axis=1) for block in self.blocks()])


def quantised(vectors: Array, dtype: type[np.signedinteger]) -> tuple[Array, Array]:
    """Values and scales. Each row's largest number becomes the largest that the type holds."""
    scales = np.maximum(vectors.max(axis=1), -vectors.min(axis=1)) / np.float32(np.iinfo(dtype).max)
    scaled = vectors / np.where(scales > 0, scales, np.float32(1))[:, None]
    return np.rint(scaled, out=scaled).astype(dtype), scales
