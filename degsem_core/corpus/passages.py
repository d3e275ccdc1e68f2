"""Text on its way to a parser."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from degsem_core.base import limits

_ENDS_SENTENCE = re.compile(r"""[.!?:]["'”’)\]]*$""")
_SENTENCE_GAP = re.compile(r"""(?<=[a-z\d)]{2}[.!?]) (?=["“(]?[A-Z])""")
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\ufeff\ud800-\udfff]")
_WRAPPED_LINE = 50  # characters; headings and list items are shorter


class Passage(NamedTuple):
    text: str
    kind: Literal["sentence", "paragraph", "wikitext"] = "paragraph"


def paragraphs(lines: Iterable[str]) -> Iterator[Passage]:
    """A line break ends a paragraph unless it falls inside a sentence, as in hard-wrapped text."""
    held: list[str] = []
    size = 0
    for line in map(str.strip, lines):
        if held and (size > limits.RECORD_BYTES // 64 or not _continues(held[-1], line)):
            yield Passage(" ".join(held))
            held, size = [], 0
        if line:
            held.append(line)
            size += len(line)
    if held:
        yield Passage(" ".join(held))


def _continues(previous: str, line: str) -> bool:
    unfinished = not _ENDS_SENTENCE.search(previous[-8:])
    return bool(line) and unfinished and (line[0].islower() or len(previous) >= _WRAPPED_LINE)


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def fit_for_parser(passage: Passage) -> Iterator[Passage]:
    """One line of single-spaced text, in pieces that a parser takes, cut between sentences where possible."""
    text, start = tidy(passage.text), 0
    while len(text) - start > limits.PASSAGE_CHARACTERS:
        stop = start + limits.PASSAGE_CHARACTERS
        gaps = [gap.end() for gap in _SENTENCE_GAP.finditer(text, start, stop)]
        stop = gaps[-1] if gaps else text.rfind(" ", start, stop) + 1 or stop
        yield Passage(text[start:stop].rstrip(), passage.kind)
        start = stop
    if start < len(text):
        yield Passage(text[start:], passage.kind)
