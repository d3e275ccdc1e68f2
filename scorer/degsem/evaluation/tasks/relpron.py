"""RELPRON (§6.1): for each term, rank all the relative clauses."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from degsem.composers.base import Scores
from degsem.composers.scoring import Scorer
from degsem.evaluation.metrics import average_precision
from degsem.evaluation.task import Outcome, Task
from degsem.reading.sentences import Sentence
from degsem.reading.sheets import Row, read_text
from degsem_core.base import names
from degsem_core.base.arrays import Array
from degsem_core.base.errors import DegsemError

SUBSETS = ("verb", "arg", "hn+verb", "hn+arg", "verb+arg", "hn+verb+arg")
FUNCTIONS = {"SBJ": names.SUBJECT, "OBJ": names.OBJECT}
_WORD = r"([^\s:]+?)(?:[_/]([NV]))?"
_LINE = re.compile(rf"(SBJ|OBJ)\s+{_WORD}\s*:\s+{_WORD}\s+that\s+{_WORD}\s+{_WORD}", re.IGNORECASE)


class Item(NamedTuple):
    term: str
    function: str
    head: str
    verb: str
    argument: str
    slots: str = "hn+verb+arg"  # which of its words are heard

    @property
    def property(self) -> str:
        rest = (self.verb, self.argument) if self.function == "SBJ" else (self.argument, self.verb)
        return " ".join((self.head, "that", *rest))

    def words(self) -> list[tuple[str, str]]:
        """In the order heard, with their roles. The head noun bears the term's (§6.3.1)."""
        role = FUNCTIONS[self.function]
        other = names.OBJECT if role == names.SUBJECT else names.SUBJECT
        rest = [("verb", self.verb, names.ROOT), ("arg", self.argument, other)]
        words = [("hn", self.head, role), *(rest if role == names.SUBJECT else rest[::-1])]
        return [(text, role) for slot, text, role in words if slot in self.slots.split("+")]


def read_item(row: Row, text: str) -> Item:
    found = _LINE.fullmatch(text.strip())
    if not found:
        raise row.fault(f"expected a row like 'OBJ treaty_N: document_N that country_N sign_V', not {text[:80]!r}.")
    function, (term, head, *clause), tags = found[1].upper(), found.groups()[1::2], found.groups()[6::2]
    if function == "OBJ":
        clause, tags = clause[::-1], tags[::-1]
    if any(tag and tag.upper() != expected for tag, expected in zip(tags, "VN", strict=True)):
        raise row.fault(f"the verb and the argument are not in the order that {function} calls for.")
    return Item(term.lower(), function, head.lower(), *map(str.lower, clause))


def read(path: Path) -> list[Item]:
    lines = enumerate(read_text(path).split("\n"), 1)
    items = [read_item(Row(path, number, []), line) for number, line in lines if line.strip() and line[0] != "#"]
    if not items:
        raise DegsemError(f"{path} has no rows.")
    return items


@dataclass(frozen=True)
class Ranking:
    items: Sequence[Item]
    terms: list[str]
    scores: Scores  # [item, term]

    @property
    def relevant(self) -> Array:
        return np.array([item.term for item in self.items])[:, None] == np.array(self.terms)

    def precisions(self, part: str, among: Array | None = None) -> Array:
        """Each term's AP, over the items that `among` marks for it. NaN where none of them is its own."""
        relevant, scores = self.relevant, getattr(self.scores, part)
        among = np.broadcast_to(True if among is None else among, relevant.shape)
        return np.array(
            [
                average_precision(own[kept], score[kept]) if own[kept].any() else np.nan
                for own, score, kept in zip(relevant.T, scores.T, among.T, strict=True)
            ]
        )


def rank(scorer: Scorer, items: Sequence[Item]) -> Ranking:
    word = scorer.knowledge.lexicon.word
    keys = [(FUNCTIONS[item.function], tuple(item.words())) for item in items]
    index = {key: number for number, key in enumerate(sorted(set(keys)))}
    contexts = [
        Sentence.of([word(text, names.VERB if role == names.ROOT else names.NOUN, role) for text, role in words])
        for _, words in index
    ]
    terms = sorted({item.term for item in items})
    scores = scorer.fit_all(contexts, [role for role, _ in index], [word(term, names.NOUN) for term in terms])
    return Ranking(items, terms, scores.at([index[key] for key in keys]))


def run(scorer: Scorer, items: Sequence[Item]) -> Outcome:
    ranking = rank(scorer, items)
    precisions, relevant = cache(ranking.precisions), ranking.relevant
    own = ranking.scores.at(relevant)
    per_item = {
        "item": [f"{item.function} {item.term}: {item.property}" for item in items],
        **own.columns(),
        "term_ap": precisions("score")[relevant.argmax(axis=1)],
    }

    def measure(part: str, terms: Array) -> float:
        return np.nan if np.isnan(getattr(ranking.scores, part)).all() else float(precisions(part)[terms].mean())

    return Outcome(measure, len(ranking.terms), ~np.isnan(own.score), per_item, {"terms": len(ranking.terms)})


def hearing(slots: str) -> Callable[[Sequence[Item]], list[Item]]:
    return lambda items: [item._replace(slots=slots) for item in items]


TASK = Task("MAP", read, run, {slots: hearing(slots) for slots in SUBSETS})
