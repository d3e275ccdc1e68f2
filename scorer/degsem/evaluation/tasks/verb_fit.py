"""Ratings of a noun in a role of a verb, with no other cue: SP-10K, Padó, McRae, Ferretti and Greenberg."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from degsem.composers.base import Scores
from degsem.composers.scoring import Scorer
from degsem.evaluation.task import RATED_COLUMNS, RATING, Outcome, Task, correlation
from degsem.reading.roles import as_role
from degsem.reading.sentences import Sentence
from degsem.reading.sheets import read_sheet
from degsem_core.base import names
from degsem_core.base.errors import DegsemError

_PROPBANK = {"A0": names.SUBJECT, "A1": names.OBJECT, "AM-MNR": "obl:with", "AM-LOC": "obl:in"}
_VARIES_BY_VERB = "A2"  # a recipient, an instrument or a goal, so no one syntactic role


class Ratings(NamedTuple):
    items: list[tuple[str, str, str]]  # verb, noun, role
    ratings: list[float]
    left_out: int = 0


def read_sp10k(path: Path) -> Ratings:
    roles = [role for role, mark in ((names.SUBJECT, "subj"), (names.OBJECT, "obj")) if mark in path.name.lower()]
    if len(roles) != 1:
        raise DegsemError(f"SP-10K's rows name no role, so the name of {path} must: put nsubj or dobj in it.")
    sheet = read_sheet(path, RATED_COLUMNS)
    verb, noun, rating = sheet.columns(["verb"], ["noun"], RATING)
    items = [(row.text(verb), row.text(noun), roles[0]) for row in sheet.rows]
    return Ratings(items, [row.number(rating) for row in sheet.rows])


def read_roles(path: Path) -> Ratings:
    sheet = read_sheet(path, RATED_COLUMNS)
    verb, noun, label, rating = sheet.columns(["verb"], ["noun"], ["role"], RATING)
    rows, items = [row for row in sheet.rows if row.text(label).upper() != _VARIES_BY_VERB], []
    for row in rows:
        if not (role := _PROPBANK.get(row.text(label).upper()) or as_role(row.text(label))):
            raise row.fault(f"a role is {', '.join(_PROPBANK)} or one such as obl:with, not {row.text(label)!r}.")
        items.append((row.text(verb), row.text(noun), role))
    if not items:
        raise DegsemError(f"{path} has only items of role {_VARIES_BY_VERB}, which no syntactic role stands for.")
    return Ratings(items, [row.number(rating) for row in rows], len(sheet.rows) - len(rows))


def run(scorer: Scorer, data: Ratings) -> Outcome:
    word = scorer.knowledge.lexicon.word

    def score(distinct: list[tuple[str, str, str]]) -> Scores:
        contexts = [Sentence.of([word(verb, names.VERB, names.ROOT)]) for verb, _, _ in distinct]
        return scorer.fit(contexts, [word(noun, names.NOUN, role) for _, noun, role in distinct])

    outcome = correlation(data.items, data.ratings, score)
    note = f"{data.left_out} items of role {_VARIES_BY_VERB}, which no syntactic role stands for"
    return replace(outcome, extra=outcome.extra | {"left_out": note}) if data.left_out else outcome


SP10K = Task("ρ", read_sp10k, run)
ROLES = Task("ρ", read_roles, run)
