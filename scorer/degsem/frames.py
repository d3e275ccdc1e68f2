"""Results as columns, and the two forms in which they are handed over."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NotRequired, TypedDict, TypeVar

import numpy as np

if TYPE_CHECKING:
    from pandas import DataFrame

Columns = Mapping[str, Any]
Table = TypeVar("Table")  # what a model makes of columns: a pandas frame in Python, and rows on the command line


class Score(TypedDict):
    """One item's score, and its lexical and event parts. None is a score that cannot be computed."""

    score: float | None
    lm: float | None
    ac: float | None
    # From `fit` with the `events` composer.
    verb_fit: NotRequired[float | None]
    association: NotRequired[float | None]
    surprisal: NotRequired[float | None]
    role: NotRequired[str | None]  # where it was read from the text


class Plausibility(TypedDict):
    sentence: str
    score: float | None
    weakest: str | None  # the participant that fits worst, with its role


def columns_of(names: Sequence[str], rows: Iterable[Sequence[Any]]) -> dict[str, list[Any]]:
    rows = list(rows)
    return {name: [row[index] for row in rows] for index, name in enumerate(names)}


def data_frame(columns: Columns) -> "DataFrame":
    # Importing pandas takes longer than a query, so the command line does without it.
    import pandas as pd

    return pd.DataFrame(columns)


def as_text(value: Any) -> Any:
    """An empty string for None, NaN and pandas' NA. Anything else stays as it is."""
    is_missing = (
        value is None
        or type(value).__name__ in ("NAType", "NaTType")
        or (isinstance(value, float) and math.isnan(value))
    )
    return "" if is_missing else value


def records(columns: Columns) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*map(plain, columns.values()), strict=True)]


def plain(value: Any) -> Any:
    """A value as JSON holds it: no arrays, and None for a score that is not a number."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list | tuple) else value


def format_value(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.1e}" if 0 < abs(value) < 5e-4 else f"{value:.3f}"
    return "-" if value is None else str(value)
