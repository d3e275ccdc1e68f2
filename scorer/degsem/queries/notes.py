"""What a row of results says of itself: the event that was scored, and the words that were left out or replaced."""

from collections.abc import Iterable

from degsem.composers.scoring import Scorer
from degsem.reading.lexicon import Word
from degsem.reading.sentences import Sentence


def event_text(scorer: Scorer, sentence: Sentence, candidate: Word | None = None) -> str | None:
    """The words that counted. Those in no event come first, and a bar parts the events."""
    sentence = sentence.where(scorer.composer.knows)
    clauses = [list(map(str, clause.words)) for clause in sentence.clauses] or [[]]
    clauses[-1] += [str(candidate)] if candidate and scorer.composer.knows(candidate) else []
    in_clause = {word.lexeme for clause in sentence.clauses for word in clause.words}
    idle = [word.lexeme for word in sentence.words if word.lexeme not in in_clause]
    return " | ".join(" ".join(words) for words in (idle, *clauses) if words) or None


def notes_text(scorer: Scorer, words: Iterable[Word | None], more: Iterable[str] = ()) -> str | None:
    notes = [*more, *(note for word in words if word for note in _notes_on(scorer, word))]
    return "; ".join(dict.fromkeys(notes)) or None


def _notes_on(scorer: Scorer, word: Word) -> Iterable[str]:
    if word.typed:
        yield f"{word.typed} is read as {word if ':' in word.typed else word.lexeme}"
    if not scorer.composer.knows(word):
        yield f"{word.lexeme} is unknown and left out"
    elif word.node < 0:
        yield f"{word.lexeme} is known only from its vector"
    elif scorer.knowledge.lexicon.is_name(word):
        yield f"{word.lexeme} counts as a name"
