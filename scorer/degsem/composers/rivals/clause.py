"""The subject-verb-object frame on which the tensor and the learned composers work."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from degsem.composers.base import S, Scores, cosine
from degsem.composers.rivals.baselines import VectorComposer
from degsem.reading.lexicon import Word
from degsem.reading.sentences import Sentence
from degsem_core.base import names
from degsem_core.base.arrays import Array, unit


class Clause(NamedTuple):
    """Vectors have length 1. A sentence is read as a relative clause on its subject."""

    verb: Word
    subject: Array | None
    object: Array | None
    head_role: str  # nsubj or obj: the role of the head noun, or of the gap to be filled

    @property
    def argument_role(self) -> str:
        return names.OBJECT if self.head_role == names.SUBJECT else names.SUBJECT

    @property
    def head_noun(self) -> Array | None:
        return self.subject if self.head_role == names.SUBJECT else self.object

    @property
    def argument(self) -> Array | None:
        return self.object if self.head_role == names.SUBJECT else self.subject


class ClauseComposer(VectorComposer[S]):
    @abstractmethod
    def compose_clause(self, clause: Clause) -> Array:
        """A vector, or a matrix whose rows are the subject's side and whose columns are the object's."""

    def compose(self, sentences: Sequence[Sentence], role: str | None) -> Array:
        """A matrix is summed over the argument's side, which leaves a vector that a word can be compared with."""
        meanings = np.zeros((len(sentences), self.knowledge.space.dimensions))
        for index, sentence in enumerate(sentences):
            if (meaning := self._meaning(sentence, role)) is not None:
                meanings[index] = (
                    meaning if meaning.ndim == 1 else meaning.sum(axis=int(_head_role(role) == names.SUBJECT))
                )
        return meanings

    def similarity(self, first: Sequence[Sentence], second: Sequence[Sentence]) -> Scores:
        pairs = ((self._meaning(a, None), self._meaning(b, None)) for a, b in zip(first, second, strict=True))
        return Scores.of(
            np.array([np.nan if a is None or b is None else cosine(a.ravel(), b.ravel()) for a, b in pairs])
        )

    def _meaning(self, sentence: Sentence, role: str | None) -> Array | None:
        meanings = [
            self.compose_clause(
                Clause(verb, self._filler(event, names.SUBJECT), self._filler(event, names.OBJECT), _head_role(role))
            )
            for event in sentence.events
            for verb in event
            if verb.role == names.ROOT
        ]
        return np.sum(meanings, axis=0) if meanings else None

    def _filler(self, event: Sequence[Word], role: str) -> Array | None:
        rows = [word.row for word in event if word.role == role]
        return unit(unit(self.knowledge.space.vectors[rows]).sum(axis=0)) if rows else None


def _head_role(role: str | None) -> str:
    return names.SUBJECT if role in (None, names.SUBJECT) else names.OBJECT
