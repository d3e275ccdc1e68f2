"""Files of word vectors: word2vec's two formats, GloVe's and fastText's text, and gensim's pickles."""

import io
import re
import shutil
import tempfile
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from degsem_core.base.arrays import Array
from degsem_core.base.errors import DegsemError, require
from degsem_core.base.storage import Place
from degsem_core.corpus.files import compression_of, decompressed, reading

PICKLE = "gensim:"
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")
_LARGEST = 1e6  # letters that are read as a number give far more
_OTHER_FILES = {
    b"\x80": "is a pickle, which can run any code. If it is a gensim file that you trust, give --vectors gensim:{url}",
    b"\xba\x16\x4f\x2f": "is a whole fastText model. Give the .vec file that comes with it.",
    b"PK\x03\x04": "is a zip archive. Unpack it, and give the file of vectors in it.",
    b"\x93NUMPY": "is a NumPy array, which has no words. Give a word2vec, GloVe or fastText .vec file.",
    b"\xff\xfe": "is UTF-16 text. Save it as UTF-8.",
}


class Vectors(NamedTuple):
    words: list[str]
    rows: Array  # each word's
    values: Array

    @classmethod
    def of(cls, keyed: Any) -> "Vectors":
        """From gensim's KeyedVectors, which leaves a gap for each repeated key."""
        return cls(list(map(str, keyed.key_to_index)), np.array(list(keyed.key_to_index.values()), int), keyed.vectors)


def read_vectors(url: str) -> Vectors:
    with reading(url) as raw:
        start = decompressed(raw).read(1 << 12)
    if problem := next((problem for magic, problem in _OTHER_FILES.items() if start.startswith(magic)), None):
        raise DegsemError(f"{url} {problem.replace('{url}', url)}")
    header, is_binary = (
        re.match(rb"(?:\xef\xbb\xbf)?(\d+) +(\d+) *\r?\n", start),
        _CONTROL.search(start.decode("latin-1")),
    )
    if is_binary and not header:
        raise DegsemError(
            f"{url} is binary, but not in word2vec's format. Give a word2vec, GloVe or fastText .vec file."
        )
    with reading(url) as raw:
        if not is_binary:
            return _read_text(decompressed(raw), url, int(header[1]) if header else None)
        if Place(url).is_local and not compression_of(raw):
            return _read_binary(url, url)
        with tempfile.TemporaryDirectory() as folder:  # gensim takes a path, and not a stream
            with (copy := Path(folder, "vectors")).open("wb") as file:
                shutil.copyfileobj(decompressed(raw), file)
            return _read_binary(str(copy), url)


def read_pickle(source: str) -> Vectors:
    require("gensim", "build")
    from gensim.utils import SaveLoad

    url = source.removeprefix(PICKLE)
    try:
        saved = SaveLoad.load(url)
        return Vectors.of(getattr(saved, "wv", saved))
    except Exception as error:  # unpickling can raise anything
        raise DegsemError(f"{url} is not a gensim model or vector file: {error}") from None


def _read_binary(path: str, url: str) -> Vectors:
    require("gensim", "build")
    from gensim.models import KeyedVectors

    # word2vec cuts long words in the middle of a character; such a word matches no lemma.
    found = Vectors.of(KeyedVectors.load_word2vec_format(path, binary=True, unicode_errors="replace"))
    # The format ends a key at its first space. After one that holds a space, the rest is read out of step.
    is_sound = np.maximum(found.values.max(axis=1), -found.values.min(axis=1))[found.rows] < _LARGEST
    for word, is_in_step in zip(found.words, is_sound.tolist(), strict=True):
        if not is_in_step or "\n" in word.strip():
            raise DegsemError(
                f"{url} is misread from the key {word[:40]!r} on: it is damaged, or a key holds a space. "
                "Save the vectors as text, or with _ for each space."
            )
    return found


def _read_text(stream: IO[bytes], url: str, promised: int | None) -> Vectors:
    """Not with gensim, which fails on the keys that hold spaces in GloVe's own files."""
    entries = list(_text_entries(stream, url))
    if promised is not None and len(entries) != promised:
        raise DegsemError(f"{url} promises {promised:,} vectors and holds {len(entries):,}.")
    if not entries:
        raise DegsemError(f"{url} holds no word vectors.")
    return Vectors([word for word, _ in entries], np.arange(len(entries)), np.stack([vector for _, vector in entries]))


def _text_entries(stream: IO[bytes], url: str) -> Iterator[tuple[str, Array]]:
    lines = enumerate(io.TextIOWrapper(stream, "utf-8-sig", errors="replace"), 1)
    rows = ((number, line.rstrip().replace("\t", " ")) for number, line in lines if line.strip())
    first = next(rows, (0, ""))
    if header := re.fullmatch(r"\d+ +(\d+)", first[1]):
        dimensions = int(header[1])
    else:
        dimensions = sum(bool(re.fullmatch(r"[-+]?[\d.]+(e[-+]?\d+)?", field, re.I)) for field in first[1].split()[1:])
    for number, line in rows if header or not first[0] else chain([first], rows):
        # A key may hold spaces, or be nothing else, so the numbers are counted from the right.
        fields = line.rsplit(None, dimensions) if dimensions else [line]
        word, *values = ["", *fields] if len(fields) == dimensions and line[0].isspace() else fields
        try:
            vector = np.array(values, np.float32)
        except ValueError:
            vector = np.empty(0, np.float32)
        if not dimensions or len(vector) != dimensions or re.search(r" -?\d\.\d+$", word):
            expected = f"{dimensions} numbers" if dimensions else "its numbers"
            raise DegsemError(f"{url}, line {number}, is not a word followed by {expected}, with spaces between.")
        yield word.strip(), vector
