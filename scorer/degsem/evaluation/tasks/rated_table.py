"""Rated thematic fit, as in DTFit: a column for each role, the last of which holds the candidate, and a rating."""

from pathlib import Path
from typing import NamedTuple

from degsem.composers.base import Scores
from degsem.composers.scoring import Scorer
from degsem.evaluation.task import Outcome, Task, correlation
from degsem.evaluation.tasks.sentence_pairs import RATING
from degsem.frames import columns_of
from degsem.reading.sheets import header_key, read_sheet
from degsem.reading.stimuli import CANDIDATE, CONTEXT, column_role, fit_items
from degsem_core.base.errors import DegsemError


class Ratings(NamedTuple):
    header: list[str]
    items: list[tuple[str, ...]]
    ratings: list[float]


def read(path: Path) -> Ratings:
    sheet = read_sheet(path, lambda cells, below: True)
    header, rating = sheet.header or [], sheet.column(*RATING)
    columns = [
        index for index, name in enumerate(header) if column_role(name) or header_key(name) in CONTEXT + CANDIDATE
    ]
    if rating is None or len(columns) < 2:
        raise DegsemError(
            f"{path} needs a header with a column for each role (SUBJECT, VERB, OBJECT, INSTRUMENT...), or context and "
            f"candidate, and one for the rating (mean_rat, rating, score). Its first row is: {', '.join(header)}."
        )
    items = [tuple(map(row.text, columns)) for row in sheet.rows]
    return Ratings([header[index] for index in columns], items, [row.number(rating) for row in sheet.rows])


def run(scorer: Scorer, data: Ratings) -> Outcome:
    def score(distinct: list[tuple[str, ...]]) -> Scores:
        return scorer.fit(*fit_items(scorer.knowledge.reader, columns_of(data.header, distinct)))

    return correlation(data.items, data.ratings, score)


TASK = Task("ρ", read, run)
