"""Text on its way to a parser."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from degsem_core.base import limits

HOLE = "\ufffc"  # stands where markup held words that could not be read. Its sentence gives no events
_ENDS_SENTENCE = re.compile(r"""[.!?:]["'”’)\]]*$""")
_ABBREVIATION = re.compile(
    r"(?<![\w'’])(Mr|Mrs|Ms|Messrs|Mme|Mlle|Dr|St|Prof|Rev|Hon|Capt|Col|Gen|Lt|Sgt|Gov|Sen|Mt|vs|cf|e\.g|i\.e|[A-HJ-Z])\.$"
)
_SENTENCE_GAP = re.compile(r"""(?<=[a-z\d)]{2}[.!?])(?<!Mrs\.) (?=["“(]?[A-Z])""")
_FOOTNOTE_MARK = re.compile(
    r"\[(\d{1,3}([,–-] ?\d{1,3})*|(note|nb|n) \d+|[a-z]+ needed|wh(o|en|ich)\?)\]|(?<=[.,;])\[[a-z]\]"
)
_ITALICS = re.compile(r"(?<!\w)_(?=[^\W_])|(?<=[^\s_])_(?!\w)")  # _so_, in plain text
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\ufeff\ud800-\udfff]")
_WRAPPED_LINE = 50  # characters; headings and list items are shorter


class Passage(NamedTuple):
    text: str
    kind: Literal["sentence", "paragraph", "wikitext"] = "paragraph"
    source: str = ""  # its file, once it is on its way to the parser with others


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
    if not line:
        return False
    if _ABBREVIATION.search(previous, max(len(previous) - 8, 0)):
        return True
    if _ENDS_SENTENCE.search(previous[-8:]):
        # "'Go!' / said he" goes on. In a corpus that is all in lower case, a full stop still ends a line.
        return line[0].islower() and not previous.endswith(".") and not previous.islower()
    return line[0].islower() or len(previous) >= _WRAPPED_LINE


def without_debris(passage: Passage) -> Passage:
    """Footnote marks and the underscores of italics would stick to their words."""
    text = _FOOTNOTE_MARK.sub("", passage.text) if "[" in passage.text else passage.text
    return passage._replace(text=_ITALICS.sub("", text) if "_" in text else text)


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def fit_for_parser(passage: Passage) -> Iterator[Passage]:
    """One line of single-spaced text, in pieces that a parser takes, cut between sentences where possible."""
    text, start = tidy(passage.text), 0
    while len(text) - start > limits.PASSAGE_CHARACTERS:
        stop = start + limits.PASSAGE_CHARACTERS
        gaps = [gap.end() for gap in _SENTENCE_GAP.finditer(text, start, stop)]
        stop = gaps[-1] if gaps else text.rfind(" ", start, stop) + 1 or stop
        yield passage._replace(text=text[start:stop].rstrip())
        start = stop
    if start < len(text):
        yield passage._replace(text=text[start:])
