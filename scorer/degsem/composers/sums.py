"""The two sums of vectors that most composers take: of a sentence's words, and of a weighted list."""

from collections.abc import Sequence

import numpy as np

from degsem.composers.base import batches
from degsem.composers.knowledge import Knowledge
from degsem.reading.sentences import Sentence
from degsem_core.base.arrays import Array
from degsem_core.model.vectors import Vectors

LISTS_AT_ONCE = 32  # so that their vectors stay in the processor's cache


def lexical_meaning(knowledge: Knowledge, sentences: Sequence[Sentence], product: bool = False) -> Array:
    """The sum, or the element-wise product, of the words' vectors as trained."""
    meanings = np.zeros((len(sentences), knowledge.space.dimensions), float if product else np.float32)
    for batch in batches([sentence.words for sentence in sentences]):
        vectors = knowledge.space.vectors[batch.words.rows]
        meanings[batch.owners] = vectors.prod(axis=1, dtype=float) if product else vectors.sum(axis=1)
    return meanings


def weighted_sums(weights: Array, nodes: Array, vectors: Vectors) -> Array:
    sums = np.empty((len(nodes), 1, vectors.dimensions), np.float32)
    for start in range(0, len(nodes), LISTS_AT_ONCE):
        rows = slice(start, start + LISTS_AT_ONCE)
        np.matmul(weights[rows, None], vectors[nodes[rows]], out=sums[rows])
    return sums[:, 0]
