"""Word-by-word fit over sentences."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from degsem.composers.scoring import Scorer
from degsem.frames import Columns
from degsem.reading.lexicon import Word
from degsem.reading.sentences import Sentence, SentenceReader, is_structured

if TYPE_CHECKING:
    from degsem.reading.raw_text import Analysis


class _Token(NamedTuple):
    form: str
    word: Word | None
    context: Sentence


def trace(scorer: Scorer, texts: Sequence[str]) -> Columns:
    raw = [text for text in texts if not is_structured(text)]
    parsed = dict(zip(raw, scorer.knowledge.raw_text.analyse(raw), strict=True)) if raw else {}
    sentences = [
        list(_raw(parsed[text]) if text in parsed else _structured(scorer.knowledge.reader, text)) for text in texts
    ]
    tokens = [token for sentence in sentences for token in sentence]
    scores = scorer.fit([token.context for token in tokens], [token.word for token in tokens])
    frequency = scorer.knowledge.lexicon.frequency
    return {
        "sentence": [number for number, sentence in enumerate(sentences, 1) for _ in sentence],
        "position": [position for sentence in sentences for position in range(1, len(sentence) + 1)],
        "word": [token.form for token in tokens],
        "lexeme": [token.word and token.word.lexeme for token in tokens],
        "role": [(token.word and token.word.role) or None for token in tokens],
        "log_frequency": [_log_frequency(frequency, token.word) for token in tokens],
        **scores.columns(),
    }


def _log_frequency(frequency: np.ndarray, word: Word | None) -> float:
    return float(np.log10(frequency[word.node])) if word and word.node >= 0 else np.nan


def _structured(reader: SentenceReader, text: str) -> Iterator[_Token]:
    words = reader.read([text])[0].words
    for position, (token, word) in enumerate(zip(text.split(), words, strict=True)):
        yield _Token(token.partition(":")[0], word, Sentence.of(words[:position]))


def _raw(analysis: "Analysis") -> Iterator[_Token]:
    """A word's cues are those already heard of its own event; every earlier content word adds to lexical meaning."""
    for position, form in enumerate(analysis.forms):
        context, role = analysis.around(position, hindsight=False)
        word = analysis.words.get(position)
        yield _Token(form, word and word._replace(role=role), context)
