"""Training the network with JAX, on a GPU where JAX finds one.

The softmax is taken over a sample of words, drawn as often as they are targets. That leaves a logit nothing to
learn of a word's frequency, so it comes to be a PMI.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from degsem_core.base import names
from degsem_core.base.arrays import Array
from degsem_core.model.network import Cues, Weights, pooled, predict
from degsem_core.stages.learned.examples import Examples

_HIDDEN, _TARGET_DIMENSIONS = 512, 160
STEPS_A_CALL = 25  # each call maps its working memory afresh, which costs as much as a step
_NEGATIVES = 768
_LEARNING_RATE = 2e-3
_FREE_RATE = 4.0  # a word's own vectors are seldom touched, so they move faster


class Parameters(NamedTuple):
    weights: Weights
    projection: Array  # from a static vector to a target vector
    # What the commonest words add to their static vectors. Row 0 stays zero, for no word and for all others.
    free_cues: Array
    free_targets: Array

    def cue_vectors(self, static: Array, free: Array) -> Array:
        return static + _FREE_RATE * self.free_cues[free] * (free > 0)[..., None]

    def target_vectors(self, static: Array, free: Array) -> Array:
        return static @ self.projection + _FREE_RATE * self.free_targets[free] * (free > 0)[..., None]


class Words(NamedTuple):
    """By a word's number."""

    static: Array
    free: Array  # its row of the free vectors
    classes: Array
    noise: Array  # its share of the examples' targets


@dataclass(frozen=True)
class Schedule:
    steps: int  # a multiple of STEPS_A_CALL
    seed: int


def train(
    words: Words, roles: list[str], batches: Iterator[Examples], schedule: Schedule, progress: Callable[[float], None]
) -> Parameters:
    random = np.random.default_rng(schedule.seed)
    kinds = np.unique([names.base_role(role) for role in roles], return_inverse=True)[1]
    parameters = _initial(words, kinds, random)
    state, on_device = optax.scale_by_adam().init(parameters), jax.device_put(words)
    cumulative, share = np.cumsum(words.noise, dtype=float), np.arange(schedule.steps) / schedule.steps
    rates = (_LEARNING_RATE * np.minimum(20 * share + 0.01, 1.05 * (1 - share))).astype(np.float32)
    for done, some_rates in enumerate(rates.reshape(-1, STEPS_A_CALL)):
        progress(done * STEPS_A_CALL / schedule.steps)
        some = Examples(*map(np.stack, zip(*islice(batches, STEPS_A_CALL), strict=True)))
        draws = random.random((STEPS_A_CALL, _NEGATIVES)) * cumulative[-1]
        steps = some, np.searchsorted(cumulative, draws, side="right"), some_rates
        parameters, state = jax.block_until_ready(_take_steps(parameters, state, on_device, kinds, steps))
    parameters = jax.device_get(parameters)
    return parameters._replace(weights=parameters.weights._replace(kinds=kinds))


def _initial(words: Words, kinds: Array, random: np.random.Generator) -> Parameters:
    inputs, roles, free = words.static.shape[1], len(kinds), words.free.max() + 1

    def layer(rows: int, columns: int, scale: float = 1.0) -> Array:
        return random.standard_normal((rows, columns), np.float32) * np.float32(scale / rows**0.5)

    # Roles start out unlike each other, so that a sum of participants keeps who is who.
    gate = random.choice(np.array([-1, 1], np.float32), (kinds.max() + 1, 1, inputs))[kinds].repeat(
        kinds.max() + 1, axis=1
    )
    weights = Weights(
        verb_gate=np.ones((roles, inputs), np.float32),
        gate=0.5 + 0.5 * gate,
        kinds=np.zeros(0, np.float32),
        hidden=layer(3 * inputs, _HIDDEN),
        role_bias=layer(roles, _HIDDEN, 0.3 * roles**0.5),
        role_gate=np.ones((roles, _HIDDEN), np.float32),
        output=layer(_HIDDEN, _TARGET_DIMENSIONS, 0.1),
    )
    zeros = partial(np.zeros, dtype=np.float32)
    return Parameters(
        weights, layer(inputs, _TARGET_DIMENSIONS, 0.5), zeros((free, inputs)), zeros((free, _TARGET_DIMENSIONS))
    )


@partial(jax.jit, donate_argnums=(0, 1))
def _take_steps(parameters: Parameters, state: Any, words: Words, kinds: Array, steps: Any) -> tuple[Parameters, Any]:
    def step(before: tuple[Parameters, Any], given: tuple[Examples, Array, Array]) -> tuple[Any, None]:
        (parameters, state), (batch, negatives, rate) = before, given
        gradient = jax.grad(_loss)(parameters, words, kinds, batch, negatives)
        direction, state = optax.scale_by_adam().update(gradient, state)
        return (jax.tree.map(lambda value, change: value - rate * change, parameters, direction), state), None

    return jax.lax.scan(step, (parameters, state), steps)[0]


def _loss(parameters: Parameters, words: Words, kinds: Array, batch: Examples, negatives: Array) -> Any:
    def cue(word: Array) -> Array:
        return parameters.cue_vectors(words.static[word], words.free[word])

    def target(word: Array) -> Array:
        return parameters.target_vectors(words.static[word], words.free[word])

    # Earlier words are many and say little, so they do not move their own vectors.
    earlier = jax.lax.stop_gradient(pooled(cue(batch.earlier), (batch.earlier > 0).sum(axis=1)))
    cues = Cues(batch.role, cue(batch.verb), cue(batch.others), batch.other_roles, earlier)
    predicted = predict(parameters.weights._replace(kinds=kinds), cues)
    own = (predicted * target(batch.target)).sum(axis=1)
    is_rival = words.classes[negatives] == words.classes[batch.target][:, None]
    rivals = jnp.where(is_rival, predicted @ target(negatives).T, -jnp.inf)
    return (jax.nn.logsumexp(jnp.column_stack([own, rivals]), axis=1) - own).mean()
