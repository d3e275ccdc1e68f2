"""All that a composer may draw on."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from degsem.composers.graph import Graph
from degsem.reading.lexicon import Lexicon
from degsem.reading.sentences import SentenceReader
from degsem_core.base.arrays import Array, unit
from degsem_core.model.store import Store

if TYPE_CHECKING:
    from degsem.reading.raw_text import Analysis


class Knowledge:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.lexicon = Lexicon(store)
        self.graph = Graph(store, self.lexicon)
        self.space = self.lexicon.space
        self.reader = SentenceReader(self.lexicon, lambda texts: [each.sentence() for each in self.analyse(texts)])

    def analyse(self, texts: Sequence[str]) -> list["Analysis"]:
        from degsem.reading.raw_text import analyse

        return analyse(texts, self.lexicon, self.store.settings)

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
