"""Raw sentences, through the parser and the event rules that built the graph."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from degsem.reading.blanks import fill_blank
from degsem.reading.lexicon import PRONOUN, Lexicon, Word
from degsem.reading.sentences import BLANK, Clause, Gap, Sentence
from degsem_core import parsers
from degsem_core.base import names
from degsem_core.base.errors import DegsemError
from degsem_core.config import Config
from degsem_core.corpus.parsed import read_tokens
from degsem_core.corpus.passages import Passage, fit_for_parser
from degsem_core.events.clauses import negated_heads, restore_nouns, states
from degsem_core.events.extract import Extraction, extract
from degsem_core.events.lexemes import stands_for_a_person


class ParsedClause(NamedTuple):
    words: dict[int, Word]  # by position
    negated: bool
    is_event: bool


class Analysis(NamedTuple):
    forms: list[str]  # every token, as written
    words: dict[int, Word]  # the content words, by position; each has its role in its first event
    clauses: list[ParsedClause]

    @property
    def events(self) -> list[dict[int, Word]]:
        return [_without_pronouns(clause.words) for clause in self.clauses if clause.is_event]

    def sentence(self) -> Sentence:
        clauses = tuple(Clause(tuple(clause.words.values()), *clause[1:]) for clause in self.clauses)
        return Sentence(tuple(self.words.values()), tuple(tuple(event.values()) for event in self.events), clauses)

    def around(self, position: int, hindsight: bool) -> Gap:
        """A token's cues: the earlier words, and the others of its own event. Without hindsight, only earlier ones."""
        events = [clause.words for clause in self.clauses if clause.is_event and position in clause.words]
        event = min(events, key=min, default={})
        cues = {place: word for place, word in event.items() if place < position or (hindsight and place > position)}
        words = tuple(word for place, word in self.words.items() if place < position or place in cues)
        nouns = tuple(_without_pronouns(cues).values())
        context = Sentence(words, (nouns,) if nouns else (), (Clause(tuple(cues.values())),) if cues else ())
        return Gap(context, event[position].role if event else "")


def _without_pronouns(words: dict[int, Word]) -> dict[int, Word]:
    return {place: word for place, word in words.items() if not word.is_pronoun}


class RawText:
    def __init__(self, lexicon: Lexicon, settings: dict[str, Any]) -> None:
        self._lexicon = lexicon
        self._config = Config().updated({name: settings[name] for name in ("parser", "events") if name in settings})

    def sentences(self, texts: Sequence[str]) -> list[Sentence]:
        return [analysis.sentence() for analysis in self.analyse(texts)]

    def gaps(self, texts: Sequence[str], classes: Sequence[str | None]) -> list[Gap]:
        filled = [fill_blank(text, word_class) for text, word_class in zip(texts, classes, strict=True)]
        analyses = self.analyse([each.text for each in filled])
        return [
            analysis.around(each.position(analysis.forms), True)
            for each, analysis in zip(filled, analyses, strict=True)
        ]

    def analyse(self, texts: Sequence[str]) -> list[Analysis]:
        if blank := next(filter(BLANK.search, texts), None):
            raise DegsemError(f"{blank[:80]!r} has a blank. Ask `expect` what fills it, or `fit` how well a word does.")
        forms, found = self._parse(texts)
        analyses, lengths = [Analysis(written, {}, []) for written in forms], list(map(len, forms))
        owner = np.repeat(np.arange(len(texts)), lengths).tolist()
        position = (np.arange(len(owner)) - np.repeat(np.cumsum(lengths) - lengths, lengths)).tolist()
        words, negated = self._words(found), negated_heads(found)
        for row in found.words.tolist():
            analyses[owner[row]].words[position[row]] = words[row]

        clauses = [(head, roles, True) for head, roles in _events(found, words).items()]
        clauses += [(head, roles, False) for head, roles in states(found).items()]
        for head, roles, is_event in clauses:
            analysis = analyses[owner[head]]
            members = {position[row]: words[row]._replace(role=roles[row]) for row in sorted(roles) if row in words}
            if members:
                analysis.clauses.append(ParsedClause(members, bool(negated[head]), is_event))
            for place, word in _without_pronouns(members).items() if is_event else ():
                if not analysis.words[place].role:
                    analysis.words[place] = word
        return analyses

    def _parse(self, texts: Sequence[str]) -> tuple[list[list[str]], Extraction]:
        """Each text's tokens as written, and the events of them all."""
        passages = [(index, piece) for index, text in enumerate(texts) for piece in fit_for_parser(Passage(text))]
        try:
            parser = parsers.load(self._config.parser)
        except DegsemError as error:
            raise DegsemError(
                f"{texts[0][:60]!r} has no roles (as in book:obj), so it needs a parser. {error}"
            ) from None
        conllu = parser.parse([piece for _, piece in passages])
        forms: list[list[str]] = [[] for _ in texts]
        for (index, _), text in zip(passages, conllu, strict=True):
            forms[index] += [line.split("\t")[1] for line in text.decode().split("\n") if line]
        tokens = read_tokens(b"".join(conllu), "conllu")
        if tokens.faults:
            raise DegsemError(f"The parser gave a malformed sentence: {tokens.faults[0].reason}.")
        restore_nouns(tokens)
        return forms, extract(tokens, self._config.events)

    def _words(self, found: Extraction) -> dict[int, Word]:
        """The content words and the personal pronouns, by their rows of the token table."""
        lemmas, lexemes = found.lemma.strings().to_pylist(), found.word_lexeme.strings().to_pylist()
        words = {
            row: Word(names.PRONOUN, "", PRONOUN, self._lexicon.vector_row(f"{lemmas[row]}/{names.NOUN}"))
            for row in np.flatnonzero(stands_for_a_person(found.tokens)).tolist()
        }
        rows = found.words.tolist()
        return words | {
            row: _word(self._lexicon, lexeme, lemmas[row]) for row, lexeme in zip(rows, lexemes, strict=True)
        }


def _events(found: Extraction, words: dict[int, Word]) -> dict[int, dict[int, str]]:
    """By the row of each event's head, the role of each of its rows."""
    events: dict[int, dict[int, str]] = defaultdict(dict)
    for head, row, role in zip(
        found.head.tolist(), found.token.tolist(), found.role.strings().to_pylist(), strict=True
    ):
        events[head][row] = role
    # "She reads" adds nothing to a graph, but its verb still raises expectations.
    for row in found.words.tolist():
        if names.class_of(words[row].lexeme) == names.VERB:
            events[row][row] = names.ROOT
    pronouns, roles = found.pronouns, found.pronoun_role.strings().to_pylist()
    for head, row, role in zip(pronouns.head.tolist(), pronouns.dependent.tolist(), roles, strict=True):
        if head in events:
            events[head][row] = role
    return events


def _word(lexicon: Lexicon, lexeme: str, lemma: str) -> Word:
    """A name is its placeholder in the graph, but keeps its own vector."""
    if lexeme not in names.PLACEHOLDER_LEXEMES:
        return lexicon.word(lexeme, names.class_of(lexeme))
    node = max(lexicon.node(lexeme), lexicon.node(names.PLACEHOLDER_LEXEMES[0]), key=lambda node: node >= 0)
    return Word(f"{lemma}/{names.NOUN}", "", node, lexicon.vector_row(f"{lemma}/{names.NOUN}"))
