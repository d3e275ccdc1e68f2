"""A table of stimuli in any shape that `score` takes, with a rating for each row. DTFit's files are such tables."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from degsem.composers.base import Scores
from degsem.composers.scoring import Scorer
from degsem.evaluation.task import RATING, Outcome, Task, correlation
from degsem.frames import columns_of
from degsem.queries.stimuli import score_rows
from degsem.reading.cells import is_missing
from degsem.reading.columns import COLUMN_NAMES, Reading, find_column, read_columns
from degsem.reading.headers import header_key, is_number
from degsem.reading.lexicon import log
from degsem.reading.sheets import Sheet, read_sheet
from degsem_core.base.arrays import Array
from degsem_core.base.errors import DegsemError

_RATING = (*RATING, "ratings", "meanrating", "ratingmean", "plausibility", "typicality", "acceptability")


class RatedTable(NamedTuple):
    sheet: Sheet  # less the rows that have no rating
    reading: Reading
    items: list[tuple[str, ...]]
    ratings: Array
    unrated: int


def read(path: Path, columns: Mapping[str, str] | None = None, rival: str = "") -> RatedTable:
    """`columns` is as for `score`, and may name the `rating` too. The `rival` column is not that rating."""
    given = {key.lower(): name for key, name in (columns or {}).items()}
    sheet = read_sheet(path, {*COLUMN_NAMES, *_RATING, *map(header_key, given.values())}, needs_header=True)
    table = sheet.by_name()
    rating = find_column(table, given.pop("rating")) if "rating" in given else _rating_column(path, table, rival)
    reading = read_columns({name: cells for name, cells in table.items() if name != rating}, given)
    log.warning("Read %r as the rating.", rating)
    rated = replace(
        sheet, rows=[row for row, cell in zip(sheet.rows, table[rating], strict=True) if not is_missing(cell)]
    )
    if not rated.rows:
        raise DegsemError(f"No row of {path} has a rating in {rating!r}.")
    items = list(zip(*(rated.by_name().get(name, [""] * len(rated.rows)) for name in reading.columns), strict=True))
    return RatedTable(rated, reading, items, numbers(rated, rating), len(sheet.rows) - len(rated.rows))


def read_whole(path: Path, columns: Mapping[str, str] | None = None, rival: str = "") -> RatedTable:
    """In a published set, an empty cell is damage."""
    data = read(path, columns, rival)
    for row, item in zip(data.sheet.rows, data.items, strict=True):
        if not all(item):
            raise row.fault("a word is missing.")
    return data


def _rating_column(path: Path, table: Mapping[str, Sequence[str]], rival: str) -> str:
    named = [name for name in table if header_key(name) in _RATING and header_key(name) != header_key(rival)]
    found = [name for name in named if any(is_number(cell.replace("−", "-")) for cell in table[name])]
    if len(found) != 1:
        problem = (
            f"{' and '.join(found)} could each be the rating" if found else "no column of numbers is called rating"
        )
        raise DegsemError(f"In {path}, {problem}. Give --column rating=NAME. The columns are: {', '.join(table)}.")
    return found[0]


def numbers(sheet: Sheet, name: str) -> Array:
    """A column of numbers, with NaN where one is missing."""
    column = (sheet.header or []).index(find_column(dict.fromkeys(sheet.header or [], ()), name))
    return np.array(
        [np.nan if is_missing("".join(row.cells[column:][:1])) else row.number(column) for row in sheet.rows]
    )


def run(scorer: Scorer, data: RatedTable) -> Outcome:
    said: dict[tuple[str, ...], dict[str, str | None]] = {}

    def score(distinct: list[tuple[str, ...]]) -> Scores:
        found = score_rows(scorer, columns_of(list(data.reading.columns), distinct), data.reading)
        words = {name: column for name, column in found.items() if name not in Scores._fields}
        said.update({item: {name: column[at] for name, column in words.items()} for at, item in enumerate(distinct)})
        if "lm" not in found:
            return Scores.of(found["score"])
        return Scores(**{name: column for name, column in found.items() if name not in words})

    outcome = correlation(data.items, data.ratings, score)
    per_item = outcome.per_item | {name: [said[item][name] for item in data.items] for name in said[data.items[0]]}
    left_out = {"left_out": f"{data.unrated} rows that have no rating"} if data.unrated else {}
    return replace(outcome, per_item=per_item, extra=outcome.extra | left_out)


TASK, DTFIT = Task("ρ", read, run, takes_columns=True), Task("ρ", read_whole, run, takes_columns=True)
