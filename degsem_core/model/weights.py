"""Equations 5.1 to 5.4. The builder and the scorer both weigh with these."""

import numpy as np

from degsem_core.base.arrays import Array, run_lengths


def smoothed_total(target_sums: Array, alpha: float) -> float:
    """Cα, the sum of f(w)^α over lexemes."""
    return float(np.sum(np.asarray(target_sums, float) ** alpha))


def pmi(
    count: Array, cue_sum: Array, target_sum: Array, role_sum: Array, total: int, smoothed: float, alpha: float
) -> Array:
    """ln( f · C · Cα / (f(w1) · f(w2)^α · f(r1, r2)) ). Times f, it is the LMI."""
    return np.log(count * (total * smoothed) / (np.asarray(target_sum, float) ** alpha * cue_sum * role_sum))


def z_scores(weights: Array, starts: Array) -> Array:
    """Weights standardised within runs, by the population's deviation; 0 where a run has no spread."""
    if not len(weights):
        return weights
    lengths = run_lengths(starts, len(weights))
    centred = weights - np.repeat(np.add.reduceat(weights, starts) / lengths, lengths)
    deviation = np.sqrt(np.add.reduceat(centred**2, starts) / lengths)
    # Equal weights leave rounding noise, which must not be scaled up.
    flat = deviation <= 1e-12 * np.abs(weights[starts])
    return centred / np.repeat(np.where(flat, np.inf, deviation), lengths) + 0.0
