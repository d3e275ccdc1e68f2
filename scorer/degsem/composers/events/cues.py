"""Which of a context's words cue a candidate, and how."""

from typing import NamedTuple

from degsem.reading.lexicon import Word
from degsem.reading.sentences import Sentence
from degsem_core.base import names

_MOST = 6  # the last heard; their subsets are what joint retrieval asks for


class Cued(NamedTuple):
    event: tuple[Word, ...]  # the one that the candidate would join, pronouns included
    earlier: tuple[Word, ...] = ()  # the other content words
    just_before: bool = False  # whether the last of those is the last word heard, as an adjective would be

    @property
    def in_graph(self) -> list[Word]:
        return [word for word in self.event if not word.is_pronoun]

    @property
    def verb(self) -> Word | None:
        for word in reversed(self.event):
            if word.role == names.ROOT:
                return word
        return None


def cues_for(context: Sentence, role: str) -> Cued:
    """The candidate joins the last event that lacks its role, or else the last."""
    if not context.parsed and context.events == (context.words,) and len(context.words) <= _MOST:
        return Cued(context.words)
    events = [clause.words for clause in context.clauses if clause.is_event]
    event = ([each for each in events if all(word.role != role for word in each)] or events or [()])[-1][-_MOST:]
    members = {word.lexeme for word in event}
    earlier = tuple(word for word in context.words if word.lexeme not in members)
    return Cued(event, earlier, bool(earlier) and earlier[-1] is context.words[-1])
