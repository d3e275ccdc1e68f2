"""Bicknell's items, and related anomalies: given an agent and a verb, prefer the patient that fits."""

from pathlib import Path

from degsem.composers.base import Scores
from degsem.composers.scoring import Scorer
from degsem.evaluation.task import Outcome, Task, preference
from degsem.frames import columns_of
from degsem.reading.roles import CORE_ROLES
from degsem.reading.sheets import read_sheet
from degsem.reading.stimuli import role_items

_COLUMNS = (
    ("agent", "subject"),
    ("verb",),
    ("congpatient", "congruent", "plausible"),
    ("incongpatient", "incongruent", "relatedanomaly"),
)


def read(path: Path) -> list[tuple[str, ...]]:
    sheet = read_sheet(path, [name for names in _COLUMNS for name in names])
    return [tuple(map(row.text, sheet.columns(*_COLUMNS))) for row in sheet.rows]


def run(scorer: Scorer, items: list[tuple[str, ...]]) -> Outcome:
    def fit(patient: int) -> Scores:
        table = columns_of(CORE_ROLES, [(*item[:2], item[patient]) for item in items])
        found = role_items(scorer.knowledge.lexicon, table, {role: role for role in CORE_ROLES})
        return scorer.fit([item.context for item in found], [item.word for item in found])

    good, bad = fit(2), fit(3)
    return preference(list(map(" | ".join, items)), good, bad, ("congruent", "incongruent"))


TASK = Task("accuracy", read, run)
