"""A user's table of stimuli, given back with scores."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from degsem.composers.scoring import Scorer
from degsem.frames import Columns
from degsem.reading.sheets import read_sheet
from degsem.reading.stimuli import FIRST, SECOND, fit_items, named_column


def score_stimuli(stimuli: Any, target: str | None, scorer: Scorer) -> Columns:
    if isinstance(stimuli, str | Path):
        table = read_sheet(stimuli, lambda cells, below: True).by_name()
    else:
        table = {name: list(stimuli[name]) for name in stimuli}
    text = {
        str(name): [cell.strip() if isinstance(cell, str) else "" for cell in cells] for name, cells in table.items()
    }
    reader = scorer.knowledge.reader
    first, second = named_column(text, FIRST), named_column(text, SECOND)
    if first is not None and second is not None and not target:
        scores = scorer.similarity(reader.read(first), reader.read(second))
    else:
        scores = scorer.fit(*fit_items(reader, text, target))
    return _joined(table, scores.columns())


def _joined(table: Mapping[str, Any], scores: Columns) -> Columns:
    """The user's columns stay as they are, even one called `score`."""
    named: dict[str, Any] = {}
    # The score and its two parts are renamed together. A column of the user's own `surprisal` must not rename them.
    for group in [list(scores)[:3], *([name] for name in list(scores)[3:])]:
        prefix = ""
        while any(prefix + name in table for name in group):
            prefix += "degsem_"
        named |= {prefix + name: scores[name] for name in group}
    return {**table, **named}
