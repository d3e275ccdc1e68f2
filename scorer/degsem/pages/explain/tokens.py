"""A sentence as it was typed, and the part that each token plays."""

from typing import NamedTuple

from degsem.composers.scoring import Scorer
from degsem.reading.analysis import Analysis, ParsedClause
from degsem.reading.sentences import SentenceReader, is_structured
from degsem_core.events.clauses import NEGATING_WORDS

_VAGUE_PRONOUNS = {"it", "they", "them", "something", "someone"}
_RELATIVE_PRONOUNS = {"who", "whom", "which"}


class Token(NamedTuple):
    position: int
    text: str
    roles: list[tuple[int, str]]  # by the number of its clause
    has_step: bool
    plays_part: bool
    remark: str  # why it has no step
    warning: str


def analysed(reader: SentenceReader, text: str) -> Analysis:
    """Words with roles are one clause, and have no `starts`, since no parser saw them."""
    if not is_structured(text):
        return reader.analyse([text])[0]
    words = dict(enumerate(reader.read([text])[0].words))
    return Analysis(text, text.split(), [], words, [ParsedClause(words, False, True)])


def shown_tokens(scorer: Scorer, analysis: Analysis) -> list[Token]:
    lexicon, tokens = scorer.knowledge.lexicon, []
    is_negated = any(clause.negated for clause in analysis.clauses)
    for position, span in enumerate(analysis.spans()):
        text, word = analysis.text[span.start : span.stop], analysis.words.get(position)
        roles = [
            (number, each.words[position].role)
            for number, each in enumerate(analysis.clauses, 1)
            if position in each.words
        ]
        if not word:
            tokens.append(Token(position, text, roles, False, *_part_of(text.lower(), bool(roles), is_negated), ""))
        elif not scorer.composer.knows(word):
            tokens.append(
                Token(
                    position, text, roles, False, False, "", f"{lexicon.describe_unknown(word.lexeme)} It is left out."
                )
            )
        else:
            warning = lexicon.describe_vector_only(word.lexeme) if word.node < 0 else ""
            warning = f"{word.typed} is read as {word.lexeme}." if word.typed else warning
            tokens.append(Token(position, text, roles, True, True, "", warning))
    return tokens


def _part_of(text: str, has_role: bool, is_negated: bool) -> tuple[bool, str]:
    """Whether a token that is no content word plays a part, and which."""
    if has_role:
        return True, "counts only as some person"
    if is_negated and text in NEGATING_WORDS:
        return True, "negates its clause, which counts in similarity but not in expectations"
    if not any(map(str.isalnum, text)):
        return False, "punctuation"
    if text in _RELATIVE_PRONOUNS:
        return False, "stands for a noun, which takes its role"
    if text in _VAGUE_PRONOUNS:
        return False, "does not say what it stands for"
    return False, "not a noun, a main verb or an adjective"
