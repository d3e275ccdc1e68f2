"""What a benchmark declares, and the outcome of running one."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from degsem.composers.base import Scores
from degsem.composers.scoring import Scorer
from degsem.evaluation.metrics import last_if_missing, spearman
from degsem.reading.columns import FIRST, SECOND
from degsem_core.base.arrays import Array, join

RATING = ("score", "rating", "relatednessscore", "similarity", "gold", "input", "meanrat", "mean", "human")
# One of these, above rows that hold numbers, shows that a row is a header.
RATED_COLUMNS = (
    *RATING,
    *FIRST,
    *SECOND,
    "humanmean",
    "sim",
    "simlex999",
    "word",
    "sentence",
    "text",
    "subject",
    "verb",
)
PARTS = {"LM": "lm", "AC": "ac", "LM+AC": "score"}


@dataclass(frozen=True)
class Outcome:
    """`measure(part, units)` is the metric over some units, which may repeat: they are what a bootstrap draws."""

    measure: Callable[[str, Array], float]
    units: int
    covered: Array  # for each item of the file, whether it has a score
    per_item: dict[str, Any]
    extra: dict[str, Any] = field(default_factory=dict)
    # The same outcome for other scores, one for each row of the file.
    with_scores: "Callable[[Array], Outcome] | None" = None

    def value(self, part: str = "score") -> float:
        return self.measure(part, np.arange(self.units))


@dataclass(frozen=True)
class Task:
    metric: str
    read: Callable[..., Any]  # from a file's path
    run: Callable[[Scorer, Any], Outcome]
    # The rows of the thesis's grid: each turns the items into those with fewer words.
    subsets: Mapping[str, Callable[[Any], Any]] = field(default_factory=dict)
    uses_composer: bool = True
    takes_columns: bool = False  # whether `read` is also told the user's choice of columns, and a rival's


def correlation(
    items: Sequence[Hashable],
    gold: Sequence[float] | Array,
    score: Callable[[list[Any]], Scores],
    drop_missing: bool = False,
) -> Outcome:
    """Spearman's ρ over a file's rows. An item rated many times is scored once, and resampled with all its ratings."""
    distinct = sorted(set(items))  # type: ignore[type-var]
    index = {item: number for number, item in enumerate(distinct)}
    unit, ratings, scores = np.array([index[item] for item in items]), np.array(gold), score(distinct)
    by_unit = np.argsort(unit, kind="stable")

    def rho(by_row: Array, units: Array) -> float:
        rows = by_unit[join(units, unit[by_unit])[1]]
        return spearman(ratings[rows], by_row[rows])

    def measure(part: str, units: Array) -> float:
        values = getattr(scores, part)
        return rho(values[unit], units[~np.isnan(values[units])] if drop_missing else units)

    def with_scores(by_row: Array) -> Outcome:
        return Outcome(lambda _, units: rho(by_row, units), len(distinct), ~np.isnan(by_row), {})

    extra = {}
    if len(distinct) < len(items) and not drop_missing:
        means = np.bincount(unit[by_unit], ratings[by_unit]) / np.bincount(unit)
        extra = {"distinct_items": len(distinct), "score_on_means": spearman(means, scores.score)}
    per_item = {
        "item": [" | ".join(item) for item in items],  # type: ignore[arg-type]
        "gold": ratings,
        **{name: values[unit] for name, values in scores.columns().items()},
    }
    return Outcome(measure, len(distinct), ~np.isnan(scores.score[unit]), per_item, extra, with_scores)


def preference(items: Sequence[str], better: Scores, worse: Scores, labels: tuple[str, str]) -> Outcome:
    """How often the first of two scores is the higher. A tie is half right."""
    order = np.array(sorted(range(len(items)), key=items.__getitem__))

    def credit(part: str) -> Array:
        first, second = last_if_missing(getattr(better, part)), last_if_missing(getattr(worse, part))
        return (first > second) + 0.5 * (first == second)

    per_item = {"item": list(items), labels[0]: better.score, labels[1]: worse.score, "score": credit("score")}
    covered = ~np.isnan(better.score) & ~np.isnan(worse.score)
    return Outcome(lambda part, units: float(credit(part)[order[units]].mean()), len(items), covered, per_item)
