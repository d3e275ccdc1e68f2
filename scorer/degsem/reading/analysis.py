"""A parsed text: its tokens, its content words and its clauses, and the context that it gives each word."""

import unicodedata
from collections.abc import Container
from typing import NamedTuple

from degsem.reading.lexicon import Word
from degsem.reading.sentences import Clause, Gap, Sentence
from degsem_core.corpus.passages import tidy

REMEMBERED = 20  # content words before a word, outside its event, that are its context


class ParsedClause(NamedTuple):
    words: dict[int, Word]  # by position
    negated: bool
    is_event: bool


class Analysis(NamedTuple):
    text: str
    forms: list[str]  # every token
    starts: list[int]  # the positions at which the parser began a sentence
    words: dict[int, Word]  # the content words, by position; each has its role in its first event
    clauses: list[ParsedClause]

    @property
    def events(self) -> list[dict[int, Word]]:
        return [without_pronouns(clause.words) for clause in self.clauses if clause.is_event]

    def sentence(self) -> Sentence:
        clauses = tuple(Clause(tuple(clause.words.values()), *clause[1:]) for clause in self.clauses)
        return Sentence(tuple(self.words.values()), tuple(tuple(event.values()) for event in self.events), clauses)

    def spans(self) -> list[range]:
        """Each token's characters in the text as typed, which may hold soft hyphens or accents of their own."""
        spans, text, start = [], self.text, 0
        for form in self.forms:
            while start < len(text) and not tidy(text[start]):
                start += 1
            end = min(start + len(form), len(text))
            while end < len(text) and (len(tidy(text[start:end])) < len(form) or unicodedata.combining(text[end])):
                end += 1
            spans.append(range(start, end))
            start = end
        return spans

    def around(self, position: int, hindsight: bool, without: Container[int] = ()) -> Gap:
        """A token's cues: the earlier words, and the others of its own event. Without hindsight, only earlier ones."""
        events = [clause.words for clause in self.clauses if clause.is_event and position in clause.words]
        event = min(events, key=min, default={})
        heard = [place for place in event if place < position or (hindsight and place > position)]
        cues = {place: event[place] for place in heard if place not in without}
        earlier = [place for place in self.words if place < position and place not in without][-REMEMBERED:]
        nouns = without_pronouns(cues)
        words = {place: self.words[place]._replace(role="") for place in earlier} | nouns
        context = Sentence(
            words=tuple(words[place] for place in sorted(words)),
            events=(tuple(nouns.values()),) if nouns else (),
            parsed=(Clause(tuple(cues.values())),) if cues else (),
        )
        return Gap(context, event[position].role if event else "")


def without_pronouns(words: dict[int, Word]) -> dict[int, Word]:
    return {place: word for place, word in words.items() if not word.is_pronoun}
