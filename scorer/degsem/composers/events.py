"""The default composer: lexical meaning in the joined space, plus smoothed association in the graph.

docs/model.md explains it. Every default weight was chosen on the tune sets, by benchmarks/tune.py.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
from pydantic import Field

from degsem.composers.alignment import compare
from degsem.composers.association import Associations, Neighbourhoods, kernel
from degsem.composers.base import Composer, Scores, Words
from degsem.composers.event_space import EventSpace
from degsem.graph import ANY_NOUN_ROLE
from degsem.knowledge import Knowledge
from degsem.lexicon import Word
from degsem.roles import default_class
from degsem.sentences import Sentence
from degsem_core import names
from degsem_core.arrays import Array, unit
from degsem_core.settings import Section

_CUES = 6  # the last heard; their subsets are what joint retrieval asks for
_SHORTLIST = 1000


class EventsSettings(Section):
    # Thematic fit: the weight of each kind of evidence.
    saturation: float = Field(0.4, ge=0)
    verb: float = Field(0.02, ge=0)
    noun: float = Field(0.05, ge=0)
    any_role: float = Field(0.03, ge=0)
    same_role: float = Field(0.03, ge=0)
    joint: float = Field(0.03, ge=0)
    lone_verb: float = Field(0.05, ge=0)
    # Smoothing over p-neighbours.
    narrow: float = Field(0.1, ge=0)
    broad: float = Field(0.2, ge=0)
    floor: float = Field(0.02, gt=0)
    # Similarity of sentences.
    alignment: float = Field(1.0, ge=0)
    role_mismatch: float = Field(0.3, ge=0, le=1)
    neighborhood: float = Field(0.3, ge=0)
    # Ranking fillers.
    frequency: float = Field(0.06, ge=0)


class Events(Composer[EventsSettings]):
    Settings = EventsSettings
    has_event_knowledge = True

    def __init__(self, knowledge: Knowledge, settings: EventsSettings) -> None:
        super().__init__(knowledge, settings)
        self.space = EventSpace(knowledge)
        self.associations = Associations(knowledge, self.space)

    def knows(self, word: Word) -> bool:
        return word.node >= 0 or word.row >= 0

    def similarity(self, first: Sequence[Sentence], second: Sequence[Sentence]) -> Scores:
        lm, alignment, neighborhood = compare(self.knowledge, self.space, first, second, self.settings.role_mismatch)
        return Scores.of(lm, self.settings.alignment * alignment + self.settings.neighborhood * neighborhood)

    def fit(self, contexts: Sequence[Sentence], role: str, candidates: Words) -> Scores:
        lm, ac = np.full((2, len(contexts), candidates.nodes.shape[1]), np.nan)
        for index, evidence in enumerate(self.evidence(contexts, role, candidates)):
            if evidence:
                lm[index] = evidence.pop("cosine") + self.settings.saturation * evidence.pop("saturation")
                ac[index] = sum(getattr(self.settings, kind) * value for kind, value in evidence.items())
        unknown = np.broadcast_to((candidates.nodes < 0) & (candidates.rows < 0), lm.shape)
        lm[unknown] = ac[unknown] = np.nan
        return Scores.of(lm, ac)

    def evidence(self, contexts: Sequence[Sentence], role: str, candidates: Words) -> Iterator[dict[str, Array]]:
        """For each context, every kind of evidence on its candidates, before the kinds are weighted."""
        for index, context in enumerate(contexts):
            if index < len(candidates.nodes):
                vectors = self.space.vectors(candidates.at(index))
                nodes, cosines = self.space.neighbours(candidates.at(index), default_class(role))
                narrow, broad = (Neighbourhoods(nodes, kernel(cosines, width)) for width in self._widths)
            if not context.words:
                yield {}
                continue
            heard = self.space.vectors(Words.of(context.words))
            # A candidate should suit every word: closeness to just one of them counts for less and less.
            saturation = -(np.maximum(vectors @ heard.T, 0) ** 2).sum(axis=1)
            evidence = {"cosine": vectors @ unit(heard.sum(axis=0)), "saturation": saturation}
            for kind, value in self._associations(_cues(context, role), role, narrow, broad):
                evidence[kind] = evidence.get(kind, 0) + value
            yield evidence

    @property
    def _widths(self) -> tuple[float, float]:
        return self.settings.narrow, self.settings.broad

    def _associations(
        self, cues: list[Word], role: str, narrow: Neighbourhoods, broad: Neighbourhoods
    ) -> Iterator[tuple[str, Array]]:
        def strength(words: Sequence[Word], wanted: str, width: float, candidates: Neighbourhoods) -> Array:
            return self.associations.strength(words, wanted, width, candidates, self.settings.floor)

        close, wide = self._widths
        others = [cue for cue in cues if cue.role != role]
        for cue in cues:
            if cue.role == role:
                yield "same_role", strength([cue], role, wide, broad)
            elif cue.role == names.ROOT:
                yield "verb", strength([cue], role, close, narrow)
                if len(cues) == 1:
                    yield "lone_verb", strength([cue], role, wide, broad)
            else:
                yield "noun", strength([cue], role, wide, narrow)
                anywhere = role if role == names.ROOT else ANY_NOUN_ROLE
                yield "any_role", strength([cue._replace(role=ANY_NOUN_ROLE)], anywhere, wide, broad)
        for size in (2, 3):
            for together in combinations(others, size):
                yield "joint", strength(together, role, close, narrow)

    def rank(self, context: Sentence, role: str, among: Array) -> tuple[Array, Array]:
        """Fit alone favours rare words, so it is joined with how often each fills the role with these cues."""
        cues = _cues(context, role)
        seen = np.zeros(len(self.knowledge.lexicon))
        for cue in [cue for cue in cues if cue.role != role] or cues:
            observed = self.associations.observed((cue,), role, self.settings.narrow)
            seen += observed / max(observed.sum(), 1e-9)
        among = among[seen[among] > 0]
        among = np.sort(among[np.argsort(-seen[among], kind="stable")[:_SHORTLIST]])
        candidates = Words(among[None], self.knowledge.lexicon.vector_rows[among][None])
        return among, self.fit([context], role, candidates).score[0] + self.settings.frequency * np.log(seen[among])


def _cues(context: Sentence, role: str) -> list[Word]:
    """The words of the event that the candidate would join: the last that lacks the role, or else the last."""
    open_events = [event for event in context.events if all(word.role != role for word in event)]
    return list((open_events or context.events or [()])[-1][-_CUES:])
