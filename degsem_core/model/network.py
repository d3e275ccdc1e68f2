"""The learned event model, which predicts a participant from the rest of its event and the words before it.

A word's logit is the dot product of its target vector with what `predict` gives. Training makes that a PMI, so

    P(word | cues, role) ∝ frequency(word) · exp(logit)

`predict` uses operators alone, so that the same lines run on JAX's arrays in training and on NumPy's in the scorer.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from degsem_core.base import names
from degsem_core.base.arrays import Array

OTHERS = 4  # cues beside the verb: three participants, and the word just before if it is none of them
EARLIER = 10  # other content words before the target
NO_ROLE, JUST_BEFORE = "", "just before"


class Weights(NamedTuple):
    verb_gate: Array  # [target's role, input]
    gate: Array  # [cue's role, target's kind of role, input]
    kinds: Array  # [role]: the roles without their prepositions, numbered; this is not learned
    hidden: Array  # [3 * input, hidden]
    role_bias: Array  # [target's role, hidden]
    role_gate: Array
    output: Array  # [hidden, target]


class Cues(NamedTuple):
    """A row for each prediction. Words are cue vectors here, and zero where there is none."""

    role: Array  # the target's. Here and below, a single row stands for all
    verb: Array
    others: Array  # [row, cue, input]
    other_roles: Array
    earlier: Array  # the sum of those words' vectors, over the root of their number


def predict(weights: Weights, cues: Cues) -> Array:
    gates = weights.gate[cues.other_roles, weights.kinds[cues.role][:, None]]
    inputs = (cues.verb * weights.verb_gate[cues.role], (cues.others * gates).sum(axis=1), cues.earlier)
    layers = weights.hidden.reshape(len(inputs), -1, weights.hidden.shape[1])
    hidden = sum(each @ layer for each, layer in zip(inputs, layers, strict=True)) + weights.role_bias[cues.role]
    return (hidden * (hidden > 0) * weights.role_gate[cues.role]) @ weights.output


def pooled(vectors: Array, counts: Array) -> Array:
    """`Cues.earlier`, from [row, word, input] and each row's number of words."""
    return vectors.sum(axis=1) / (counts + (counts == 0))[:, None].astype(np.float32) ** 0.5


def log_sum_exp(logits: Array) -> Array:
    """Along the last axis. The logits are overwritten."""
    top = logits.max(axis=-1, keepdims=True)
    logits -= top
    return np.log(np.exp(logits, out=logits).sum(axis=-1)) + top[..., 0]


def other_prepositions(role: str) -> str:
    """The network's role for an oblique with a rare preposition or none. Plain `obl` is any oblique at all."""
    return f"{names.base_role(role)}:"


def role_number(role: str, roles: Sequence[str]) -> int:
    """Among a network's roles. One that it lacks counts as none."""
    return roles.index(next(name for name in (role, other_prepositions(role), NO_ROLE) if name in roles))
