"""A composer at work on sentences, with the rule for unknown words applied once for all composers."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from degsem.composers.base import Composer, Scores, Words
from degsem.reading.lexicon import Word
from degsem.reading.sentences import Sentence
from degsem_core.base.arrays import Array

_PAIRS_AT_ONCE = 4096


class Scorer:
    def __init__(self, name: str, composer: Composer) -> None:
        self.name, self.composer = name, composer
        self.knowledge, self._lexicon = composer.knowledge, composer.knowledge.lexicon

    def knows(self, word: Word) -> bool:
        """An unknown word is named, once."""
        if not (known := self.composer.knows(word)):
            self._lexicon.report_unknown(word.lexeme)
        return known

    def known(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """The sentences without their unknown words."""
        words = dict.fromkeys([word for sentence in sentences for word in sentence.words])
        if all([self.knows(word) for word in words]):  # noqa: C419 - every unknown word is to be named
            return list(sentences)
        return [sentence.where(self.composer.knows) for sentence in sentences]

    def similarity(self, first: Sequence[Sentence], second: Sequence[Sentence]) -> Scores:
        first, second = self.known(first), self.known(second)
        scores = np.empty((len(Scores._fields), len(first)))
        for start in range(0, len(first), _PAIRS_AT_ONCE):
            rows = slice(start, start + _PAIRS_AT_ONCE)
            scores[:, rows] = self.composer.similarity(first[rows], second[rows])
        return Scores(*scores)

    def fit(self, contexts: Sequence[Sentence], candidates: Sequence[Word | None]) -> Scores:
        """Each candidate in its own context."""
        contexts, scores = self.known(contexts), np.full((len(Scores._fields), len(contexts)), np.nan)
        by_role: dict[str, dict[int, Word]] = defaultdict(dict)
        for index, candidate in enumerate(candidates):
            if candidate and self.knows(candidate):
                by_role[candidate.role][index] = candidate
        for role, chosen in by_role.items():
            rows, words = list(chosen), Words.of(list(chosen.values()), (-1, 1))
            scores[:, rows] = np.array(self.composer.fit([contexts[row] for row in rows], role, words))[..., 0]
        return Scores(*scores)

    def fit_all(self, contexts: Sequence[Sentence], roles: Sequence[str], candidates: Sequence[Word]) -> Scores:
        """[context, candidate]: every candidate in every context, in that context's role."""
        contexts, scores = self.known(contexts), np.full((len(Scores._fields), len(contexts), len(candidates)), np.nan)
        known = np.array([self.knows(candidate) for candidate in candidates], bool)
        for role in dict.fromkeys(roles):
            rows = [index for index, each in enumerate(roles) if each == role]
            scores[:, rows] = self.composer.fit([contexts[row] for row in rows], role, Words.of(candidates, (1, -1)))
        scores[:, :, ~known] = np.nan
        return Scores(*scores)

    def expect(self, context: Sentence, role: str, top: int, placeholders: bool = False) -> tuple[Array, Array]:
        """The best fillers' nodes and scores, ties by lexeme. A word that was heard already is not offered again."""
        [context] = self.known([context])
        among = self._lexicon.offered(context.class_of(role), placeholders)
        heard = [word.node for word in context.words if not self._lexicon.is_placeholder[word.node]]
        nodes, scores = self.composer.rank(context, role, among[~np.isin(among, heard)])
        order = np.lexsort((nodes, -scores))
        order = order[~np.isnan(scores[order])][:top]
        return nodes[order], scores[order]
