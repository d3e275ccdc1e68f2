"""Vectors as users have them: word2vec, GloVe, fastText, gensim or a spaCy model."""

import io
import re
from collections.abc import Iterator
from importlib.metadata import PackageNotFoundError, version
from itertools import chain
from typing import IO, Any

import numpy as np

from degsem_core.base.arrays import Array
from degsem_core.base.errors import DegsemError, require
from degsem_core.base.storage import locate
from degsem_core.corpus.files import decompressed, reading
from degsem_core.model.space import Space
from degsem_core.parsers.spacy_models import find_model

_SPACY = "spacy:"
_TAGGED = re.compile(r"(.+)(?:[/-]([a-z])|[/_|-](noun|verb|adj|adv|propn|nn|vb|jj)|_([nvj]))", re.IGNORECASE)
_CLASSES = {
    "n": "N",
    "noun": "N",
    "nn": "N",
    "v": "V",
    "verb": "V",
    "vb": "V",
    "j": "J",
    "a": "J",
    "adj": "J",
    "jj": "J",
}


def identity(source: str) -> list[object]:
    """What changes when the vectors do. A source that is missing is refused here, before any long stage."""
    if source.startswith(_SPACY):
        require("spacy", "spacy")
        model = find_model(source.removeprefix(_SPACY))
        try:
            return [model, version(model)]
        except PackageNotFoundError:
            source = f"{model}/vocab/vectors"
    place = locate(source)
    if not place.exists():
        raise DegsemError(f"The vectors {source} were not found. Give a file, or spacy:MODEL.")
    system, path = place.resolve()
    return [place.url, system.ukey(path)]


def import_vectors(source: str) -> Space:
    words, rows, vectors = _from_spacy(source) if source.startswith(_SPACY) else _from_file(locate(source).url)
    if not np.isfinite(vectors).all():
        raise DegsemError(f"{source} holds values that are not finite numbers.")
    # One hyphenated word in a bare file is not a tag: the file's keys are tagged if most of them are.
    tagged = 2 * sum(bool(_TAGGED.fullmatch(word)) for word in words) > len(words)
    # `apple` keeps its own vector, and takes that of `Apple` only if it has none.
    spelt = [_respell(word, tagged) for word in words]
    usable = np.flatnonzero(np.count_nonzero(vectors, axis=1)[rows]).tolist()
    order = sorted(usable, key=lambda index: spelt[index][1])
    if not order:
        raise DegsemError(f"{source} holds no word vectors.")
    return Space.of([spelt[index][0] for index in order], vectors, rows[order])


def _respell(word: str, tagged: bool) -> tuple[str, bool]:
    """Our key for a file's word, and whether its letter case had to change."""
    suffix = ""
    if tagged and (found := _TAGGED.fullmatch(word)):
        word, tag = found[1], (found[2] or found[3] or found[4]).lower()
        suffix = f"/{_CLASSES[tag]}" if tag in _CLASSES else ""
    return word.lower().replace(" ", "_") + suffix, word != word.lower()


def _from_spacy(source: str) -> tuple[list[str], Array, Array]:
    import spacy

    model = source.removeprefix(_SPACY)
    vocab = spacy.load(model, exclude=["tok2vec", "tagger", "parser", "senter", "ner", "lemmatizer"]).vocab
    table = vocab.vectors.key2row
    if not table:
        raise DegsemError(f"The spaCy model {model} has no word vectors. Try spacy:en_core_web_lg.")
    return [vocab.strings[key] for key in table], np.array(list(table.values())), np.asarray(vocab.vectors.data)


def _from_file(url: str) -> tuple[list[str], Array, Array]:
    with reading(url) as raw:
        stream = io.BufferedReader(decompressed(raw), 1 << 20)  # type: ignore[type-var]
        start = stream.peek(1 << 12)[: 1 << 12]
        if start.startswith(b"\x80"):
            words, vectors = _from_gensim(url)
        else:
            header = re.match(rb"(?:\xef\xbb\xbf)?(\d+) +(\d+) *\r?\n", start)
            binary = header and re.search(rb"[\x00-\x08\x0e-\x1f]", start)
            entries = list(_binary_entries(stream, int(header[2])) if header and binary else _text_entries(stream, url))
            if header and len(entries) != int(header[1]):
                raise DegsemError(f"{url} promises {int(header[1]):,} vectors and holds {len(entries):,}.")
            if not entries:
                raise DegsemError(f"{url} holds no word vectors.")
            words, vectors = [word for word, _ in entries], np.stack([vector for _, vector in entries])
    return words, np.arange(len(words)), vectors


def _from_gensim(url: str) -> tuple[list[str], Array]:
    from gensim.utils import SaveLoad

    try:
        saved = SaveLoad.load(url)
        keyed = getattr(saved, "wv", saved)
        return list(map(str, keyed.index_to_key)), keyed.vectors
    except Exception as error:  # unpickling can raise anything
        raise DegsemError(f"{url} is not a gensim model or vector file: {error}") from None


def _binary_entries(stream: "io.BufferedReader[Any]", dimensions: int) -> Iterator[tuple[str, Array]]:
    stream.readline()
    while stream.peek(1).strip():
        word = b"".join(iter(lambda: stream.read(1).strip(b" "), b""))
        values = stream.read(4 * dimensions)
        if len(values) < 4 * dimensions:
            raise EOFError("it ends inside a vector")
        # word2vec cuts long words in the middle of a character; such a word matches no lemma.
        yield word.strip().decode(errors="ignore"), np.frombuffer(values, "<f4")


def _text_entries(stream: IO[bytes], url: str) -> Iterator[tuple[str, Array]]:
    lines = ((number, line.strip(" \t\r\n")) for number, line in enumerate(io.TextIOWrapper(stream, "utf-8-sig"), 1))
    rows = ((number, line.replace("\t", " ")) for number, line in lines if line)
    first = next(rows, (0, ""))
    if header := re.fullmatch(r"\d+ +(\d+)", first[1]):
        dimensions = int(header[1])
    else:
        dimensions = sum(bool(re.fullmatch(r"[-+]?[\d.]+(e[-+]?\d+)?", field, re.I)) for field in first[1].split()[1:])
    for number, line in rows if header or not first[0] else chain([first], rows):
        # A key may hold spaces, so the numbers are counted from the right.
        word, *values = line.rsplit(None, dimensions) if dimensions else [line]
        try:
            vector = np.array(values, np.float32)
        except ValueError:
            vector = np.empty(0, np.float32)
        if not dimensions or len(vector) != dimensions or re.search(r" -?\d\.\d+$", word):
            expected = f"{dimensions} numbers" if dimensions else "its numbers"
            raise DegsemError(f"{url}, line {number}, is not a word followed by {expected}, with spaces between.")
        yield word, vector
