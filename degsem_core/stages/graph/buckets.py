"""Even ranges of cues, found without a pass over the data."""

import numpy as np

from degsem_core.base.arrays import Array
from degsem_core.model.edges import Edges

_SCALE = 1 << 24


class CueRanges:
    """Places each cue on a line by its lexemes' frequencies, in alphabetical order.

    The second lexeme counts too, so the hyperedges of a hub such as NAME/N spread over many buckets.
    """

    def __init__(self, frequency: Array) -> None:
        self._width = np.maximum(frequency * (_SCALE / frequency.sum()), 1).astype(np.int64)
        self._start = np.cumsum(self._width) - self._width

    def bounds(self, edges: Edges, buckets: int) -> Array:
        """Where each bucket begins in sorted edges, and where the last one ends."""
        total = int(self._width.sum())
        first, *others = edges.cues
        position = self._start[first] * total + (self._width[first] * self._start[others[0]] if others else 0)
        # The first lexeme is the least of the cue's, so early positions are the crowded ones.
        shares = 1 - (1 - np.arange(buckets) / buckets) ** (1 / len(edges.cues))
        return np.append(np.searchsorted(position, (shares * total**2).astype(np.int64)), len(edges))
