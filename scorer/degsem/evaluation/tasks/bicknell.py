"""Bicknell's items, and related anomalies: given an agent and a verb, prefer the patient that fits."""

from pathlib import Path

from degsem.composers.scoring import Scorer
from degsem.evaluation.task import Outcome, Task, preference
from degsem.frames import columns_of
from degsem.reading.roles import CORE_ROLES
from degsem.reading.sheets import header_key, read_sheet
from degsem.reading.stimuli import fit_items


def read(path: Path) -> list[tuple[str, ...]]:
    sheet = read_sheet(path, lambda cells, below: "verb" in map(header_key, cells))
    columns = sheet.columns(
        ["agent", "subject"],
        ["verb"],
        ["congpatient", "congruent", "plausible"],
        ["incongpatient", "incongruent", "relatedanomaly"],
    )
    return [tuple(map(row.text, columns)) for row in sheet.rows]


def run(scorer: Scorer, items: list[tuple[str, ...]]) -> Outcome:
    good, bad = (
        scorer.fit(
            *fit_items(scorer.knowledge.reader, columns_of(CORE_ROLES, [(*item[:2], item[patient]) for item in items]))
        )
        for patient in (2, 3)
    )
    return preference(list(map(" | ".join, items)), good, bad, ("congruent", "incongruent"))


TASK = Task("accuracy", read, run)
