"""Calibrating and measuring the model on sentences that it was not trained on."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar

from degsem_core.base import names
from degsem_core.base.arrays import Array, chunks, find
from degsem_core.model.layout import Learned
from degsem_core.model.network import NO_ROLE, Cues, log_sum_exp, pooled, predict
from degsem_core.model.predictor import Fillers
from degsem_core.stages.learned.examples import Examples
from degsem_core.stages.learned.inputs import Inputs

_BANDS = np.array([0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1])  # of probability
_EXAMPLES_AT_ONCE = 256
_RUN, _FEWEST_TO_TUNE = 32, 100


class HeldOut:
    """The common nouns among the participants, each given the rest of its event and the earlier words.

    Half of them set the model's temperature, and the other half measure it.
    """

    def __init__(self, learned: Learned, inputs: Inputs, examples: Examples) -> None:
        is_common = ~np.isin(inputs.lexemes, [*names.PLACEHOLDER_LEXEMES, names.PRONOUN])
        nouns, row = np.flatnonzero(is_common & (inputs.classes == 0)), np.append(-1, inputs.trained)
        examples = examples.at(
            (find(nouns, row[examples.target]) >= 0) & (examples.role != learned.roles.index(NO_ROLE))
        )
        self._fillers, self._target = Fillers.of(learned, nouns), find(nouns, row[examples.target])
        some = (examples.at(chunk) for chunk in chunks(len(self._target), _EXAMPLES_AT_ONCE))
        self._predicted = np.concatenate([_predict(learned, row, each) for each in some])
        # Runs of examples stay together, so that the two halves seldom share a sentence.
        is_first = np.arange(len(self._target)) // _RUN % 2 == 0
        self._tuning, self._measuring = np.flatnonzero(is_first), np.flatnonzero(~is_first)

    def best_scale(self) -> float:
        """What to multiply the logits by. A sampled softmax leaves them too sure, above all on a small corpus."""
        if len(self._tuning) < _FEWEST_TO_TUNE:
            return 1.0

        def loss(scale: float) -> float:
            return sum(_bits(own) for _, own in self._chances(self._tuning, scale))

        return float(minimize_scalar(loss, bounds=(0.1, 1.5), options={"xatol": 0.01}).x)

    def measure(self, scale: float) -> dict[str, Any] | None:
        """In a calibrated model, the words in a band of probability come as often as their probabilities sum to."""
        if not (count := len(self._measuring)):
            return None
        bits, expected, observed = 0.0, np.zeros(len(_BANDS)), np.zeros(len(_BANDS), int)
        for chances, own in self._chances(self._measuring, scale):
            likely = chances[chances > _BANDS[1]]
            bits += _bits(own)
            expected += np.bincount(np.digitize(likely, _BANDS[1:-1]), likely, len(_BANDS))
            expected[0] += len(own) - likely.sum()
            observed += np.bincount(np.digitize(own, _BANDS[1:-1]), minlength=len(_BANDS))
        bands = zip(_BANDS.tolist(), _BANDS[1:].tolist(), expected.round(1).tolist(), observed.tolist(), strict=False)
        return {
            "nouns": count,
            "bits": bits / count,
            "bits_by_frequency": sum(_bits(own) for _, own in self._chances(self._measuring, 0)) / count,
            "calibration": [dict(zip(("from", "to", "expected", "observed"), band, strict=True)) for band in bands],
        }

    def _chances(self, examples: Array, scale: float) -> Iterator[tuple[Array, Array]]:
        """A few examples at a time: the probability of every noun, and that of the one that came."""
        for some in (examples[chunk] for chunk in chunks(len(examples), _EXAMPLES_AT_ONCE)):
            weights = self._fillers.log_weights(self._predicted[some] * np.float32(scale))
            chances = np.exp(weights - log_sum_exp(weights.copy())[:, None])
            yield chances, chances[np.arange(len(some)), self._target[some]]


def _bits(chances: Array) -> float:
    return -float(np.log2(np.maximum(chances, 1e-30)).sum())


def _predict(learned: Learned, row: Array, examples: Examples) -> Array:
    verb, others, earlier = (
        learned.cue_vectors.take(row[words]) for words in (examples.verb, examples.others, examples.earlier)
    )
    earlier = pooled(earlier, (examples.earlier > 0).sum(axis=1))
    return predict(learned.weights, Cues(examples.role, verb, others, examples.other_roles, earlier))
