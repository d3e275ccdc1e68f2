"""The joined space of the `events` composer, for words inside the graph and outside it."""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from degsem.composers.base import Words
from degsem.composers.knowledge import Knowledge
from degsem.reading.lexicon import Word
from degsem_core.base import names
from degsem_core.base.arrays import Array


class EventSpace:
    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge, self._store = knowledge, knowledge.store
        self.table = self._store.event_vectors
        self._joining, self._centres = self._store.joining, self._store.event_summary.centres
        self._pool = cache(self._find_pool)
        self._outsider = lru_cache(1 << 14)(self._search)

    def vectors(self, words: Words) -> Array:
        vectors = self.table[words.nodes]
        outside = (words.nodes < 0) | self.is_name(words)
        vectors[outside] = 0
        if (outside := outside & (words.rows >= 0)).any():
            vectors[outside] = self._embed(words.rows[outside])
        return vectors

    def is_name(self, words: Words) -> Array:
        return (words.nodes >= 0) & self._knowledge.lexicon.is_placeholder[words.nodes]

    def _embed(self, rows: Array) -> Array:
        no_events = np.zeros((len(rows), len(self._centres["graph"])), np.float32)
        return self._joining.join({**self._knowledge.static_vectors(rows), "graph": no_events}, self._centres)

    def neighbours(self, words: Words, classes: str | Sequence[str], top: int | None = None) -> tuple[Array, Array]:
        """The p-neighbours of a flat array of words, each word first among its own, and their cosines."""
        nodes, cosines = self._store.p_neighbours(np.maximum(words.nodes, 0), top)
        for index in np.flatnonzero(words.nodes < 0).tolist():
            found = self._outsider(int(words.rows[index]), classes if isinstance(classes, str) else classes[index])
            nodes[index], cosines[index] = (each[:top] for each in found)
        return nodes.astype(np.intp), cosines

    def neighbours_of(self, words: Sequence[Word], top: int | None = None) -> tuple[Array, Array]:
        return self.neighbours(Words.of(words), [names.class_of(word.lexeme) for word in words], top)

    def _find_pool(self, word_class: str) -> tuple[Array, Array]:
        lexicon = self._knowledge.lexicon
        usable = np.isin(np.arange(len(lexicon)), lexicon.offered(word_class))
        pool = self._joining.neighbour_pool(usable, lexicon.frequency)
        return pool, self.table[pool]

    def _search(self, row: int, word_class: str) -> tuple[Array, Array]:
        """A word that has a vector but no events borrows those of its p-neighbours."""
        nodes, cosines = self._joining.nearest(self._embed(np.array([row])), np.array([-1]), *self._pool(word_class))
        return nodes[0], cosines[0]
