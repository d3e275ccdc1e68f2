"""All that a composer may draw on."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from degsem.reading.lexicon import Lexicon, log
from degsem.reading.sentences import SentenceReader
from degsem_core.base.arrays import Array, unit
from degsem_core.model.graph import Graph
from degsem_core.model.layout import Learned, Store
from degsem_core.model.vectors import Vectors

if TYPE_CHECKING:
    from degsem.reading.raw_text import RawText


class Knowledge:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.graph = Graph(store)
        self.lexicon = Lexicon(store, self.graph.is_placeholder)
        self.space = self.lexicon.space
        self.reader = SentenceReader(self.lexicon, lambda: self.raw_text)

    @cached_property
    def raw_text(self) -> "RawText":
        # It needs Arrow, whose import would take longer than a structured query.
        from degsem.reading.raw_text import RawText

        return RawText(self.lexicon, self.store.settings)

    @cached_property
    def learned(self) -> Learned | None:
        if not self.store.learned:
            log.warning(
                "This model has no learned part, so it gives no probabilities, and scores by association alone. "
                "To add it, run this on the model's build: degsem build --out DIR --set learned.enabled=true"
            )
        return self.store.learned

    @property
    def unit_vectors(self) -> Vectors:
        """By node; zero where a lexeme has no vector."""
        return self.store.unit_vectors

    def static_vectors(self, rows: Array) -> dict[str, Array]:
        """By space, the vectors of words that are given by their rows in the model's own."""
        found = {"words": self.space.take(rows)}
        if corpus := self.store.corpus:
            own = corpus.rows_of_words(np.char.decode(self.space.keys[rows]).tolist())
            found["corpus"] = corpus.take(np.where(rows >= 0, own, -1))
        return found

    def similar(self, row: int, top: int, among: Array) -> tuple[Array, Array]:
        """The p-neighbours of a vector among some nodes, and their cosines.

        Lexemes that share it are left out, and so are those that only borrow another word's.
        """
        rows = self.lexicon.vector_rows[among]
        among = among[(rows != row) & (rows >= 0) & ~self.lexicon.borrows[among]]
        cosines = self.unit_vectors.dot(unit(self.space.vectors[row]))[among]
        best = np.lexsort((among, -cosines))[:top]
        return among[best], cosines[best]
