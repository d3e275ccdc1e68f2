"""A composer at work on sentences, with the rule for unknown words applied once for all composers."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from degsem.composers.base import Composer, Scores, Words
from degsem.reading.lexicon import Word
from degsem.reading.sentences import Clause, Sentence
from degsem_core.base import names
from degsem_core.base.arrays import Array, chunks
from degsem_core.base.progress import tracked

_ITEMS_AT_ONCE = 4096
_FITS_AT_ONCE = 1 << 16  # each distinct cue of a batch is worked out once, so larger ones are quicker


class Expected(NamedTuple):
    nodes: Array
    scores: Array
    probabilities: Array | None
    entropy: float  # in bits, over all the role's fillers


class Plausibility(NamedTuple):
    score: Array
    weakest: list[str | None]  # the participant that fits worst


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
        batches = tracked("scoring", chunks(len(first), _ITEMS_AT_ONCE))
        return Scores.joined([self.composer.similarity(first[rows], second[rows]) for rows in batches])

    def similarity_matrix(self, first: Sequence[Sentence], second: Sequence[Sentence]) -> Array:
        first, second = self.known(first), self.known(second)
        scores = np.empty(len(first) * len(second))
        for cells in tracked("scoring", chunks(len(scores), _ITEMS_AT_ONCE)) if len(scores) else ():
            rows, columns = (each.tolist() for each in np.divmod(np.arange(cells.start, cells.stop), len(second)))
            scores[cells] = self.composer.similarity(
                [first[row] for row in rows], [second[each] for each in columns]
            ).score
        return scores.reshape(len(first), len(second))

    def embed(self, sentences: Sequence[Sentence]) -> Array:
        """NaN for a sentence that has no known word."""
        sentences = self.known(sentences)
        vectors = np.concatenate(
            [self.composer.embed(sentences[rows]) for rows in chunks(len(sentences), _ITEMS_AT_ONCE)]
        )
        return np.where(vectors.any(axis=1, keepdims=True), vectors, np.nan).astype(np.float32)

    def fit(self, contexts: Sequence[Sentence], candidates: Sequence[Word | None], in_sentence: bool = False) -> Scores:
        """Each candidate in its own context."""
        contexts, scores = self.known(contexts), self._no_scores(len(contexts))
        fit = self.composer.fit_in_sentence if in_sentence else self.composer.fit
        for role, rows, words in self._by_role("scoring", candidates):
            for name, part in fit([contexts[row] for row in rows], role, Words.of(words, (-1, 1))).columns().items():
                scores[name][rows] = part[:, 0]
        return Scores(**scores)

    def entropy(self, contexts: Sequence[Sentence], candidates: Sequence[Word | None]) -> Array:
        """Of what could have come in each candidate's place."""
        contexts, entropy = self.known(contexts), np.full(len(contexts), np.nan)
        for role, rows, _ in self._by_role("entropy", candidates):
            entropy[rows] = self.composer.entropy([contexts[row] for row in rows], role)
        return entropy

    def _by_role(self, job: str, candidates: Sequence[Word | None]) -> Iterator[tuple[str, list[int], list[Word]]]:
        """The known candidates and their rows, in batches of one role."""
        rows, words = defaultdict(list), defaultdict(list)
        for row, candidate in enumerate(candidates):
            if candidate and self.knows(candidate):
                rows[candidate.role].append(row)
                words[candidate.role].append(candidate)
        batches = [(role, some) for role in rows for some in chunks(len(rows[role]), _FITS_AT_ONCE)]
        return ((role, rows[role][some], words[role][some]) for role, some in tracked(job, batches))

    def fit_all(self, contexts: Sequence[Sentence], roles: Sequence[str], candidates: Sequence[Word]) -> Scores:
        """[context, candidate]: every candidate in every context, in that context's role."""
        contexts, scores = self.known(contexts), self._no_scores(len(contexts), len(candidates))
        known = np.array([self.knows(candidate) for candidate in candidates], bool)
        for role in dict.fromkeys(roles):
            rows = [index for index, each in enumerate(roles) if each == role]
            found = self.composer.fit([contexts[row] for row in rows], role, Words.of(candidates, (1, -1)))
            for name, part in found.columns().items():
                scores[name][rows] = np.where(known, part, np.nan)
        return Scores(**scores)

    def _no_scores(self, *shape: int) -> dict[str, Array]:
        return {name: np.full(shape, np.nan) for name in self.composer.fit_columns}

    def plausibility(self, sentences: Sequence[Sentence]) -> Plausibility:
        """From the fit of each participant with the rest of its event."""
        owners, contexts, candidates = [], [], []
        for index, sentence in enumerate(self.known(sentences)):
            for clause in (clause for clause in sentence.clauses if clause.is_event):
                for word, context in _each_given_the_rest(clause):
                    owners.append(index)
                    contexts.append(context)
                    candidates.append(word)
        fits = self.fit(contexts, candidates, in_sentence=True).score
        scored: list[list[tuple[float, str]]] = [[] for _ in sentences]
        for owner, fit, word in zip(owners, fits.tolist(), candidates, strict=True):
            scored[owner] += [] if math.isnan(fit) else [(fit, str(word))]
        means = [np.mean([fit for fit, _ in each]) if each else np.nan for each in scored]
        return Plausibility(np.array(means, float), [min(each)[1] if each else None for each in scored])

    def expect(self, context: Sentence, role: str, top: int, placeholders: bool = False) -> Expected:
        """The best fillers, ties by lexeme. A word that was heard already is not offered again."""
        [context] = self.known([context])
        among = self._lexicon.offered(context.class_of(role), placeholders)
        heard = [word.node for word in context.words if not self._lexicon.is_placeholder[word.node]]
        nodes, scores, chances = self.composer.rank(context, role, among[~np.isin(among, heard)])
        order = np.lexsort((nodes, -scores))
        order = order[~np.isnan(scores[order])][:top]
        if chances is None:
            return Expected(nodes[order], scores[order], None, math.nan)
        entropy = -float(chances @ np.log2(np.maximum(chances, 1e-300)))
        return Expected(nodes[order], scores[order], chances[order], entropy)


def _each_given_the_rest(clause: Clause) -> Iterator[tuple[Word, Sentence]]:
    """The verb has its turn only where pronouns are all its participants."""
    nouns = [place for place, word in enumerate(clause.words) if word.role != names.ROOT and not word.is_pronoun]
    for place in nouns or [place for place, word in enumerate(clause.words) if word.role == names.ROOT]:
        if rest := clause.words[:place] + clause.words[place + 1 :]:
            context = Sentence.of([word for word in rest if not word.is_pronoun])
            yield clause.words[place], context._replace(parsed=(Clause(rest),))
