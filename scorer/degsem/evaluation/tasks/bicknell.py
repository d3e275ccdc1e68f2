"""Bicknell's items: given an agent and a verb, prefer the congruent patient to the incongruent one."""

from pathlib import Path

import numpy as np

from degsem.composers.scoring import Scorer
from degsem.evaluation.metrics import last_if_missing
from degsem.evaluation.task import Outcome, Task
from degsem.frames import columns_of
from degsem.reading.roles import CORE_ROLES
from degsem.reading.sheets import header_key, read_sheet
from degsem.reading.stimuli import fit_items
from degsem_core.base.arrays import Array


def read(path: Path) -> list[tuple[str, ...]]:
    sheet = read_sheet(path, lambda cells, below: "verb" in map(header_key, cells))
    columns = sheet.columns(
        ["agent", "subject"], ["verb"], ["congpatient", "congruent"], ["incongpatient", "incongruent"]
    )
    return [tuple(map(row.text, columns)) for row in sheet.rows]


def run(scorer: Scorer, items: list[tuple[str, ...]]) -> Outcome:
    good, bad = (
        scorer.fit(
            *fit_items(scorer.knowledge.reader, columns_of(CORE_ROLES, [(*item[:2], item[patient]) for item in items]))
        )
        for patient in (2, 3)
    )
    order = np.array(sorted(range(len(items)), key=items.__getitem__))

    def credit(part: str) -> Array:
        """A tie is half right."""
        first, second = last_if_missing(getattr(good, part)), last_if_missing(getattr(bad, part))
        return (first > second) + 0.5 * (first == second)

    per_item = {
        "item": list(map(" | ".join, items)),
        "congruent": good.score,
        "incongruent": bad.score,
        "score": credit("score"),
    }
    covered = ~np.isnan(good.score) & ~np.isnan(bad.score)
    return Outcome(lambda part, units: float(credit(part)[order[units]].mean()), len(items), covered, per_item)


TASK = Task("accuracy", read, run)
