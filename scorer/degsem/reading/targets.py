"""A sentence and its target: a word of it that is named or *marked*, the filler of its blank, or the next word."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from degsem.reading.cells import is_missing, read_cell, words_of
from degsem.reading.function_words import DETERMINERS
from degsem.reading.lexicon import Lexicon, Word
from degsem.reading.roles import default_class
from degsem.reading.sentences import Sentence, SentenceReader, is_structured
from degsem_core.base import names

if TYPE_CHECKING:
    from degsem.reading.analysis import Analysis

MARKED = re.compile(r"(?<![\w*])\*{1,2}([^\s*](?:[^*]*[^\s*])?)\*{1,2}(?![\w*])")
_FINISHED = re.compile(r"""(?<!\.\.)[.!?]["'”’)]*$""")


class Item(NamedTuple):
    """Without a word, it has no score, and the notes say why."""

    context: Sentence
    word: Word | None
    notes: tuple[str, ...] = ()


def unscored(why: str) -> Item:
    return Item(Sentence.of([]), None, (why,))


def read_targets(
    reader: SentenceReader, texts: Sequence[str], targets: Sequence[str], are_contexts: bool
) -> list[Item]:
    """In a column of contexts, only a finished sentence is searched for its target."""
    items: dict[tuple[str, str], Item] = {}
    inside, outside = [], []
    for text, target in dict.fromkeys(zip(texts, targets, strict=True)):
        if is_missing(text) or (is_missing(target) and not MARKED.search(text)):
            items[text, target] = unscored(f"the {'sentence' if is_missing(text) else 'target'} is missing")
        elif _may_hold(reader, text, target, are_contexts):
            inside.append((text, target))
        else:
            outside.append((text, target))

    analyses = reader.analyse([MARKED.sub(r"\1", text) for text, _ in inside])
    for (text, target), analysis in zip(inside, analyses, strict=True):
        if item := _find(reader, analysis, text, target):
            items[text, target] = item
        elif _FINISHED.search(text) and not are_contexts:
            items[text, target] = unscored(f"{target!r} is not in the sentence")
        else:
            outside.append((text, target))
    items.update(zip(outside, _read_outside(reader, outside, are_contexts), strict=True))
    return [items[row] for row in zip(texts, targets, strict=True)]


def _may_hold(reader: SentenceReader, text: str, target: str, are_contexts: bool) -> bool:
    if is_structured(text) or reader.has_blank(text):
        return False
    if MARKED.search(text) or (_FINISHED.search(text) and not (are_contexts and is_structured(target))):
        return True
    return not are_contexts and words_of(text)[-1].lower() not in DETERMINERS and not text.endswith(("...", "…"))


def _find(reader: SentenceReader, analysis: "Analysis", text: str, target: str) -> Item | None:
    """None where the sentence does not have the target."""
    given = reader.token("_".join(target.split())) if is_structured(target) else None
    target = "" if is_missing(target) else target.partition(":")[0] if given else target
    places = _marked(analysis, text) or _as_written(analysis, target) or _inflected(reader.lexicon, analysis, target)
    if len(places) != 1:
        return unscored(f"{len(places)} words may be the target: mark just one, *like this*") if places else None
    [place], spans = places, analysis.spans()
    written = analysis.text[spans[place[0]].start : spans[place[-1]].stop]
    content = [position for position in place if position in analysis.words]
    if not content:
        return unscored(f"{written!r} is not parsed as a noun, a verb or an adjective")
    head = max(content, key=lambda position: (bool(analysis.words[position].role), position))
    named = [*_as_written(analysis, target), *_inflected(reader.lexicon, analysis, target)]
    if target and not any(head in each for each in named):
        return unscored(f"{written!r} is marked, but the target is {target!r}")
    context, role = analysis.around(head, hindsight=True, without=place)
    word = analysis.words[head]._replace(role=given.role if given else role)
    return Item(context, word, (f"{written!r} is read as {word}",) if len(place) > 1 else ())


def _tokens_in(analysis: "Analysis", start: int, stop: int) -> list[int]:
    return [position for position, span in enumerate(analysis.spans()) if span.start < stop and span.stop > start]


def _marked(analysis: "Analysis", text: str) -> list[list[int]]:
    starts = [(len(MARKED.sub(r"\1", text[: mark.start()])), mark[1]) for mark in MARKED.finditer(text)]
    return [_tokens_in(analysis, start, start + len(words)) for start, words in starts]


def _as_written(analysis: "Analysis", target: str) -> list[list[int]]:
    pattern = r"\W+".join(map(re.escape, words_of(target)))
    found = re.finditer(rf"(?<!\w){pattern}(?!\w)", analysis.text, re.IGNORECASE) if pattern else ()
    return [_tokens_in(analysis, *each.span()) for each in found]


def _inflected(lexicon: Lexicon, analysis: "Analysis", target: str) -> list[list[int]]:
    """The target `game` in "They won two games"."""
    if len(words := words_of(target)) != 1:
        return []
    lexemes = {lexicon.reading(words[0], word_class).lexeme for word_class in names.CLASSES}
    return [[position] for position, word in analysis.words.items() if word.lexeme in lexemes]


def _read_outside(reader: SentenceReader, rows: list[tuple[str, str]], are_contexts: bool) -> list[Item]:
    """Targets that fill a blank, or come next. Of several words the last is the one that finds the role."""
    texts = [text.rstrip(".… ") if text.endswith(("...", "…")) else text for text, _ in rows]
    lasts = [target if is_structured(target) else words_of(target)[-1] for _, target in rows]
    items = []
    for (text, target), context, word in zip(rows, *reader.read_fit_items(texts, lasts), strict=True):
        notes = (
            []
            if are_contexts or is_structured(text) or reader.has_blank(text)
            else ["the target is read as the next word"]
        )
        if word and not is_structured(target):
            word, note, _ = read_cell(reader.lexicon, target, default_class(word.role), word.role)
            notes += [note] if note else []
        items.append(Item(context, word, tuple(notes)))
    return items
