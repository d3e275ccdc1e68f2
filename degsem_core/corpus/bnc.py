"""The British National Corpus, XML edition: one text a file."""

from collections.abc import Iterator

from degsem_core.base import limits
from degsem_core.corpus.files import open_utf8, too_long
from degsem_core.corpus.passages import Passage
from degsem_core.corpus.pieces import Piece
from degsem_core.corpus.xml import parse_xml


def read_bnc(piece: Piece) -> Iterator[Passage]:
    with open_utf8(piece.file) as stream:
        data = stream.read(limits.RECORD_BYTES + 1)
        if len(data) > limits.RECORD_BYTES:
            raise too_long(piece.file.url, "a text")
        document = parse_xml(data, piece.file.url)
    for body in document:
        for sentence in body.iter("s") if body.tag in ("wtext", "stext") else ():
            words = [word.text or "" for word in sentence.iter() if word.tag in ("w", "c")]
            # The BNC keeps each space inside the word before it. A copy that was indented has lost them.
            text = ("" if any(word.endswith(" ") for word in words) else " ").join(words)
            if text.strip():
                yield Passage(text, "sentence")
