"""Word similarity (Tables 6.7 and 6.8). It tests the word vectors alone and, by custom, drops unknown words."""

import re
from collections.abc import Sequence
from pathlib import Path

from degsem.composers.base import Scores, cosine
from degsem.composers.scoring import Scorer
from degsem.evaluation.task import RATED_COLUMNS, RATING, Outcome, Task, correlation
from degsem.evaluation.tasks.sentence_pairs import Pair
from degsem.reading.columns import FIRST, SECOND
from degsem.reading.sheets import read_sheet

_CLASSES = {"n": "N", "v": "V", "j": "J", "a": "J"}
_TAGGED = re.compile(r"(.+)[-/]([nvja])")


def read(path: Path) -> list[Pair]:
    """A class is read from MEN's `sun-n`, or from the column that SimLex and SimVerb put before the rating."""
    sheet = read_sheet(path, RATED_COLUMNS)
    first, second, rating = sheet.columns(FIRST, SECOND, (*RATING, "simlex999", "humanmean"))
    has_classes = 2 * sum("".join(row.cells[2:3]).lower() in _CLASSES for row in sheet.rows) > len(sheet.rows)
    rating += has_classes and rating == 2
    words = [["_".join(row.text(column).lower().split()) for column in (first, second)] for row in sheet.rows]
    is_tagged = all(_TAGGED.fullmatch(word) for pair in words for word in pair)
    pairs = []
    for row, pair in zip(sheet.rows, words, strict=True):
        if is_tagged:
            pair = [f"{word[:-2]}/{_CLASSES[word[-1]]}" for word in pair]
        elif has_classes and row.text(2).lower() in _CLASSES:
            pair = [f"{word}/{_CLASSES[row.text(2).lower()]}" for word in pair]
        pairs.append(Pair(pair[0], pair[1], row.number(rating)))
    return pairs


def run(scorer: Scorer, pairs: Sequence[Pair]) -> Outcome:
    space = scorer.knowledge.space

    def score(distinct: list[tuple[str, str]]) -> Scores:
        words = [word for pair in distinct for word in pair]
        rows = space.rows_of_words(words)
        scorer.knowledge.lexicon.report_vectorless([word for word, row in zip(words, rows, strict=True) if row < 0])
        return Scores.of(cosine(space.take(rows[0::2]), space.take(rows[1::2])))

    return correlation([pair[:2] for pair in pairs], [pair.rating for pair in pairs], score, drop_missing=True)


TASK = Task("ρ", read, run, uses_composer=False)
