"""Asking the learned model: how much likelier than usual a word is in a role, and its probability there."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from degsem.composers.base import Words
from degsem.composers.events.cues import Cued
from degsem.composers.knowledge import Knowledge
from degsem.reading.lexicon import PRONOUN, UNKNOWN, Word
from degsem.reading.roles import default_class
from degsem_core.base import names
from degsem_core.base.arrays import Array, chunks, commonest, find, unit
from degsem_core.model.joined import FEWEST_TO_CENTRE
from degsem_core.model.layout import Learned
from degsem_core.model.network import EARLIER, JUST_BEFORE, OTHERS, Cues, log_sum_exp, pooled, predict, role_number
from degsem_core.model.predictor import UNSEEN, Fillers, side_by_side
from degsem_core.model.vectors import Vectors

_CONTEXTS_AT_ONCE = 256
_CENTRED_ON = 2000
_WIDTH = 1 + OTHERS + EARLIER


class Predicted(NamedTuple):
    """[context, candidate]"""

    pmi: Array  # ln( P(word | cues, role) / P(word) )
    surprisal: Array  # in bits, among the words of its class that were not heard already


class Predictor:
    def __init__(self, knowledge: Knowledge, learned: Learned) -> None:
        self._knowledge, self._learned, self.dimensions = knowledge, learned, learned.target_vectors.dimensions
        self._role = cache(lambda role: role_number(role, learned.roles))
        self.has_learned = cache(self._has_learned)
        self._centre = cache(self._find_centre)
        self._fillers = cache(lambda word_class: Fillers.of(learned, knowledge.lexicon.offered(word_class)))

    def _has_learned(self, role: str, word_class: str) -> bool:
        """A graph of verbs alone teaches nothing of adjectives, or of a noun's modifiers."""
        fillers = self._knowledge.lexicon.offered(word_class)
        return names.base_role(role) in self._learned.roles and bool(self._learned.frequency[fillers].any())

    def judge(self, contexts: Sequence[Cued], role: str, word_class: str, candidates: Words) -> Predicted:
        """NaN for a candidate of another class. Equal contexts are worked out once."""
        numbers: dict[Cued, int] = {}
        number = np.array([numbers.setdefault(context, len(numbers)) for context in contexts])
        fillers, predicted = self._fillers(word_class), self._predict(list(numbers), role)
        owners, heard_nodes = _heard(list(numbers))
        log_total = fillers.log_totals(predicted, owners, heard_nodes)[number, None]

        logits = (self._target_vectors(candidates) @ predicted[number, :, None])[..., 0]
        logits = np.where(self._knowledge.lexicon.of_another_class(candidates.nodes, word_class), np.nan, logits)
        log_weight = logits + self._log_frequency(candidates.nodes)
        # A name, a word that the graph lacks or one that was heard is none of the fillers, so it joins them.
        is_filler = find(fillers.nodes, candidates.nodes.ravel()).reshape(candidates.nodes.shape) >= 0
        size = len(self._learned.frequency) + 1
        is_heard = np.isin(number[:, None] * size + candidates.nodes, owners * size + heard_nodes)
        with_candidate = np.where(is_filler & ~is_heard, log_total, np.logaddexp(log_total, np.nan_to_num(log_weight)))
        return Predicted(logits - log_total + fillers.log_frequency, (with_candidate - log_weight) / np.log(2))

    def entropy(self, contexts: Sequence[Cued], role: str, word_class: str) -> Array:
        return self._fillers(word_class).entropy(self._predict(contexts, role), *_heard(contexts))

    def probabilities(self, context: Cued, role: str, among: Array) -> Array:
        logits = self._learned.target_vectors.dot(self._predict([context], role)[0])[among]
        weights = logits.astype(float) + self._log_frequency(among)
        return np.exp(weights - log_sum_exp(weights.copy())) if len(among) else weights

    def log_share(self, nodes: Array, word_class: str) -> Array:
        """ln P(word), among the fillers of its class."""
        return self._log_frequency(nodes) - self._fillers(word_class).log_frequency

    def meanings(self, words: Words, roles: Sequence[str]) -> Array:
        """Centred target vectors of length 1: words lie close if they fill the same roles in the same events."""
        return unit(self._target_vectors(words) - np.array([self._centre(default_class(role)) for role in roles]))

    def _find_centre(self, word_class: str) -> Array:
        nodes = commonest(self._knowledge.lexicon.offered(word_class), self._learned.frequency, _CENTRED_ON)
        return self._learned.target_vectors[nodes].sum(axis=0) / max(len(nodes), FEWEST_TO_CENTRE)

    def expected_verbs(self, words: Words, roles: Sequence[str], verb: int) -> Array:
        """For clauses that have the same roles: where their participants move the prediction of the verb."""
        places = [place for place in range(len(roles)) if place != verb][: OTHERS - 1]
        others = self._cue_vectors(words.at(slice(None), places))
        others = np.concatenate([others, np.zeros_like(others[:1])])  # the last row has no cue
        nothing, numbers = np.zeros_like(others[:1, 0]), np.array([[self._role(roles[place]) for place in places]])
        predicted = predict(
            self._learned.weights, Cues(np.array([self._role(names.ROOT)]), nothing, others, numbers, nothing)
        )
        return unit(predicted[:-1] - predicted[-1])

    def _predict(self, contexts: Sequence[Cued], role: str) -> Array:
        some = (contexts[rows] for rows in chunks(len(contexts), _CONTEXTS_AT_ONCE))
        return np.concatenate([predict(self._learned.weights, self._cues(each, role)) for each in some])

    def _cues(self, contexts: Sequence[Cued], role: str) -> Cues:
        """Each context becomes a row of words by number, where 0 is no word: its verb, other cues, earlier words."""
        numbers: dict[Word, int] = {}
        cells, roles = [0] * (len(contexts) * _WIDTH), [self._role(JUST_BEFORE)] * (len(contexts) * OTHERS)
        for row, (event, earlier, just_before) in enumerate(contexts):
            start, slot = row * _WIDTH, 0
            for word in reversed(event):
                if word.role == names.ROOT and not cells[start]:
                    cells[start] = numbers.setdefault(word, len(numbers) + 1)
                elif slot < OTHERS - 1:
                    cells[start + 1 + slot] = numbers.setdefault(word, len(numbers) + 1)
                    roles[row * OTHERS + slot] = self._role(word.role)
                    slot += 1
            for place, word in enumerate(earlier[: -EARLIER - 1 : -1], start + 1 + OTHERS):
                cells[place] = numbers.setdefault(word, len(numbers) + 1)
            cells[start + OTHERS] = cells[start + OTHERS + 1] * just_before
        vectors = np.pad(self._cue_vectors(Words.of(list(numbers))), ((1, 0), (0, 0)))
        verb, others, before = np.split(np.reshape(cells, (-1, _WIDTH)), [1, 1 + OTHERS], axis=1)
        # Columns that no context uses are left out.
        used, before = others.any(axis=0), before[:, before.any(axis=0)]
        return Cues(
            role=np.array([self._role(role)]),
            verb=vectors[verb[:, 0]],
            others=vectors[others[:, used]],
            other_roles=np.reshape(roles, (-1, OTHERS))[:, used],
            earlier=pooled(vectors[before], (before > 0).sum(axis=1)) if before.size else vectors[:1],
        )

    def _cue_vectors(self, words: Words) -> Array:
        return self._look_up(self._learned.cue_vectors, words, lambda static: static)

    def _target_vectors(self, words: Words) -> Array:
        return self._look_up(
            self._learned.target_vectors, words, lambda static: static @ self._learned.embedding.projection
        )

    def _look_up(self, table: Vectors, words: Words, from_static: Callable[[Array], Array]) -> Array:
        """A word that the graph lacks is placed by its static vectors."""
        vectors = table[np.where(words.nodes == PRONOUN, len(table) - 1, words.nodes)]
        if (outside := words.nodes == UNKNOWN).any():
            embedding, spaces = self._learned.embedding, self._knowledge.static_vectors(words.rows[outside])
            centres = [centre for centre in (embedding.words_centre, embedding.corpus_centre) if centre is not None]
            vectors[outside] = from_static(side_by_side(list(spaces.values()), centres) @ embedding.basis)
        return vectors

    def _log_frequency(self, nodes: Array) -> Array:
        return np.log(np.where(nodes >= 0, self._learned.frequency[nodes], 0) + UNSEEN)


def _heard(contexts: Sequence[Cued]) -> tuple[Array, Array]:
    """For each word of the contexts: whose it is, and its node."""
    heard = [[word.node for word in (*context.event, *context.earlier)] for context in contexts]
    owners = np.repeat(np.arange(len(heard)), list(map(len, heard)))
    return owners, np.array([node for nodes in heard for node in nodes], int)
