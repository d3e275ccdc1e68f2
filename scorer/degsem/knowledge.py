"""All that a composer may draw on."""

from functools import cached_property

import numpy as np

from degsem.graph import Graph
from degsem.lexicon import Lexicon
from degsem.store import Store
from degsem_core.base.arrays import Array, unit


class Knowledge:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.lexicon = Lexicon(store)
        self.graph = Graph(store, self.lexicon)
        self.space = self.lexicon.space

    @cached_property
    def unit_vectors(self) -> Array:
        """By node; zero where a lexeme has no vector."""
        return self.store["unit_vectors"]

    def similar(self, row: int, top: int, among: Array) -> tuple[Array, Array]:
        """The p-neighbours of a vector among some nodes, and their cosines. Lexemes that share it are left out."""
        rows = self.lexicon.vector_rows[among]
        among = among[(rows != row) & (rows >= 0)]
        cosines = (self.unit_vectors @ unit(self.space.vectors[row]))[among]
        best = np.lexsort((among, -cosines))[:top]
        return among[best], cosines[best]
