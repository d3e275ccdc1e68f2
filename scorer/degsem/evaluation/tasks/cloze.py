"""Cloze norms: where the blank follows a determiner, is people's commonest answer among the ten likeliest nouns?"""

import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from degsem.composers.scoring import Scorer
from degsem.evaluation.task import Outcome, Task
from degsem.reading.function_words import DETERMINERS
from degsem.reading.sentences import BLANK
from degsem.reading.sheets import read_sheet
from degsem_core.base import names
from degsem_core.base.errors import DegsemError

TOP = 10
_SENTENCE, _ANSWER = ("question", "sentence"), ("answer1", "answer")
_AFTER_DETERMINER = re.compile(rf"\b(?:{'|'.join(DETERMINERS)})\s+{BLANK.pattern}", re.IGNORECASE)


class Item(NamedTuple):
    sentence: str
    answer: str
    half: str  # "odd rows" or "even rows", so that one half can be tuned on and the other reported


class Norms(NamedTuple):
    items: list[Item]
    left_out: int


def read(path: Path) -> Norms:
    sheet = read_sheet(path, _SENTENCE + _ANSWER, spaces=False)
    top = sheet.header or sheet.rows[0].cells
    if len(top) > 2 and not BLANK.search(top[0]) and None in (sheet.column(*_SENTENCE), sheet.column(*_ANSWER)):
        raise DegsemError(f"Name two columns of {path} sentence and answer. It has: {', '.join(top[:9])}.")
    sentence, answer = sheet.columns(_SENTENCE, _ANSWER)
    items = [
        Item(row.text(sentence), row.text(answer), "odd rows" if number % 2 else "even rows")
        for number, row in enumerate(sheet.rows, 1)
        if _AFTER_DETERMINER.search(row.text(sentence))
    ]
    if not items:
        raise DegsemError(f"No sentence in {path} has a blank after a determiner, as in 'She cut the ___'.")
    return Norms(sorted(items), len(sheet.rows) - len(items))


def run(scorer: Scorer, norms: Norms) -> Outcome:
    knowledge, items = scorer.knowledge, norms.items
    gaps = knowledge.reader.read_gaps([item.sentence for item in items], [names.NOUN] * len(items))
    expected = [scorer.expect(*gap, TOP).nodes for gap in gaps]
    answers = [knowledge.lexicon.word(item.answer, names.NOUN).node for item in items]
    hits = np.array([answer in nodes for answer, nodes in zip(answers, expected, strict=True)], float)
    halves = np.array([item.half for item in items])
    per_item = {
        "item": [item.sentence for item in items],
        "gold": [item.answer for item in items],
        "expected": [" ".join(knowledge.lexicon.spell(nodes)) for nodes in expected],
        "score": hits,
    }
    extra: dict[str, Any] = {"groups": {half: hits[halves == half].mean() for half in sorted(set(halves.tolist()))}}
    if norms.left_out:
        extra["left_out"] = f"{norms.left_out} sentences whose blank follows no determiner"
    covered = (np.array(answers) >= 0) & np.array([len(nodes) > 0 for nodes in expected])
    return Outcome(lambda _, units: float(hits[units].mean()), len(items), covered, per_item, extra)


TASK = Task(f"share in the top {TOP}", read, run)
