"""A user's table of stimuli, given back with scores."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from degsem.composers.scoring import Scorer
from degsem.frames import Columns, as_text
from degsem.queries.notes import event_text, notes_text
from degsem.reading.columns import COLUMN_NAMES, Cells, Reading, read_columns
from degsem.reading.headers import header_key
from degsem.reading.lexicon import log
from degsem.reading.sheets import read_sheet
from degsem.reading.stimuli import fit_items, present
from degsem_core.base.errors import DegsemError

_PARTS = ("score", "lm", "ac")


def score_stimuli(stimuli: Any, scorer: Scorer, columns: Mapping[str, str], target: str | None) -> Columns:
    if isinstance(stimuli, str | Path):
        table = read_sheet(stimuli, {*COLUMN_NAMES, *map(header_key, columns.values())}, needs_header=True).by_name()
    else:
        if len(set(stimuli)) < len(list(stimuli)):
            raise DegsemError("The table has two columns of the same name.")
        # A frame's columns keep their types, and lose their index, which the model puts back.
        table = {name: getattr(stimuli[name], "array", stimuli[name]) for name in stimuli}
    cells = {str(name): [str(as_text(cell)).strip() for cell in column] for name, column in table.items()}
    scores = score_rows(scorer, cells, read_columns(cells, columns, target))
    if noted := sum(map(bool, scores["notes"])):
        log.warning(
            "%d of %d rows have notes, such as: %s", noted, len(scores["notes"]), next(filter(None, scores["notes"]))
        )
    return _joined(table, scores)


def score_rows(scorer: Scorer, table: Cells, reading: Reading) -> Columns:
    if reading.shape == "pair":
        return _pairs(scorer, table, reading)
    return _sentences(scorer, table, reading) if reading.shape == "sentence" else _fits(scorer, table, reading)


def _pairs(scorer: Scorer, table: Cells, reading: Reading) -> Columns:
    read = scorer.knowledge.reader.read
    first, second = (read(present(table[reading.name(slot) or ""])) for slot in ("sentence1", "sentence2"))
    return {
        **scorer.similarity(first, second).columns(),
        "event1": [event_text(scorer, sentence) for sentence in first],
        "event2": [event_text(scorer, sentence) for sentence in second],
        "notes": [notes_text(scorer, a.words + b.words) for a, b in zip(first, second, strict=True)],
    }


def _sentences(scorer: Scorer, table: Cells, reading: Reading) -> Columns:
    sentences = scorer.knowledge.reader.read(present(table[reading.name("sentence") or ""]))
    return {
        **scorer.plausibility(sentences)._asdict(),
        "event": [event_text(scorer, sentence) for sentence in sentences],
        "notes": [notes_text(scorer, each.words, [] if each.events else ["no event was found"]) for each in sentences],
    }


def _fits(scorer: Scorer, table: Cells, reading: Reading) -> Columns:
    items = fit_items(scorer.knowledge.reader, table, reading)
    return {
        **scorer.fit([item.context for item in items], [item.word for item in items]).columns(),
        "scored": [item.word and str(item.word) for item in items],
        "event": [event_text(scorer, item.context, item.word) for item in items],
        "notes": [notes_text(scorer, [*item.context.words, item.word], item.notes) for item in items],
    }


def _joined(table: Mapping[str, Any], scores: Columns) -> Columns:
    """The user's columns stay as they are, even one called `score`."""
    named: dict[str, Any] = {}
    # The score and its two parts are renamed together. A column of the user's own `surprisal` must not rename them.
    for group in [[name for name in scores if name in _PARTS], *([name] for name in scores if name not in _PARTS)]:
        prefix = ""
        while any(prefix + name in table for name in group):
            prefix += "degsem_"
        named |= {prefix + name: scores[name] for name in group}
    return {**table, **named}
