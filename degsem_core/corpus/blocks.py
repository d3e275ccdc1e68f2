"""Reading a shard of parsed files as token tables, each of whole sentences and of bounded size."""

import codecs
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, groupby
from typing import IO

import numpy as np
import pyarrow as pa

from degsem_core.base import limits
from degsem_core.base.arrays import Array
from degsem_core.base.columns import Coded
from degsem_core.corpus import conllu_plus
from degsem_core.corpus.files import CorpusFile, open_utf8, too_long
from degsem_core.corpus.parsed import LAYOUTS, read_tokens
from degsem_core.corpus.pieces import Piece, Shard
from degsem_core.corpus.tokens import Tokens

FAULTS_SHOWN = 5
BLOCK_BYTES = 8 << 20
_STEP_BYTES = 1 << 14
_BLANK_LINE = re.compile(rb"\n[ \t\r]*+\n|\r\r")
_SOURCE = re.compile(rb"# source = (.*)")
_SENTENCE_TAG = re.compile(rb"\n</s>[ \t\r]*+\n")


def source_comment(url: str) -> bytes:
    """It goes above the parse of a file's text. Format 1 recorded no source."""
    return b"# source = %s\n" % re.sub(rb"\s", b" ", url.encode(errors="replace")) if url else b""


@dataclass(frozen=True)
class Block:
    tokens: Tokens
    texts: list[tuple[CorpusFile, bytes]]

    def sources(self, sentences: Array) -> Coded:
        """The file of each of some sentences: for text that degsem parsed, the one that the text came from."""
        lines, urls = [], []
        for (file, text), line in zip(self.texts, self._first_lines(), strict=True):
            lines.append(line)
            urls.append(file.url)
            counted = 0
            for named in () if file.source else _SOURCE.finditer(text):
                line, counted = line + text.count(b"\n", counted, named.start()), named.start()
                lines.append(line)
                urls.append(named[1].decode())
        return Coded.of(urls)[np.searchsorted(lines, self.tokens.first_line[sentences], side="right") - 1]

    def _first_lines(self) -> list[int]:
        return list(accumulate((text.count(b"\n") + 2 for _, text in self.texts[:-1]), initial=0))

    def describe_faults(self, most: int) -> list[str]:
        """The first malformed sentences: the file, what is wrong, and the sentence's opening line."""
        if not self.tokens.faults or most <= 0:
            return []
        first_lines, described = self._first_lines(), []
        for fault in self.tokens.faults[:most]:
            index = bisect_right(first_lines, fault.line) - 1
            file, text = self.texts[index]
            line = fault.line - first_lines[index]
            opening = text.split(b"\n", line + 1)[line].decode()[:60].replace("\t", " ")
            described.append(f"{file.url}: {fault.reason}, in the sentence that starts {opening!r}")
        return described


def read_shard(shard: Shard, forms: bool = False) -> Iterator[Block]:
    """Small files are read many to a block, since a block costs milliseconds whatever its size."""
    remaining = shard.limit
    for format, pieces in groupby(shard.pieces, key=lambda piece: piece.file.format):
        for texts in _fill((piece.file, text) for piece in pieces for text in read_piece(piece)):
            tokens = read_tokens(b"\n\n".join(text for _, text in texts), format, forms, remaining)
            yield Block(tokens, texts)
            if remaining is not None and (remaining := remaining - tokens.sentence_count) <= 0:
                return


def _fill(texts: Iterator[tuple[CorpusFile, bytes]]) -> Iterator[list[tuple[CorpusFile, bytes]]]:
    held, size = [], 0
    for item in texts:
        held.append(item)
        size += len(item[1])
        if size >= BLOCK_BYTES // 2:
            yield held
            held, size = [], 0
    if held:
        yield held


def read_piece(piece: Piece) -> Iterator[bytes]:
    """Runs of whole sentences, as valid UTF-8 with Unix line ends.

    Both ends of the range move forward to the next sentence boundary by the same rule, so neighbouring
    pieces meet exactly.
    """
    boundary = _SENTENCE_TAG if LAYOUTS[piece.file.format].vertical else _BLANK_LINE

    def cut_at(offset: int) -> int:
        stream.seek(offset)
        return offset + len(_read_to(boundary, stream, piece.file.url)[0])

    columns = _columns_of(piece.file) if piece.file.format == "conllup" else None
    with open_utf8(piece.file) as stream:
        start = cut_at(piece.start) if piece.start else 0
        remaining = cut_at(piece.end) - start if piece.end else 1 << 62
        if piece.start or piece.end:
            stream.seek(start)
        carried = b""
        while remaining > 0 and (text := carried + stream.read(max(min(BLOCK_BYTES, remaining) - len(carried), 0))):
            rest, carried = _read_to(boundary, stream, piece.file.url) if len(text) < remaining else (b"", b"")
            text = (text + rest)[:remaining]
            remaining -= len(text)
            yield conllu_plus.as_conllu(_clean(text), columns) if columns else _clean(text)


def _columns_of(file: CorpusFile) -> list[str]:
    with open_utf8(file) as stream:
        return conllu_plus.named_columns(stream.read(_STEP_BYTES).decode(errors="replace"))


def _read_to(boundary: re.Pattern[bytes], stream: IO[bytes], url: str) -> tuple[bytes, bytes]:
    """The bytes up to the end of the next boundary or of the file, and those that were read past it."""
    held = b""
    while more := stream.read(max(_STEP_BYTES, len(held))):
        held += more
        if found := boundary.search(held):
            return held[: found.end()], held[found.end() :]
        if len(held) >= limits.RECORD_BYTES:
            raise too_long(url, "a line or sentence")
    return held, b""


def _clean(text: bytes) -> bytes:
    text = text.removeprefix(codecs.BOM_UTF8)
    try:
        # Arrow checks UTF-8 without building a string; Python's codec then words the error.
        offsets = pa.array([0, len(text)], pa.int32()).buffers()[1]
        pa.Array.from_buffers(pa.string(), 1, [None, offsets, pa.py_buffer(text)]).validate(full=True)
    except pa.ArrowInvalid:
        text.decode()
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text
