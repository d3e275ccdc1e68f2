"""The default composer: association in the counts, checked by a learned model of who does what. See docs/model.md."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from degsem.composers.base import Composer, Ranking, Scores, Words
from degsem.composers.events.cues import Cued, cues_for
from degsem.composers.events.learned import Predictor
from degsem.composers.events.settings import EventsSettings
from degsem.composers.events.similarity import Match, Similarity
from degsem.composers.events.space import EventSpace
from degsem.composers.events.support import Candidates, Support
from degsem.composers.knowledge import Knowledge
from degsem.reading.lexicon import Word
from degsem.reading.sentences import Sentence
from degsem_core.base import names
from degsem_core.base.arrays import Array, chunks, commonest

_OPPOSITE = {names.SUBJECT: names.OBJECT, names.OBJECT: names.SUBJECT}
_ORDINARY = np.log(1e-4)  # the share of a word whose frequency neither adds nor takes away
_SHORTLIST = 1000
_CELLS_AT_ONCE, _CONTEXTS_AT_ONCE = 1 << 21, 1 << 16


class Events(Composer[EventsSettings]):
    Settings = EventsSettings
    has_event_knowledge = True
    fit_columns = Scores._fields

    def __init__(self, knowledge: Knowledge, settings: EventsSettings) -> None:
        super().__init__(knowledge, settings)
        space, learned = EventSpace(knowledge), knowledge.learned
        self._space = space
        self._predictor = Predictor(knowledge, learned) if learned else None
        self._support = Support(knowledge, space, settings)
        self._similarity = Similarity(space, self._predictor, settings)

    def knows(self, word: Word) -> bool:
        return word.node >= 0 or word.row >= 0

    def similarity(self, first: Sequence[Sentence], second: Sequence[Sentence]) -> Scores:
        return self._similarity.scores(first, second)

    def matches(self, first: Sentence, second: Sentence) -> list[Match]:
        return self._similarity.matches(first, second)

    def surprisals(self, context: Sentence, word: Word) -> list[tuple[tuple[Word, ...], float]]:
        """In bits: given no cue, and then as the verb, the other participants and the earlier words are added."""
        word_class, cued = context.class_of(word.role), cues_for(context, word.role)
        if not (self._predictor and self._predictor.has_learned(word.role, word_class)):
            return []
        verb = (cued.verb,) if cued.verb and word.role != names.ROOT else ()
        others = tuple(each for each in cued.event if each not in verb)
        stages = [((), Cued(())), (verb, Cued(verb)), (others, Cued(cued.event)), (cued.earlier, cued)]
        stages = stages[:1] + [stage for stage in stages[1:] if stage[0]]
        bits = self._predictor.judge(
            [each for _, each in stages], word.role, word_class, Words.of([word], (1, 1))
        ).surprisal
        return [(added, float(each)) for (added, _), each in zip(stages, bits[:, 0], strict=True) if not np.isnan(each)]

    def embed(self, sentences: Sequence[Sentence]) -> Array:
        return self._similarity.embed(sentences)

    def fit(self, contexts: Sequence[Sentence], role: str, candidates: Words) -> Scores:
        return self._fit_by_class(contexts, role, candidates, in_sentence=False)

    def fit_in_sentence(self, contexts: Sequence[Sentence], role: str, candidates: Words) -> Scores:
        """A whole sentence is judged by the contrast of subject and object too, and by who is apt to be which."""
        return self._fit_by_class(contexts, role, candidates, in_sentence=True)

    def _fit_by_class(self, contexts: Sequence[Sentence], role: str, candidates: Words, in_sentence: bool) -> Scores:
        columns = {name: np.full((len(contexts), candidates.nodes.shape[1]), np.nan) for name in self.fit_columns}
        step = min(_CELLS_AT_ONCE // candidates.nodes.shape[1] + 1, _CONTEXTS_AT_ONCE)
        for word_class, members in _by_class(contexts, role).items():
            for rows in (members[some] for some in chunks(len(members), step)):
                own = candidates if len(candidates.nodes) == 1 else candidates.at(rows)
                prepared = self._support.candidates(own, word_class)
                found = self._fit([contexts[row] for row in rows], role, word_class, prepared, in_sentence)
                for name, part in found.columns().items():
                    columns[name][rows] = np.where((own.nodes < 0) & (own.rows < 0), np.nan, part)
        return Scores(**columns)

    def _fit(
        self, contexts: Sequence[Sentence], role: str, word_class: str, candidates: Candidates, in_sentence: bool
    ) -> Scores:
        settings, cued = self.settings, [cues_for(context, role) for context in contexts]
        cues = [each.in_graph for each in cued]
        lm, ac, with_verb = self._support.competing(contexts, cues, role, word_class, candidates)
        association = lm + ac
        if not (self._predictor and self._predictor.has_learned(role, word_class)):
            return Scores(association, lm, ac, association=association)

        pmi, surprisal = self._predictor.judge(cued, role, word_class, candidates.words)
        verbs = [each.verb if role not in (names.ROOT, "") else None for each in cued]
        is_lone = np.array([[bool(verb) and len(words) == 1] for verb, words in zip(verbs, cues, strict=True)])
        is_lone &= role in _OPPOSITE  # of a verb's places and tools, the counts know more than the network
        verb_fit = self._verb_fit(verbs, role, word_class, candidates, with_verb)
        contrast = role_fit = np.zeros_like(verb_fit)
        if role in _OPPOSITE and (in_sentence or is_lone.any()):
            counted = self._support.with_verb(verbs, _OPPOSITE[role], candidates)
            contrast = np.nan_to_num(verb_fit - self._verb_fit(verbs, _OPPOSITE[role], word_class, candidates, counted))
            role_fit = self._predictor.judge([Cued(())] * len(cued), role, word_class, candidates.words).pmi

        # Plain `obl` merges every preposition, so a verb has too little say in it to rule a word out.
        misfit = np.fmin(verb_fit + settings.tolerance, 0) * (role != "obl")
        familiarity = self._predictor.log_share(candidates.words.nodes, word_class) - _ORDINARY
        by_verb_alone = settings.lone_learned * pmi + settings.lone_contrast * contrast
        by_verb_alone += settings.lone_role * role_fit + settings.lone_frequency * familiarity
        among_others = settings.learned * pmi + settings.anomaly * misfit
        # An item whose other participant is a pronoun, or unknown, must stay on the scale of the rest.
        scale = np.where(is_lone, settings.lone_scale, 1)
        lm, ac = scale * lm, scale * (ac + np.nan_to_num(np.where(is_lone, by_verb_alone, among_others)))
        if in_sentence:
            ac += settings.sentence_contrast * contrast + settings.sentence_role * np.nan_to_num(role_fit)
        return Scores.of(lm, ac)._replace(verb_fit=verb_fit, association=association, surprisal=surprisal)

    def _verb_fit(
        self, verbs: Sequence[Word | None], role: str, word_class: str, candidates: Candidates, counted: Array
    ) -> Array:
        """Given the verb alone: the mean of the learned model's PMI and the counts'. NaN where there is no verb."""
        assert self._predictor
        alone = [Cued((verb,) if verb else ()) for verb in verbs]
        learned = self._predictor.judge(alone, role, word_class, candidates.words).pmi
        # The counts' evidence is damped by a logarithm, so all names together would seem too rare everywhere.
        counted = np.where(self._space.is_name(candidates.words), learned, counted)
        return np.where([[bool(verb)] for verb in verbs], (learned + counted) / 2, np.nan)

    def entropy(self, contexts: Sequence[Sentence], role: str) -> Array:
        entropy = np.full(len(contexts), np.nan)
        for word_class, rows in _by_class(contexts, role).items():
            if self._predictor and self._predictor.has_learned(role, word_class):
                cued = [cues_for(contexts[row], role) for row in rows]
                entropy[rows] = self._predictor.entropy(cued, role, word_class)
        return entropy

    def rank(self, context: Sentence, role: str, among: Array) -> Ranking:
        """By the learned model's probability, whose logarithm is the score."""
        cued = cues_for(context, role)
        if not (cued.event or cued.earlier):
            return Ranking(among[:0], np.empty(0))
        if not (self._predictor and self._predictor.has_learned(role, context.class_of(role))):
            return self._rank_by_association(context, cued.in_graph, role, among)
        chances = self._predictor.probabilities(cued, role, among)
        return Ranking(among, np.log(np.maximum(chances, 1e-300)), chances)

    def _rank_by_association(self, context: Sentence, cues: Sequence[Word], role: str, among: Array) -> Ranking:
        """Fit alone favours rare words, so it is joined with how often each fills the role with these cues."""
        seen = np.zeros(len(self.knowledge.lexicon))
        for cue in [cue for cue in cues if cue.role != role] or cues:
            [observed] = self._support.associations.by_node([cue], cue.role, role, self.settings.narrow)
            seen += observed / max(observed.sum(), 1e-9)
        among = np.sort(commonest(among[seen[among] > 0], seen, _SHORTLIST))
        if not len(among):
            return Ranking(among, np.empty(0))
        [(lm, ac, _)] = self._support.of(
            [context], [cues], role, [self._support.scattered(among, context.class_of(role))]
        )
        return Ranking(among, (lm + ac)[0] + self.settings.frequency * np.log(seen[among]))


def _by_class(contexts: Sequence[Sentence], role: str) -> dict[str, list[int]]:
    """The rows of the contexts that have any word, by the class of a word that would fill the role there."""
    rows = defaultdict(list)
    for row, context in enumerate(contexts):
        if context.words or context.parsed:
            rows[context.class_of(role)].append(row)
    return rows
