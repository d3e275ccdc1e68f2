"""The measures. An item with no score ranks last, and tied items share their rank."""

import numpy as np

from degsem_core.base.arrays import Array, run_starts


def last_if_missing(scores: Array) -> Array:
    return np.where(np.isnan(scores), -np.inf, scores)


def average_precision(relevant: Array, scores: Array) -> float:
    """Equation 6.6. Precision is taken at the end of each run of ties, so no order among them matters."""
    scores = last_if_missing(scores)
    order = np.argsort(-scores)
    ends = np.append(run_starts(scores[order])[1:], len(order))
    found = np.cumsum(relevant[order])[ends - 1]
    return float(np.sum(np.diff(found, prepend=0) * found / ends) / found[-1])


def spearman(gold: Array, scores: Array) -> float:
    """NaN where either side does not vary."""
    from scipy.stats import rankdata

    ranks = rankdata([gold, last_if_missing(scores)], axis=1)
    return float(np.corrcoef(ranks)[0, 1]) if len(gold) > 1 and np.ptp(ranks, axis=1).all() else np.nan


def precision_at(relevant: Array, scores: Array, top: int) -> float:
    """Ties at the cut count in proportion."""
    scores, top = last_if_missing(scores), min(top, len(scores))
    cut = np.sort(scores)[-top]
    above = scores > cut
    return float((relevant[above].sum() + relevant[scores == cut].mean() * (top - above.sum())) / top)


def area_under_curve(relevant: Array, scores: Array) -> float:
    """The chance that a relevant item scores above another. NaN where there is only one kind."""
    from scipy.stats import rankdata

    ones, zeros = relevant.sum(), (~relevant).sum()
    ranks = rankdata(last_if_missing(scores))[relevant].sum()
    return float((ranks - ones * (ones + 1) / 2) / (ones * zeros)) if ones and zeros else np.nan
