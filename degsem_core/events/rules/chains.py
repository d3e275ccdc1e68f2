"""Following links from word to word, as along "cats, dogs and hens"."""

import numpy as np

from degsem_core.base import limits
from degsem_core.base.arrays import Array


def follow(word_count: int, start: Array, step: Array) -> Array:
    """Each `start` leads to its `step`, which may be a start too. Gives where each one's chain ends."""
    pointer = np.arange(word_count, dtype=np.int32)
    pointer[start] = step
    for _ in range(limits.SENTENCE_TOKENS.bit_length()):
        further = pointer[pointer[start]]
        if np.array_equal(further, pointer[start]):
            break
        pointer[start] = further
    return pointer[start].astype(np.intp)
