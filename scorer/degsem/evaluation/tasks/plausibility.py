"""Whole sentences: a plausible one against an implausible one (EventsAdapt), or possible events and not (PEP-3K)."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from degsem.composers.base import Scores
from degsem.composers.scoring import Scorer
from degsem.evaluation.metrics import area_under_curve
from degsem.evaluation.task import Outcome, Task, preference
from degsem.evaluation.tasks.sentence_pairs import transitive
from degsem.reading.sheets import Sheet, read_sheet
from degsem_core.base.errors import DegsemError

_CONTROL = "AAR"  # both sentences are plausible


class Pair(NamedTuple):
    plausible: str
    implausible: str
    group: str  # such as "AI active"


def _read_columns(path: Path, *names: str) -> tuple[Sheet, list[int]]:
    sheet = read_sheet(path, [name.lower() for name in names], needs_header=True)
    found = [sheet.column(name.lower()) for name in names]
    if None in found:
        raise DegsemError(f"{path} needs the columns {', '.join(names)}. It has: {', '.join(sheet.header or [])}.")
    return sheet, [column for column in found if column is not None]


def read_pairs(path: Path) -> list[Pair]:
    sheet, (item, sentence, label) = _read_columns(path, "ItemNum", "Sentence", "Plausibility")
    grouping = [column for name in ("trialtype", "voice") if (column := sheet.column(name)) is not None]
    rows = defaultdict(list)
    for row in sheet.rows:
        rows[row.text(item), " ".join(map(row.text, grouping))].append(row)
    pairs = []
    for (_, group), both in rows.items():
        sentences = {row.text(label).lower(): row.text(sentence) for row in both}
        if group.upper().startswith(_CONTROL):
            continue
        if len(both) != 2 or sentences.keys() != {"plausible", "implausible"}:
            raise both[0].fault("an item is one Plausible sentence and one Implausible, in each voice.")
        pairs.append(Pair(sentences["plausible"], sentences["implausible"], group))
    if not pairs:
        raise DegsemError(f"{path} has only {_CONTROL} items, in which neither sentence is the implausible one.")
    return pairs


def _plausibility(scorer: Scorer, texts: list[str]) -> Scores:
    return Scores.of(scorer.plausibility(scorer.knowledge.reader.read(texts)).score)


def run_pairs(scorer: Scorer, pairs: list[Pair]) -> Outcome:
    good, bad = (_plausibility(scorer, [pair[side] for pair in pairs]) for side in (0, 1))
    outcome = preference([" | ".join(pair[:2]) for pair in pairs], good, bad, ("plausible", "implausible"))
    groups = np.array([pair.group for pair in pairs])
    by_group = {group: outcome.per_item["score"][groups == group].mean() for group in sorted(set(groups.tolist()))}
    return replace(outcome, extra={"groups": by_group} if len(by_group) > 1 else {})


def read_labelled(path: Path) -> list[tuple[str, bool]]:
    sheet, (label, *words) = _read_columns(path, "label", "subject", "verb", "object")
    for row in sheet.rows:
        if row.number(label) not in (0, 1):
            raise row.fault("a label is 1 for a possible event and 0 for an impossible one.")
    return sorted((transitive(row, words), row.number(label) == 1) for row in sheet.rows)


def run_labelled(scorer: Scorer, items: list[tuple[str, bool]]) -> Outcome:
    texts, possible = [text for text, _ in items], np.array([label for _, label in items])
    scores = _plausibility(scorer, texts).score
    per_item = {"item": texts, "gold": possible, "score": scores}
    return Outcome(
        lambda _, units: area_under_curve(possible[units], scores[units]), len(items), ~np.isnan(scores), per_item
    )


PAIRS = Task("accuracy", read_pairs, run_pairs)
LABELLED = Task("AUC", read_labelled, run_labelled)
