"""The phrases in a slice of the corpus, and the words around them.

A phrase is a verb with its subject or object, or a relative clause with its head noun. As a row of ids it is
its verb, its kind, its argument and its head noun. Id 0 is no word, so a lemma's id is its position plus one.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from degsem_core.base import names
from degsem_core.base.arrays import Array, ranges
from degsem_core.base.columns import ids_in
from degsem_core.base.rows import Rows
from degsem_core.engine.tables import Slice


@dataclass(frozen=True)
class Occurrences:
    """The position of each one's words in the text. Where there is no head noun, `head` is the verb's."""

    verb: Array
    kind: Array  # an index into names.PHRASE_KINDS
    argument: Array
    head: Array

    def __getitem__(self, rows: Array) -> "Occurrences":
        return Occurrences(self.verb[rows], self.kind[rows], self.argument[rows], self.head[rows])


class Text:
    def __init__(self, part: Slice, lemmas: pa.Array, informative: Array, window: int) -> None:
        """`informative` marks, by id, the words that count as context."""
        self._table, self._window = part.read(words=["lemma"]), window
        self._word = (ids_in(self._table["lemma"], lemmas) + 1).astype(np.min_scalar_type(len(lemmas) + 1))
        self._informative = informative[self._word]
        self._informative_before = np.append(0, np.cumsum(self._informative, dtype=np.int32))
        self._sentence_starts = np.append(np.flatnonzero(self._table["opens"].to_numpy()), len(self._word))

    def occurrences(self) -> Occurrences:
        """Those whose words are all known, and that have some context."""
        subject, object_, gap = (self._table[name].to_numpy() for name in (names.SUBJECT, names.OBJECT, "gap"))
        none = np.zeros_like(subject)
        # For each kind: the distance to the argument, that to the head noun, and where the kind applies.
        sites = [
            (subject, none, True),
            (object_, none, True),
            (subject, object_, gap == 2),
            (object_, subject, gap == 1),
        ]
        columns = []
        for kind, (to_argument, to_head, applies) in enumerate(sites):
            verb = np.flatnonzero((to_argument != 0) & applies)
            columns.append((verb, np.full(len(verb), kind, np.uint8), verb + to_argument[verb], verb + to_head[verb]))
        found = Occurrences(*map(np.concatenate, zip(*columns, strict=True)))
        known = (self._word[found.verb] > 0) & (self._word[found.argument] > 0) & (self._word[found.head] > 0)
        return found[known & self._has_context(found)]

    def phrases(self, found: Occurrences) -> Rows:
        head_noun = self._word[found.head] * (found.head != found.verb)
        columns = [self._word[found.verb], found.kind, self._word[found.argument], head_noun]
        return Rows(columns, np.ones(len(head_noun), np.uint8))

    def context(self, found: Occurrences) -> tuple[Array, Array]:
        """Each informative word in a window, other than the phrase's own: which occurrence has it, and its id."""
        start, stop = (self._informative_before[edge] for edge in self._windows(found))
        owner = np.repeat(np.arange(len(start)), stop - start)
        place = np.flatnonzero(self._informative)[ranges(start, stop - start)]
        is_other = (place != found.verb[owner]) & (place != found.argument[owner]) & (place != found.head[owner])
        return owner[is_other], self._word[place[is_other]]

    def _windows(self, found: Occurrences) -> tuple[Array, Array]:
        """Where each begins and ends: around the verb, within its sentence."""
        sentence = np.searchsorted(self._sentence_starts, found.verb, side="right") - 1
        start = np.maximum(found.verb - self._window, self._sentence_starts[sentence])
        return start, np.minimum(found.verb + self._window + 1, self._sentence_starts[sentence + 1])

    def _has_context(self, found: Occurrences) -> Array:
        start, stop = self._windows(found)

        def counted(place: Array) -> Array:
            return (self._informative[place] & (place >= start) & (place < stop)).astype(int)

        has_head_noun = (found.head != found.verb) & (found.head != found.argument)
        own = counted(found.verb) + counted(found.argument) + counted(found.head) * has_head_noun
        return self._informative_before[stop] - self._informative_before[start] > own
