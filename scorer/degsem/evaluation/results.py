"""Running a task, with intervals, a test against addition, and all that is needed to repeat it."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Generic

import numpy as np

from degsem.composers.catalogue import make_scorer
from degsem.composers.knowledge import Knowledge
from degsem.composers.scoring import Scorer
from degsem.evaluation.against import run_rival, split_kind
from degsem.evaluation.catalogue import checksum, find_data, identify
from degsem.evaluation.task import PARTS, Outcome
from degsem.evaluation.tasks import OWN_TABLE, find_task
from degsem.frames import Columns, Table, columns_of, format_value, plain, records
from degsem_core import __version__
from degsem_core.base.arrays import Array
from degsem_core.base.errors import DegsemError

RESAMPLES = 1000
RESULT_VERSION = 1


@dataclass
class Result(Generic[Table]):
    """All but the score itself is worked out when first asked for."""

    task: str
    path: Path
    scorer: Scorer
    tabulate: Callable[[Columns], Table]
    seed: int = 0
    columns: Mapping[str, str] | None = None
    rival: str | None = None

    def __post_init__(self) -> None:
        self._task = find_task(self.task)
        if self.columns and not self._task.takes_columns:
            raise DegsemError(f"The task {self.task} has columns of its own. To name yours, leave the task out.")
        choices = (self.columns, split_kind(self.rival or "")[1]) if self._task.takes_columns else ()
        self._data = self._task.read(self.path, *choices)
        self.outcome = self._task.run(self.scorer, self._data)
        self._rival = self.rival and run_rival(self.rival, self.scorer, self._task, self._data, self.outcome)
        self.metric, self.items = self._task.metric, len(self.outcome.covered)
        self.score: float | None = plain(self.outcome.value())
        self.coverage = float(self.outcome.covered.mean())

    def __repr__(self) -> str:
        score = "none" if self.score is None else f"{self.score:.3f}"
        return f"<{self.task} {self.metric} {score}, coverage {self.coverage:.1%} of {self.items} items>"

    @property
    def per_item(self) -> Table:
        return self.tabulate(self.outcome.per_item)

    @cached_property
    def grid(self) -> Columns:
        """Every subset of the words, by LM, AC and their sum, as in Tables 6.9 and 6.10."""
        subsets = self._task.subsets if self.scorer.composer.has_event_knowledge else {}
        outcomes = {name: self._task.run(self.scorer, hear(self._data)) for name, hear in subsets.items()}
        return columns_of(
            ["words", *PARTS], [(name, *map(each.value, PARTS.values())) for name, each in outcomes.items()]
        )

    @cached_property
    def interval(self) -> list[float | None]:
        """The 95% bootstrap interval."""
        return _interval(self._resampled)

    @cached_property
    def against_addition(self) -> dict[str, Any] | None:
        if self.scorer.name == "addition" or not self._task.uses_composer:
            return None
        addition = self._task.run(make_scorer(self.scorer.knowledge, "addition"), self._data)
        return plain({"addition": addition.value(), **self._paired_test(addition)})

    @cached_property
    def against(self) -> dict[str, Any] | None:
        """The test against the composer, model or column that was asked for."""
        if not self._rival:
            return None
        kind, name, outcome, is_reversed = self._rival
        theirs = {"score": outcome.value(), "coverage": outcome.covered.mean(), "reversed": is_reversed}
        return plain({"kind": kind, "name": name, **theirs, **self._paired_test(outcome)})

    def _paired_test(self, other: Outcome) -> dict[str, Any]:
        """A two-sided bootstrap test, in which both are measured on the same samples."""
        gains = self._resampled - self._resample(other)
        gains = gains[~np.isnan(gains)]
        tail = (min((gains <= 0).sum(), (gains >= 0).sum()) + 1) / (len(gains) + 1)
        return {
            "difference": self.outcome.value() - other.value(),
            "interval": _interval(gains),
            "p": min(2 * tail, 1.0),
        }

    @cached_property
    def _resampled(self) -> Array:
        return self._resample(self.outcome)

    def _resample(self, outcome: Outcome) -> Array:
        random = np.random.default_rng(self.seed)
        return np.array(
            [outcome.measure("score", random.integers(outcome.units, size=outcome.units)) for _ in range(RESAMPLES)]
        )

    def to_dict(self) -> dict[str, Any]:
        known = identify(self.path)
        composer = {"composer": self.scorer.name, "settings": self.scorer.composer.settings.model_dump()}
        return plain(
            {
                "result_version": RESULT_VERSION,
                "degsem_version": __version__,
                "task": self.task,
                "metric": self.metric,
                "score": self.score,
                "coverage": self.coverage,
                "items": self.items,
                **self.outcome.extra,
                "interval": self.interval,
                "against_addition": self.against_addition,
                "against": self.against,
                "seed": self.seed,
                **(composer if self._task.uses_composer else {}),
                "model_fingerprint": self.scorer.knowledge.store.output.fingerprint,
                "data_fingerprint": checksum(self.path.read_bytes()),
                "dataset": known and known.name,
                "citation": known and known.citation,
                "grid": records(self.grid),
                "per_item": records(self.outcome.per_item),
            }
        )


def result_lines(record: Mapping[str, Any]) -> Iterator[str]:
    def span(interval: Sequence[float | None]) -> str:
        return "95% interval " + " to ".join(map(format_value, interval))

    def compared(test: Mapping[str, Any]) -> str:
        return (
            f"difference {format_value(test['difference'])} ({span(test['interval'])}), p = {format_value(test['p'])}"
        )

    composer, score = record.get("composer", "word vectors"), format_value(record["score"])
    yield f"{record['task']}, {composer}: {record['metric']} {score} ({span(record['interval'])})"
    yield f"coverage: {record['coverage']:.1%} of {record['items']:,} items"
    if distinct := record.get("distinct_items"):
        yield f"on the mean ratings of {distinct:,} distinct items: {format_value(record['score_on_means'])}"
    if left_out := record.get("left_out"):
        yield f"left out: {left_out}"
    yield from (f"{group}: {format_value(value)}" for group, value in record.get("groups", {}).items())
    if test := record["against_addition"]:
        yield f"addition: {format_value(test['addition'])}; {compared(test)}"
    if test := record["against"]:
        name = f"{test['kind']} {test['name']}" + ", with its sign reversed" * test["reversed"]
        yield f"{name}: {format_value(test['score'])}; {compared(test)}"
    if record["citation"]:
        yield f"data: {record['citation']}"


def _interval(values: Array) -> list[float | None]:
    values = values[~np.isnan(values)]
    return np.percentile(values, [2.5, 97.5]).tolist() if len(values) else [None, None]


def task_and_file(task: str | Path, data: str | Path | None) -> tuple[str, Path]:
    """A file that comes alone is a public benchmark if it is an exact copy of one, and else the user's own table."""
    if data is not None:
        find_task(str(task))
        return str(task).lower(), find_data(data)
    known = identify(path := find_data(task))
    return known.task if known else OWN_TABLE, path


def sweep(
    knowledge: Knowledge, task: str, data: str | Path, vary: Mapping[str, Sequence[Any]], fixed: Mapping[str, Any]
) -> Columns:
    """Every combination of the values. `composer` may vary like any setting."""
    choices = [dict(zip(vary, values, strict=True)) for values in itertools.product(*vary.values())]
    scorers = [make_scorer(knowledge, **{**fixed, **choice}) for choice in choices]
    rows = []
    for choice, scorer in zip(choices, scorers, strict=True):
        result = Result(*task_and_file(task, data), scorer, records)
        rows.append((*choice.values(), result.score, *result.interval, result.coverage))
    return columns_of([*vary, "score", "low", "high", "coverage"], rows)
