"""Two sentences: their score on its scale, the words that matched, and the expectations that they share."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from degsem.composers.base import cosine
from degsem.composers.events.composer import Events
from degsem.composers.events.similarity import SLOTS, Match, slot_of
from degsem.composers.scoring import Scorer
from degsem.frames import plain
from degsem.queries.context import role_lists
from degsem.queries.explanation import take_apart
from degsem.reading.analysis import Analysis
from degsem.reading.lexicon import Word
from degsem.reading.roles import CORE_ROLES
from degsem.reading.sentences import Clause, Sentence

_EXPECTED, _SHARED = 25, 8
_EXCHANGED_FROM = 0.5


class Pairing(NamedTuple):
    role: str
    first: list[str]
    second: list[str]
    likeness: float | None  # None where only one side fills the role
    is_exchanged: bool


def compare(scorer: Scorer, first_text: Analysis, second_text: Analysis) -> dict[str, Any]:
    first, second = scorer.known([first_text.sentence(), second_text.sentence()])
    composer = scorer.composer
    matches = (
        composer.matches(first, second) if isinstance(composer, Events) else list(_in_order(scorer, first, second))
    )
    return {
        **plain(take_apart(scorer, first, second)),
        "identical": plain(scorer.similarity([first], [first]).score[0]),
        "settings": composer.settings,
        "clauses": [
            (match, list(_pairings(first.clauses[match.first], second.clauses[match.second], match)))
            for match in matches
        ],
        "shared": {role: _shared(scorer, first, second, role) for role in CORE_ROLES}
        if composer.has_event_knowledge
        else {},
    }


def _in_order(scorer: Scorer, first: Sentence, second: Sentence) -> Iterator[Match]:
    """Other composers pair no clauses, so they are shown side by side, with the cosines of their words."""

    def by_slot(clause: Clause) -> np.ndarray:
        rows = [np.array([word.row for word in _in_slot(clause, slot)], int) for slot in SLOTS]
        return np.array([scorer.knowledge.space.take(each).sum(axis=0) for each in rows])

    for number, (a, b) in enumerate(zip(first.clauses, second.clauses, strict=False)):
        yield Match(number, number, np.nan_to_num(cosine(by_slot(a), by_slot(b))), np.zeros(len(SLOTS)), False, np.nan)


def _in_slot(clause: Clause, slot: int) -> list[Word]:
    return [word for word in clause.words if slot_of(word.role) == slot]


def _pairings(first: Clause, second: Clause, match: Match) -> Iterator[Pairing]:
    for slot, role in zip(SLOTS, (*CORE_ROLES, "obl"), strict=True):
        a, b = ([word.lexeme for word in _in_slot(clause, slot)] for clause in (first, second))
        if a or b:
            likeness = float(match.likeness[slot]) if a and b else None
            yield Pairing(role, a, b, likeness, bool(a and b and match.exchanged[slot] > _EXCHANGED_FROM))


def _shared(scorer: Scorer, first: Sentence, second: Sentence, role: str) -> list[str]:
    """The fillers that the other words of both sentences expect in a role."""

    def expected(sentence: Sentence) -> list[str]:
        others = (Sentence.of([word for word in event if word.role != role]) for event in sentence.events)
        lists = [each for context in others if context.words for each in role_lists(scorer, context, role, _EXPECTED)]
        return [filler["lexeme"] for each in lists for filler in each["fillers"]]

    theirs = set(expected(second))
    return [lexeme for lexeme in dict.fromkeys(expected(first)) if lexeme in theirs][:_SHARED]
