"""Raw sentences, through the parser and the event rules that built the graph."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from degsem.reading.lexicon import Lexicon, Word
from degsem.reading.sentences import Sentence
from degsem_core import parsers
from degsem_core.base import names
from degsem_core.base.errors import DegsemError
from degsem_core.config import Config
from degsem_core.corpus.parsed import read_tokens
from degsem_core.corpus.passages import Passage, fit_for_parser
from degsem_core.events.extract import extract


class Analysis(NamedTuple):
    forms: list[str]  # every token, as written
    words: dict[int, Word]  # the content words, by position; each has its role in its first event
    events: list[dict[int, Word]]

    def sentence(self, before: int | None = None) -> Sentence:
        def heard(words: dict[int, Word]) -> tuple[Word, ...]:
            return tuple(word for position, word in words.items() if before is None or position < before)

        return Sentence(heard(self.words), tuple(filter(None, map(heard, self.events))))


def analyse(texts: Sequence[str], lexicon: Lexicon, settings: dict[str, Any]) -> list[Analysis]:
    config = Config().updated({name: settings[name] for name in ("parser", "events") if name in settings})
    passages = [(index, piece) for index, text in enumerate(texts) for piece in fit_for_parser(Passage(text))]
    try:
        parser = parsers.load(config.parser)
    except DegsemError as error:
        raise DegsemError(f"{texts[0][:60]!r} has no roles (as in book:obj), so it needs a parser. {error}") from None
    conllu = parser.parse([piece for _, piece in passages])
    forms = [[line.split("\t")[1] for line in text.decode().split("\n") if line] for text in conllu]
    tokens = read_tokens(b"".join(conllu), "conllu")
    if tokens.faults:
        raise DegsemError(f"The parser gave a malformed sentence: {tokens.faults[0].reason}.")
    found = extract(tokens, config.events)

    analyses = [Analysis([], {}, []) for _ in texts]
    for (index, _), written in zip(passages, forms, strict=True):
        analyses[index].forms.extend(written)
    lengths = [len(analysis.forms) for analysis in analyses]
    owner = np.repeat(np.arange(len(texts)), lengths)
    position = np.arange(len(owner)) - np.repeat(np.cumsum(lengths) - lengths, lengths)

    lexemes, lemmas = found.word_lexeme.strings().to_pylist(), found.lemma[found.words].strings().to_pylist()
    for row, lexeme, lemma in zip(found.words, lexemes, lemmas, strict=True):
        analyses[owner[row]].words[int(position[row])] = _word(lexicon, lexeme, lemma)
    previous = None
    for head, row, role in zip(found.head, found.token, found.role.strings().to_pylist(), strict=True):
        analysis, place = analyses[owner[row]], int(position[row])
        if head != previous:
            analysis.events.append({})
        analysis.events[-1][place] = analysis.words[place]._replace(role=role)
        if not analysis.words[place].role:
            analysis.words[place] = analysis.events[-1][place]
        previous = head
    for analysis in analyses:
        _add_lone_verbs(analysis)
    return analyses


def _word(lexicon: Lexicon, lexeme: str, lemma: str) -> Word:
    """A name is its placeholder in the graph, but keeps its own vector."""
    if lexeme not in names.PLACEHOLDER_LEXEMES:
        return lexicon.word(lexeme, names.class_of(lexeme))
    node = max(lexicon.node(lexeme), lexicon.node(names.PLACEHOLDER_LEXEMES[0]), key=lambda node: node >= 0)
    return Word(f"{lemma}/{names.NOUN}", "", node, lexicon.vector_row(f"{lemma}/{names.NOUN}"))


def _add_lone_verbs(analysis: Analysis) -> None:
    """ "She reads" adds nothing to a graph, but its verb still raises expectations."""
    for place, word in analysis.words.items():
        if not word.role and names.class_of(word.lexeme) == names.VERB:
            analysis.words[place] = word._replace(role=names.ROOT)
            analysis.events.append({place: analysis.words[place]})
