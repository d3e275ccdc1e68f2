"""Wikipedia's pages-articles dumps: plain, compressed, or many bz2 streams that tasks share."""

import bz2
import re
from collections.abc import Iterator
from typing import IO

from degsem_core.base import limits
from degsem_core.base.errors import DegsemError
from degsem_core.corpus.files import open_utf8, reading, too_long
from degsem_core.corpus.passages import Passage
from degsem_core.corpus.pieces import Piece
from degsem_core.corpus.xml import parse_xml

_STEP_BYTES = 1 << 18
_STREAM_HEADER = re.compile(rb"BZh[1-9]1AY&SY")
_OPEN, _CLOSE, _END = b"<page>", b"</page>", b"</mediawiki>"

Chunks = Iterator[tuple[bytes, bool]]  # XML, and whether it lies within the piece


def read_dump(piece: Piece) -> Iterator[Passage]:
    """The wikitext of articles, without redirects."""
    in_streams = piece.file.compression == "bz2" and piece.file.is_utf8
    with reading(piece.file.url) if in_streams else open_utf8(piece.file) as file:
        for data in _pages(_bz2_chunks(file, piece) if in_streams else _plain_chunks(file, piece), piece.file.url):
            page = parse_xml(data, piece.file.url)
            revisions = page.findall("revision/text")
            text = revisions[-1].text if revisions else None
            is_article = page.findtext("ns", "0").strip() == "0" and page.find("redirect") is None
            if text and is_article and not text.lstrip()[:9].upper().startswith("#REDIRECT"):
                yield Passage(text, "wikitext")


def _pages(chunks: Chunks, url: str) -> Iterator[bytes]:
    """The pages that open within the piece, however far past it they close."""
    held, owned, seen = bytearray(), 0, 0
    for chunk, within in chunks:
        seen += len(chunk)
        searched = max(len(held) - len(_CLOSE), 0)
        held += chunk
        owned = len(held) if within else owned
        done = 0
        while 0 <= (start := held.find(_OPEN, done)) < owned and (end := held.find(_CLOSE, max(start, searched))) >= 0:
            done = end + len(_CLOSE)
            yield bytes(held[start:done])
        if not 0 <= start < owned:
            if len(held) - owned >= len(_OPEN):
                return
            start = max(done, len(held) - 64)
        del held[:start]
        owned -= start
        if len(held) > limits.RECORD_BYTES:
            raise too_long(url, "a page")
    # A piece may begin inside the closing tag.
    if seen > len(_END) + 2 and not held.rstrip().endswith(_END):
        raise DegsemError(f"{url} ends before </mediawiki>, so it is truncated.")


def _plain_chunks(file: IO[bytes], piece: Piece) -> Chunks:
    if piece.start:
        file.seek(piece.start)
    remaining = (piece.end or 1 << 62) - piece.start
    while chunk := file.read(min(_STEP_BYTES, remaining) if remaining > 0 else _STEP_BYTES):
        yield chunk, remaining > 0
        remaining -= len(chunk)


def _bz2_chunks(file: IO[bytes], piece: Piece) -> Chunks:
    """From the first stream that starts in the piece. A dump of one stream is all the first piece's."""
    end = piece.end or piece.file.size
    offset = _first_stream(file, piece.start, end) if piece.start else 0
    while offset is not None and offset < piece.file.size:
        file.seek(offset)
        decompressor = bz2.BZ2Decompressor()
        while not decompressor.eof:
            data = file.read(_STEP_BYTES) if decompressor.needs_input else b""
            if decompressor.needs_input and not data:
                raise EOFError("the last bz2 stream is cut short")
            yield decompressor.decompress(data, _STEP_BYTES * 4), offset < end
        offset = file.tell() - len(decompressor.unused_data)


def _first_stream(file: IO[bytes], start: int, end: int) -> int | None:
    for offset in range(start, end, _STEP_BYTES):
        file.seek(offset)
        if found := _STREAM_HEADER.search(file.read(_STEP_BYTES + 9)):
            return offset + found.start() if offset + found.start() < end else None
    return None
