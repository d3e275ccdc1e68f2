"""Readers for the formats that need a parser. Each gives passages."""

import html
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

import pyarrow as pa
import pyarrow.parquet as pq

from degsem_core.base import limits
from degsem_core.base.errors import DegsemError
from degsem_core.corpus.bnc import read_bnc
from degsem_core.corpus.files import open_utf8, reading, too_long
from degsem_core.corpus.passages import Passage, fit_for_parser, paragraphs, without_debris
from degsem_core.corpus.pieces import Piece
from degsem_core.corpus.wikipedia import read_dump

_HTML_TAG = re.compile(r"</?[a-z]+( [^<>]*)?/?>")
_PENN_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}


def read_passages(piece: Piece) -> Iterator[Passage]:
    return (passage._replace(source=piece.file.url) for passage in READERS[piece.file.format](piece))


def prose(passages: Iterable[Passage]) -> Iterator[Passage]:
    """Passages as a parser takes them: markup gone, and none too long."""
    for passage in passages:
        if passage.kind == "wikitext":
            from degsem_core.corpus.wikitext import strip_markup

            yield from prose(Passage(text, source=passage.source) for text in strip_markup(passage.text))
        else:
            yield from fit_for_parser(without_debris(passage))


def _lines(piece: Piece) -> Iterator[str]:
    with open_utf8(piece.file) as stream:
        text = io.TextIOWrapper(stream, "utf-8-sig")
        while line := text.readline(limits.RECORD_BYTES + 1):
            if len(line) > limits.RECORD_BYTES:
                raise too_long(piece.file.url, "a line")
            yield line


def _document(text: str, title: object = None) -> Iterator[Passage]:
    """A titled document is wikiextractor's, which repeats the title and leaves HTML entities and links."""
    lines = (_HTML_TAG.sub("", html.unescape(text)) if title else text).strip().splitlines()
    repeats_title = title and lines and lines[0].strip() == html.unescape(str(title))
    return paragraphs(lines[1:] if repeats_title else lines)


def _read_wikiextractor(piece: Piece) -> Iterator[Passage]:
    title = None
    for line in _lines(piece):
        text = html.unescape(line).strip()
        if opening := re.match(r'<doc .*title="(.*)"', text):
            title = html.unescape(opening[1])
        elif text and text != "</doc>":
            if text != title:
                yield Passage(_HTML_TAG.sub("", text))
            title = None


def _text_field(names: Iterable[str], where: str) -> str:
    names = list(names)
    found = next((name for name in names if name.strip().lower() == "text"), None)
    if found is None:
        raise DegsemError(f"{where} has no field called text, only: {', '.join(names)}.")
    return found


def _read_json_lines(piece: Piece) -> Iterator[Passage]:
    for number, line in enumerate(_lines(piece), 1):
        if not line.strip():
            continue
        where = f"{piece.file.url}, line {number},"
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise DegsemError(f"{where} is not JSON: {error}") from None
        text = record[_text_field(record, where)] if isinstance(record, dict) else record
        if not isinstance(record, dict) or not isinstance(text, str | None):
            raise DegsemError(f"{where} is not an object whose text is a string.")
        yield from _document(text or "", record.get("title"))


def _read_parquet(piece: Piece) -> Iterator[Passage]:
    with reading(piece.file.url) as file:
        table = pq.ParquetFile(file)
        column = _text_field(table.schema_arrow.names, piece.file.url)
        for batch in table.iter_batches(64, columns=[column]):
            if pa.types.is_nested(batch[0].type):
                raise DegsemError(f"The text column of {piece.file.url} holds {batch[0].type}, not strings.")
            yield from chain.from_iterable(map(_document, batch[0].cast(pa.large_string()).drop_null().to_pylist()))


def _sentences(words: Iterable[str | None]) -> Iterator[Passage]:
    """Words, with None between sentences."""
    held: list[str] = []
    for word in chain(words, [None]):
        if word is not None:
            held.append(_PENN_ESCAPES.get(word, word))
        if held and (word is None or len(held) > limits.SENTENCE_TOKENS):
            yield Passage(" ".join(held), "sentence")
            held = []


def _read_wacky(piece: Piece) -> Iterator[Passage]:
    # A token may be "<", so what marks a tag is that it has no columns.
    rows = (line.split("\t") for line in _lines(piece) if line.strip())
    return _sentences(html.unescape(row[0]) if len(row) > 1 else None for row in rows)


def _read_unparsed_conll(piece: Piece) -> Iterator[Passage]:
    rows = (line.strip().split("\t") for line in _lines(piece) if not re.match(r"#|\d+[-.]\d+\t", line))
    return _sentences(row[1] if len(row) > 1 else None for row in rows)


READERS: dict[str, Callable[[Piece], Iterator[Passage]]] = {
    "text": lambda piece: paragraphs(_lines(piece)),
    "jsonl": _read_json_lines,
    "parquet": _read_parquet,
    "wikipedia": read_dump,
    "wikiextractor": _read_wikiextractor,
    "bnc": read_bnc,
    "wacky": _read_wacky,
    "unparsed-conll": _read_unparsed_conll,
}
