"""The thesis's composer (§6.3.2): lexical meaning, plus the event knowledge that the words activate."""

from collections.abc import Sequence

import numpy as np

from degsem.composers.base import (
    Batch,
    Composer,
    Expectation,
    Scores,
    Words,
    add_rows,
    batches,
    cosine,
    event_batches,
)
from degsem.composers.knowledge import Knowledge
from degsem.composers.sums import lexical_meaning
from degsem.composers.thesis.active_context import RoleContext, ThesisSettings, top_of_lists
from degsem.reading.roles import CORE_ROLES
from degsem.reading.sentences import Sentence, is_structured
from degsem_core.base.arrays import Array, unit
from degsem_core.base.errors import DegsemError


class Thesis(Composer[ThesisSettings]):
    Settings = ThesisSettings
    has_event_knowledge = True

    def __init__(self, knowledge: Knowledge, settings: ThesisSettings) -> None:
        super().__init__(knowledge, settings)
        if settings.prior.strip() and not is_structured(settings.prior):
            raise DegsemError(f'The prior is a structured sentence, such as "library:obl:in", not {settings.prior!r}.')
        self._prior = knowledge.reader.read([settings.prior])[0].words
        for word in self._prior:
            if not self.knows(word):
                raise DegsemError(f"The prior cannot be used. {knowledge.lexicon.describe_unknown(word.lexeme)}")

    def similarity(self, first: Sequence[Sentence], second: Sequence[Sentence]) -> Scores:
        """Equation 6.7."""
        lm, ac = self.lm([*first, *second]), self.ac([*first, *second])
        return Scores.of(cosine(lm[: len(first)], lm[len(first) :]), cosine(ac[: len(first)], ac[len(first) :]))

    def fit(self, contexts: Sequence[Sentence], role: str, candidates: Words) -> Scores:
        vectors = self.knowledge.space.take(candidates.rows)
        return Scores.of(cosine(self.lm(contexts)[:, None], vectors), cosine(self.ac(contexts, role)[:, None], vectors))

    def embed(self, sentences: Sequence[Sentence]) -> Array:
        """LM beside AC, each of length 1, so that a dot product is equation 6.7."""
        return np.hstack([unit(self.lm(sentences)), unit(self.ac(sentences))])

    def lm(self, sentences: Sequence[Sentence]) -> Array:
        return lexical_meaning(self.knowledge, sentences, self.settings.lm == "product")

    def ac(self, sentences: Sequence[Sentence], role: str | None = None) -> Array:
        """The sum of the centroids of one role, or of the core roles and all that a sentence names."""
        total = np.zeros((len(sentences), self.knowledge.space.dimensions), np.float32)
        for batch in event_batches(sentences):
            roles = [role] if role else dict.fromkeys([*CORE_ROLES, *batch.roles])
            add_rows(total, batch.owners, np.sum([self._activate(batch, each).vector() for each in roles], axis=0))
        return total

    def lists(self, context: Sentence, role: str) -> list[Expectation]:
        found = []
        for event in context.events:
            sources = [*self._prior, *(event[::-1] if self.settings.order == "reversed" else event)]
            for word, block in zip(sources, self._activate(next(batches([event])), role).blocks, strict=True):
                if block.nodes is None:
                    found.append(Expectation(word.lexeme))
                else:
                    order = top_of_lists(block.weights, block.weights.shape[1])[0]
                    order = order[block.weights[0, order] > 0]
                    found.append(Expectation(word.lexeme, block.nodes[0, order], block.weights[0, order]))
        return found

    def _activate(self, batch: Batch, role: str) -> RoleContext:
        context = RoleContext(self.knowledge, self.settings, role)
        for word in self._prior:
            context.add(Words.of([word] * len(batch.owners)), word.role)
        positions = range(len(batch.roles))
        for position in reversed(positions) if self.settings.order == "reversed" else positions:
            context.add(batch.words.at(slice(None), position), batch.roles[position])
        return context
