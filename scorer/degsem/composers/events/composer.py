"""The default composer: lexical meaning in the joined space, plus smoothed association in the graph.

docs/model.md explains it. The weights were chosen on the tune sets, with benchmarks/tune.py.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from pydantic import Field

from degsem.composers.base import Composer, Scores, Words, cosine
from degsem.composers.events.alignment import compare_words, neighbourhoods
from degsem.composers.events.association import Associations, Neighbourhoods, kernel
from degsem.composers.events.space import EventSpace
from degsem.composers.knowledge import Knowledge
from degsem.reading.lexicon import Word
from degsem.reading.sentences import Sentence
from degsem_core.base import names
from degsem_core.base.arrays import Array, unit
from degsem_core.base.settings import Section
from degsem_core.model.graph import ANY_NOUN_ROLE

_CUES = 6  # the last heard; their subsets are what joint retrieval asks for
_SHORTLIST = 1000
_RIVALS, _STRONGEST_RIVALS = 1000, 20

_Query = tuple[float, Sequence[Word], str, float, Neighbourhoods]  # a weight, then what `strength` takes


class _Candidates(NamedTuple):
    vectors: Array
    narrow: Neighbourhoods
    broad: Neighbourhoods


class EventsSettings(Section):
    # Thematic fit: the weight of each kind of evidence.
    saturation: float = Field(default=0.45, ge=0)
    verb: float = Field(default=0.02, ge=0)
    noun: float = Field(default=0.05, ge=0)
    any_role: float = Field(default=0.03, ge=0)
    same_role: float = Field(default=0.03, ge=0)
    joint: float = Field(default=0.03, ge=0)
    lone_verb: float = Field(default=0.05, ge=0)
    competition: float = Field(default=0.6, ge=0)
    # Smoothing over p-neighbours.
    narrow: float = Field(default=0.1, ge=0)
    broad: float = Field(default=0.15, ge=0)
    floor: float = Field(default=0.01, gt=0)
    # Similarity of sentences.
    alignment: float = Field(default=0.5, ge=0)
    role_mismatch: float = Field(default=0.5, ge=0, le=1)
    neighborhood: float = Field(default=3.0, ge=0)
    # Ranking fillers.
    frequency: float = Field(default=0.06, ge=0)


class Events(Composer[EventsSettings]):
    Settings = EventsSettings
    has_event_knowledge = True

    def __init__(self, knowledge: Knowledge, settings: EventsSettings) -> None:
        super().__init__(knowledge, settings)
        self.space = EventSpace(knowledge)
        self.associations = Associations(knowledge, self.space)
        self._rivals = cache(self._find_rivals)

    def knows(self, word: Word) -> bool:
        return word.node >= 0 or word.row >= 0

    def similarity(self, first: Sequence[Sentence], second: Sequence[Sentence]) -> Scores:
        settings = self.settings
        lm, alignment = compare_words(self.space, first, second, settings.role_mismatch)
        expected = cosine(*np.split(neighbourhoods(self.knowledge, self.space, [*first, *second]), 2))
        # Where a sentence raises no expectation, its words stand in, so that all scores share one scale.
        expected = np.where(np.isnan(expected), lm, expected)
        return Scores.of(lm, settings.alignment * alignment + settings.neighborhood * expected)

    def fit(self, contexts: Sequence[Sentence], role: str, candidates: Words) -> Scores:
        """A candidate's support, less part of that of its strongest rivals, so that contexts can be compared."""
        parts = np.full((2, len(contexts), candidates.nodes.shape[1]), np.nan)
        for index, context in enumerate(contexts):
            if index < len(candidates.nodes):
                prepared = self._prepare(candidates.at(index), context.class_of(role))
            if not context.words:
                continue
            parts[:, index] = self._support(context, role, prepared)
            if self.settings.competition and len((rivals := self._rivals(context.class_of(role))).vectors):
                support = self._support(context, role, rivals)
                strongest = np.argsort(-support.sum(axis=0), kind="stable")[:_STRONGEST_RIVALS]
                parts[:, index] -= self.settings.competition * support[:, strongest].mean(axis=1, keepdims=True)
        return Scores.of(*np.where((candidates.nodes < 0) & (candidates.rows < 0), np.nan, parts))

    def _prepare(self, words: Words, word_class: str) -> _Candidates:
        nodes, cosines = self.space.neighbours(words, word_class)
        spread = (
            Neighbourhoods(nodes, kernel(cosines, width)) for width in (self.settings.narrow, self.settings.broad)
        )
        return _Candidates(self.space.vectors(words), *spread)

    def _find_rivals(self, word_class: str) -> _Candidates:
        """An even sample of the commonest words of the class."""
        lexicon = self.knowledge.lexicon
        nodes = lexicon.offered(word_class)
        nodes = nodes[np.argsort(-lexicon.frequency[nodes], kind="stable")][: 4 * _RIVALS]
        nodes = nodes[:: max(len(nodes) // _RIVALS, 1)]
        return self._prepare_many(nodes, word_class)

    def _prepare_many(self, nodes: Array, word_class: str) -> _Candidates:
        """Their rows lie all over the tables, so the pages that they touch are not kept."""
        self.knowledge.store.release()
        candidates = self._prepare(Words(nodes, self.knowledge.lexicon.vector_rows[nodes]), word_class)
        self.knowledge.store.release()
        return candidates

    def _support(self, context: Sentence, role: str, candidates: _Candidates) -> Array:
        """Lexical support and the graph's, one row each."""
        heard = self.space.vectors(Words.of(context.words))
        cosines = candidates.vectors @ np.vstack([unit(heard.sum(axis=0)), heard]).T
        # A candidate should suit every word: closeness to just one of them counts for less and less.
        lm = cosines[:, 0] - self.settings.saturation * (np.maximum(cosines[:, 1:], 0) ** 2).sum(axis=1)
        ac = np.zeros(len(lm))
        for weight, cues, wanted, width, spread in self._queries(_cues(context, role), role, candidates):
            if weight:
                ac += weight * self.associations.strength(cues, wanted, width, spread, self.settings.floor)
        return np.stack([lm, ac])

    def _queries(self, cues: list[Word], role: str, candidates: _Candidates) -> Iterator[_Query]:
        settings, narrow, broad = self.settings, candidates.narrow, candidates.broad
        for cue in cues:
            if cue.role == role:
                yield settings.same_role, [cue], role, settings.broad, broad
            elif cue.role != names.ROOT:
                yield settings.noun, [cue], role, settings.broad, narrow
                anywhere = role if role == names.ROOT else ANY_NOUN_ROLE
                yield settings.any_role, [cue._replace(role=ANY_NOUN_ROLE)], anywhere, settings.broad, broad
            elif len(cues) > 1:
                yield settings.verb, [cue], role, settings.narrow, narrow
            else:
                yield settings.lone_verb, [cue], role, settings.narrow, narrow
                yield settings.lone_verb, [cue], role, settings.broad, broad
        for size in (2, 3):
            for together in combinations([cue for cue in cues if cue.role != role], size):
                yield settings.joint, together, role, settings.narrow, narrow

    def rank(self, context: Sentence, role: str, among: Array) -> tuple[Array, Array]:
        """Fit alone favours rare words, so it is joined with how often each fills the role with these cues."""
        cues = _cues(context, role)
        seen = np.zeros(len(self.knowledge.lexicon))
        for cue in [cue for cue in cues if cue.role != role] or cues:
            observed = self.associations.observed((cue,), role, self.settings.narrow)
            seen += observed / max(observed.sum(), 1e-9)
        among = among[seen[among] > 0]
        among = np.sort(among[np.argsort(-seen[among], kind="stable")[:_SHORTLIST]])
        if not len(among):
            return among, np.empty(0)
        candidates = self._prepare_many(among, context.class_of(role))
        support = self._support(context, role, candidates).sum(axis=0)
        return among, support + self.settings.frequency * np.log(seen[among])


def _cues(context: Sentence, role: str) -> list[Word]:
    """The words of the event that the candidate would join: the last that lacks the role, or else the last."""
    open_events = [event for event in context.events if all(word.role != role for word in event)]
    return list((open_events or context.events or [()])[-1][-_CUES:])
