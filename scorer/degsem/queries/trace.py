"""Word-by-word fit over texts. A word is parsed and scored with nothing that comes after its region."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from degsem.composers.scoring import Scorer
from degsem.frames import Columns
from degsem.queries.notes import notes_text
from degsem.reading.analysis import REMEMBERED, Analysis
from degsem.reading.function_words import DETERMINERS, FUNCTION_WORDS
from degsem.reading.lexicon import Lexicon, Word
from degsem.reading.sentences import Sentence, SentenceReader, is_structured
from degsem_core.base.errors import unknown

Carry = Literal["sentence", "text", "all"]
_REGION = re.compile(r"\S+")
_ENDS_SENTENCE = re.compile(r"""[.!?…]["'”’)\]]*\s+$""")
_REGIONS_PARSED = 60  # of a very long sentence, so that time does not grow with its square
_NOTHING = Sentence.of([])


class _Token(NamedTuple):
    form: str
    span: range
    region: range
    word: Word | None = None
    context: Sentence = _NOTHING


def trace(scorer: Scorer, texts: Sequence[str], regions: bool, carry: Carry) -> Columns:
    if carry not in get_args(Carry):
        raise unknown("value of carry", carry, get_args(Carry))
    by_text = _tokens(scorer.knowledge.reader, texts, carry)
    tokens = [token for each in by_text for token in each]
    contexts, words = [token.context for token in tokens], [token.word for token in tokens]
    scores = scorer.fit(contexts, words).columns()
    if "surprisal" in scores:
        scores["entropy"] = np.where(np.isnan(scores["surprisal"]), np.nan, scorer.entropy(contexts, words))
    table = {
        "sentence": [number for number, each in enumerate(by_text, 1) for _ in each],
        "position": [position for each in by_text for position in range(1, len(each) + 1)],
        "word": [token.form for token in tokens],
        "lexeme": [word and word.lexeme for word in words],
        "role": [(word and word.role) or None for word in words],
        "log_frequency": np.array([_log_frequency(scorer.knowledge.lexicon, word) for word in words]),
        **scores,
        "start": [token.span.start for token in tokens],
        "end": [token.span.stop for token in tokens],
        "notes": [notes_text(scorer, [word]) for word in words],
    }
    return _by_region(table, tokens, texts) if regions else table


def _log_frequency(lexicon: Lexicon, word: Word | None) -> float:
    """The graph counts all names together, which says nothing of one of them."""
    if not word or word.node < 0 or lexicon.is_name(word):
        return np.nan
    return float(np.log10(lexicon.frequency[word.node]))


def _tokens(reader: SentenceReader, texts: Sequence[str], carry: Carry) -> list[list[_Token]]:
    wholes = reader.analyse([text for text in texts if not is_structured(text)])
    beginnings = [list(_beginnings(whole)) for whole in wholes]
    seen = [whole.text[each.start : each.stop] for whole, own in zip(wholes, beginnings, strict=True) for each in own]
    parsed, raw = iter(reader.analyse(seen, are_finished=False)), zip(wholes, beginnings, strict=True)
    found, before = [], list[Word]()
    for text in texts:
        if is_structured(text):
            tokens, words = list(_structured(reader, text)), list(reader.read([text])[0].words)
        else:
            whole, own = next(raw)
            tokens = _raw(whole, {each: next(parsed) for each in own}, carry != "sentence")
            words = list(whole.words.values())
        found.append([token._replace(context=_after(before, token.context)) for token in tokens] if before else tokens)
        before = (before + words)[-REMEMBERED:] if carry == "all" else []
    return found


def _structured(reader: SentenceReader, text: str) -> Iterator[_Token]:
    words = reader.read([text])[0].words
    for position, (region, word) in enumerate(zip(_REGION.finditer(text), words, strict=True)):
        span = range(*region.span())
        yield _Token(region[0].partition(":")[0], span, span, word, Sentence.of(words[:position]))


def _beginnings(whole: Analysis) -> Iterator[range]:
    """For each region that may hold a content word: the characters of its sentence, as far as its own end."""
    spans, text = whole.spans(), whole.text
    parsed = [spans[position].start for position in whole.starts]
    openings = {at for at in parsed if _ENDS_SENTENCE.search(text[max(at - 20, 0) : at])}
    starts, previous = list[int](), ""
    for region in _REGION.finditer(text):
        starts = [region.start()] if region.start() in openings else [*starts[1 - _REGIONS_PARSED :], region.start()]
        words = set(re.findall(r"[^\W\d_]+", region[0].lower()))
        if words - FUNCTION_WORDS or (words and previous in DETERMINERS):  # "a can", "his will"
            yield range(starts[0], region.end())
        previous = region[0].lower()


def _raw(whole: Analysis, beginnings: dict[range, Analysis], carries: bool) -> list[_Token]:
    spans, regions = whole.spans(), [range(*region.span()) for region in _REGION.finditer(whole.text)]
    region_starts = [region.start for region in regions]
    tokens = {
        span.start: _Token(form, span, regions[bisect_right(region_starts, span.start) - 1])
        for form, span in zip(whole.forms, spans, strict=True)
    }
    words, word_starts = list(whole.words.values()), [spans[position].start for position in whole.words]
    for seen, analysis in beginnings.items():
        heard = bisect_right(word_starts, seen.start - 1)
        before, own_spans = words[max(heard - REMEMBERED, 0) : heard] if carries else [], analysis.spans()
        for position, word in analysis.words.items():
            token = tokens.get(start := seen.start + own_spans[position].start)
            if token and token.region.stop == seen.stop:
                context, role = analysis.around(position, hindsight=False)
                tokens[start] = token._replace(word=word._replace(role=role), context=_after(before, context))
    return list(tokens.values())


def _after(before: Sequence[Word], context: Sentence) -> Sentence:
    """Words of earlier sentences are context, and no participants."""
    room = max(REMEMBERED - len(context.words), 0)
    earlier = [word._replace(role="") for word in before[max(len(before) - room, 0) :]]
    return context._replace(words=(*earlier, *context.words))


def _by_region(table: dict[str, Any], tokens: list[_Token], texts: Sequence[str]) -> Columns:
    """A region has the scores of its last content word, and the surprisal of them all."""
    runs = groupby(range(len(tokens)), key=lambda row: (table["sentence"][row], tokens[row].region))
    groups = [list(rows) for _, rows in runs]
    worded = [[row for row in rows if tokens[row].word] or rows[:1] for rows in groups]
    merged = {name: [column[rows[-1]] for rows in worded] for name, column in table.items()}
    regions = [tokens[rows[0]].region for rows in groups]
    merged["position"] = [at for _, run in groupby(merged["sentence"]) for at, _ in enumerate(run, 1)]
    merged["start"], merged["end"] = [each.start for each in regions], [each.stop for each in regions]
    merged["word"] = [texts[n - 1][each.start : each.stop] for n, each in zip(merged["sentence"], regions, strict=True)]
    for index, rows in enumerate(worded):
        if rows[1:]:
            others = [f"{table['lexeme'][row]} counts in the surprisal alone" for row in rows[:-1]]
            merged["notes"][index] = "; ".join(filter(None, [*others, *(table["notes"][row] for row in rows)]))
        if rows[1:] and "surprisal" in table and not np.isnan(table["surprisal"][rows]).all():
            merged["surprisal"][index] = np.nansum(table["surprisal"][rows])
    return merged
