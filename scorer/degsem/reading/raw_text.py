"""Raw sentences, through the parser and the event rules that built the graph."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from degsem.reading.analysis import Analysis, ParsedClause, without_pronouns
from degsem.reading.blanks import fill_blank
from degsem.reading.lexicon import Lexicon, Word, log
from degsem.reading.sentences import BLANK, Gap
from degsem_core import parsers
from degsem_core.base import names
from degsem_core.base.arrays import chunks
from degsem_core.base.errors import DegsemError
from degsem_core.base.progress import tracked
from degsem_core.config import Config
from degsem_core.corpus.parsed import read_tokens
from degsem_core.corpus.passages import Passage, fit_for_parser
from degsem_core.events.clauses import negated_heads, restore_nouns, states
from degsem_core.events.extract import Extraction, extract
from degsem_core.events.lexemes import stands_for_a_person

_TEXTS_AT_ONCE = 1000


class RawText:
    def __init__(self, lexicon: Lexicon, settings: dict[str, Any]) -> None:
        self._lexicon = lexicon
        self._config = Config().updated({name: settings[name] for name in ("parser", "events") if name in settings})

    @cached_property
    def _parser(self) -> parsers.Parser:
        built_with = self._config.parser
        found = parsers.nearest_installed(built_with)
        if found.name != built_with.name or built_with.model not in (None, found.model):
            log.warning("The build's parser, %s, is not installed. Text is parsed with %s.", built_with, found)
        return parsers.load(found)

    def _parser_for(self, text: str) -> parsers.Parser:
        try:
            return self._parser
        except DegsemError as error:
            raise DegsemError(f"{text[:60]!r} has no roles (as in book:obj), so it needs a parser. {error}") from None

    def gaps(self, texts: Sequence[str], classes: Sequence[str | None]) -> list[Gap]:
        self._parser_for(texts[0])  # so that an error quotes the text as it was typed
        filled = [fill_blank(text, word_class) for text, word_class in zip(texts, classes, strict=True)]
        analyses = self.analyse([each.text for each in filled])
        return [
            analysis.around(each.position(analysis.forms), True)
            for each, analysis in zip(filled, analyses, strict=True)
        ]

    def analyse(self, texts: Sequence[str], are_finished: bool = True) -> list[Analysis]:
        """In a text that is not finished, a last adjective may be waiting for its noun."""
        if blank := next(filter(BLANK.search, texts), None):
            raise DegsemError(f"{blank[:80]!r} has a blank. Ask `expect` what fills it, or `fit` how well a word does.")
        if not texts:
            return []
        parser, parts = self._parser_for(texts[0]), tracked("parsing", chunks(len(texts), _TEXTS_AT_ONCE))
        return [analysis for some in parts for analysis in self._analyse(parser, texts[some], are_finished)]

    def _analyse(self, parser: parsers.Parser, texts: Sequence[str], are_finished: bool) -> list[Analysis]:
        analyses, found = self._parse(parser, texts, are_finished)
        lengths = [len(analysis.forms) for analysis in analyses]
        owner = np.repeat(np.arange(len(texts)), lengths).tolist()
        position = (np.arange(len(owner)) - np.repeat(np.cumsum(lengths) - lengths, lengths)).tolist()
        words = self._words(found, [form for analysis in analyses for form in analysis.forms])
        for row in found.words.tolist():
            analyses[owner[row]].words[position[row]] = words[row]

        negated = negated_heads(found)
        clauses = [(head, roles, True) for head, roles in _events(found, words).items()]
        clauses += [(head, roles, False) for head, roles in states(found).items()]
        for head, roles, is_event in sorted(clauses, key=lambda clause: clause[0]):
            analysis = analyses[owner[head]]
            members = {position[row]: words[row]._replace(role=roles[row]) for row in sorted(roles) if row in words}
            if members:
                analysis.clauses.append(ParsedClause(members, bool(negated[head]), is_event))
            for place, word in without_pronouns(members).items() if is_event else ():
                if not analysis.words[place].role:
                    analysis.words[place] = word
        return analyses

    def _parse(
        self, parser: parsers.Parser, texts: Sequence[str], are_finished: bool
    ) -> tuple[list[Analysis], Extraction]:
        """Each text with its tokens, and the events of them all."""
        passages = [(index, piece) for index, text in enumerate(texts) for piece in fit_for_parser(Passage(text))]
        conllu = parser.parse([piece for _, piece in passages])
        analyses = [Analysis(text, [], [], {}, []) for text in texts]
        for (index, _), lines in zip(passages, conllu, strict=True):
            for number, form, _ in (line.split("\t", 2) for line in lines.decode().split("\n") if line):
                if number == "1":
                    analyses[index].starts.append(len(analyses[index].forms))
                analyses[index].forms.append(form)
        tokens = read_tokens(b"".join(conllu), "conllu")
        if tokens.faults:
            raise DegsemError(f"The parser gave a malformed sentence: {tokens.faults[0].reason}.")
        restore_nouns(tokens, are_finished)
        return analyses, extract(tokens, self._config.events)

    def _words(self, found: Extraction, forms: list[str]) -> dict[int, Word]:
        """The content words and the personal pronouns, by their rows of the token table."""
        lemmas, lexemes = found.lemma.strings().to_pylist(), found.word_lexeme.strings().to_pylist()
        pronouns = np.flatnonzero(stands_for_a_person(found.tokens)).tolist()
        return {row: self._lexicon.pronoun(lemmas[row]) for row in pronouns} | {
            row: _word(self._lexicon, lexeme, lemmas[row], forms[row])
            for row, lexeme in zip(found.words.tolist(), lexemes, strict=True)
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


def _word(lexicon: Lexicon, lexeme: str, lemma: str, form: str) -> Word:
    """A name is its placeholder in the graph, but keeps its own vector."""
    if lexeme not in names.PLACEHOLDER_LEXEMES:
        # The lemma of "sawed" is to be trusted. Where the parser left a form as it was, it may have missed one.
        return lexicon.word(names.lemma_of(lexeme), names.class_of(lexeme), is_lemma=lemma != form.lower())
    node = max(lexicon.node(lexeme), lexicon.node(names.PLACEHOLDER_LEXEMES[0]), key=lambda node: node >= 0)
    return Word(f"{lemma}/{names.NOUN}", "", node, lexicon.vector_row(f"{lemma}/{names.NOUN}"))
