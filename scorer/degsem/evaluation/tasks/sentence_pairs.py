"""Pairs of sentences with rated similarity: the transitive sentences (§6.2), GS2011, SICK, and users' own."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from degsem.composers.base import Scores
from degsem.composers.scoring import Scorer
from degsem.evaluation.task import RATED_COLUMNS, RATING, Outcome, Task, correlation
from degsem.reading.columns import FIRST, SECOND
from degsem.reading.roles import CORE_ROLES
from degsem.reading.sheets import Row, read_sheet
from degsem_core.base.errors import DegsemError

SUBSETS = ("subj", "root", "obj", "subj+root", "subj+obj", "root+obj", "subj+root+obj")


class Pair(NamedTuple):
    first: str
    second: str
    rating: float


def transitive(row: Row, columns: Sequence[int]) -> str:
    words = ["_".join(row.text(column).split()) for column in columns]
    if any(":" in word for word in words):
        raise row.fault("a subject, a verb or an object holds a colon.")
    return " ".join(f"{word}:{role}" for word, role in zip(words, CORE_ROLES, strict=True))


def read_transitive(path: Path) -> list[Pair]:
    sheet = read_sheet(path, RATED_COLUMNS)
    *words, rating = sheet.columns(*([f"{slot}{n}"] for n in "12" for slot in ("subject", "verb", "object")), RATING)
    return [Pair(transitive(row, words[:3]), transitive(row, words[3:]), row.number(rating)) for row in sheet.rows]


def read_gs2011(path: Path) -> list[Pair]:
    sheet = read_sheet(path, RATED_COLUMNS)
    _, verb, subject, object_, landmark, rating = sheet.columns(
        ["participant"], ["verb"], ["subject"], ["object"], ["landmark"], RATING
    )
    return [
        Pair(
            transitive(row, [subject, verb, object_]),
            transitive(row, [subject, landmark, object_]),
            row.number(rating),
        )
        for row in sheet.rows
    ]


def read_rated_pairs(path: Path) -> list[Pair]:
    sheet = read_sheet(path, RATED_COLUMNS, spaces=False)
    if (
        sheet.header
        and len(sheet.header) > 3
        and None in (sheet.column(*FIRST), sheet.column(*SECOND), sheet.column(*RATING))
    ):
        raise DegsemError(
            f"Name three columns of {path} sentence1, sentence2 and score. It has: {', '.join(sheet.header)}."
        )
    first, second, rating = sheet.columns(FIRST, SECOND, RATING)
    return [Pair(row.text(first), row.text(second), row.number(rating)) for row in sheet.rows]


def run(scorer: Scorer, pairs: Sequence[Pair]) -> Outcome:
    def score(distinct: list[tuple[str, str]]) -> Scores:
        sentences = scorer.knowledge.reader.read([text for pair in distinct for text in pair])
        return scorer.similarity(sentences[0::2], sentences[1::2])

    return correlation([pair[:2] for pair in pairs], [pair.rating for pair in pairs], score)


def _hearing(slots: str) -> Callable[[Sequence[Pair]], list[Pair]]:
    def shorten(text: str) -> str:
        return " ".join(word for word, slot in zip(text.split(), SUBSETS, strict=False) if slot in slots.split("+"))

    return lambda pairs: [Pair(shorten(pair.first), shorten(pair.second), pair.rating) for pair in pairs]


TRANSITIVE = Task("ρ", read_transitive, run, {slots: _hearing(slots) for slots in SUBSETS})
GS2011 = Task("ρ", read_gs2011, run)
RATED_PAIRS = Task("ρ", read_rated_pairs, run)
