"""All that a composer may draw on."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from degsem.reading.lexicon import Lexicon
from degsem.reading.sentences import SentenceReader
from degsem_core.base.arrays import Array, unit
from degsem_core.model.graph import Graph
from degsem_core.model.layout import Store
from degsem_core.model.vectors import Vectors

if TYPE_CHECKING:
    from degsem.reading.raw_text import Analysis


class Knowledge:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.graph = Graph(store)
        self.lexicon = Lexicon(store, self.graph.is_placeholder)
        self.space = self.lexicon.space
        self.reader = SentenceReader(self.lexicon, lambda texts: [each.sentence() for each in self.analyse(texts)])

    def analyse(self, texts: Sequence[str]) -> list["Analysis"]:
        from degsem.reading.raw_text import analyse

        return analyse(texts, self.lexicon, self.store.settings)

    @property
    def unit_vectors(self) -> Vectors:
        """By node; zero where a lexeme has no vector."""
        return self.store.unit_vectors

    def similar(self, row: int, top: int, among: Array) -> tuple[Array, Array]:
        """The p-neighbours of a vector among some nodes, and their cosines.

        Lexemes that share it are left out, and so are those that only borrow another word's.
        """
        rows = self.lexicon.vector_rows[among]
        among = among[(rows != row) & (rows >= 0) & ~self.lexicon.borrows[among]]
        cosines = self.unit_vectors.dot(unit(self.space.vectors[row]))[among]
        best = np.lexsort((among, -cosines))[:top]
        return among[best], cosines[best]
