"""Composers that give a phrase one vector and use no active context: lexical, arithmetic, and Erk and Padó's."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np
from pydantic import Field

from degsem.composers.base import Composer, S, Scores, Words, cosine
from degsem.composers.sums import lexical_meaning, weighted_sums
from degsem.reading.lexicon import Word
from degsem.reading.sentences import Sentence
from degsem_core.base import names
from degsem_core.base.arrays import Array, unit
from degsem_core.base.settings import Section


class VectorComposer(Composer[S]):
    @abstractmethod
    def compose(self, sentences: Sequence[Sentence], role: str | None) -> Array:
        """A vector a sentence, zero where there is none. `role` is the one that a candidate is to fill."""

    def embed(self, sentences: Sequence[Sentence]) -> Array:
        return self.compose(sentences, None)

    def similarity(self, first: Sequence[Sentence], second: Sequence[Sentence]) -> Scores:
        return Scores.of(cosine(self.compose(first, None), self.compose(second, None)))

    def fit(self, contexts: Sequence[Sentence], role: str, candidates: Words) -> Scores:
        return Scores.of(cosine(self.compose(contexts, role)[:, None], self.knowledge.space.take(candidates.rows)))


class Addition(VectorComposer[Section]):
    """Equation 5.5."""

    def compose(self, sentences: Sequence[Sentence], role: str | None) -> Array:
        return lexical_meaning(self.knowledge, sentences)


class Multiplication(VectorComposer[Section]):
    def compose(self, sentences: Sequence[Sentence], role: str | None) -> Array:
        return lexical_meaning(self.knowledge, sentences, product=True)


def _lexical(keep: Callable[[Word, str | None], bool]) -> type[VectorComposer]:
    class Lexical(VectorComposer[Section]):
        def compose(self, sentences: Sequence[Sentence], role: str | None) -> Array:
            return lexical_meaning(self.knowledge, [each.where(lambda word: keep(word, role)) for each in sentences])

    return Lexical


Verb = _lexical(lambda word, role: word.role == names.ROOT)
Argument = _lexical(lambda word, role: word.role not in (names.ROOT, role, ""))
HeadNoun = _lexical(lambda word, role: word.role == (role or names.SUBJECT))


class StructuredSettings(Section):
    combine: Literal["sum", "product"] = "sum"
    list_size: int = Field(default=50, ge=1, le=10_000)


class ErkPado(VectorComposer[StructuredSettings]):
    """§3.1.3: a head and its argument each combine with what the other prefers in their place."""

    Settings = StructuredSettings

    def compose(self, sentences: Sequence[Sentence], role: str | None) -> Array:
        meanings = np.zeros((len(sentences), self.knowledge.space.dimensions))
        for meaning, sentence in zip(meanings, sentences, strict=True):
            for event in sentence.events:
                meaning += sum(self._in_context(word, event) for word in event)
                # Preferences that no word of the event has used up still stand.
                if role and all(word.role != role for word in event):
                    meaning += sum(self._preference(word, role) for word in event if _linked(word.role, role))
        return meanings

    def _in_context(self, word: Word, event: Sequence[Word]) -> Array:
        vector = unit(self.knowledge.space.vectors[word.row])
        for other in event:
            if _linked(word.role, other.role) and (preference := self._preference(other, word.role)).any():
                vector = unit(vector + preference if self.settings.combine == "sum" else vector * preference)
        return vector

    def _preference(self, word: Word, role: str) -> Array:
        nodes, lmi = self.knowledge.graph.top_lists(
            np.array([word.node]), word.role, role, self.settings.list_size, "lmi"
        )
        return unit(weighted_sums(lmi, nodes, self.knowledge.unit_vectors)[0])


def _linked(role: str, other: str) -> bool:
    return (role == names.ROOT) != (other == names.ROOT)
