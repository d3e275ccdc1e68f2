"""Vectors as users have them, under our keys."""

import re
from importlib.metadata import PackageNotFoundError, version
from itertools import compress

import numpy as np

from degsem_core.base.errors import DegsemError, require
from degsem_core.base.storage import locate, stamp
from degsem_core.model.space import Space
from degsem_core.parsers.spacy_models import find_model
from degsem_core.stages.vectors.files import PICKLE, Vectors, read_pickle, read_vectors

_SPACY = "spacy:"
_CONCEPT = re.compile(r"^/c/en/")  # ConceptNet Numberbatch
_WORD = re.compile(r"[^\W\d_]+(/[NVJ])?")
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


def absolute_source(source: str) -> str:
    """So that it means the same from any folder."""
    prefix = PICKLE * source.startswith(PICKLE)
    return source if source.startswith(_SPACY) else prefix + locate(source.removeprefix(prefix)).url


def identity(source: str) -> list[object]:
    """What changes when the vectors do. A source that is missing is refused here, before any long stage."""
    if source.startswith(_SPACY):
        require("spacy", "spacy")
        model = find_model(source.removeprefix(_SPACY))
        try:
            return [model, version(model)]
        except PackageNotFoundError:
            source = f"{model}/vocab/vectors"
    place = locate(source.removeprefix(PICKLE))
    if not place.exists():
        raise DegsemError(f"The vectors {source} were not found. Give a file, or spacy:MODEL.")
    system, path = place.resolve()
    info = system.info(path)
    return [place.url, info["size"], stamp(info)]


def import_vectors(source: str) -> tuple[Space, int]:
    """Also gives the number of keys that were left out for being blank or not text."""
    read = _from_spacy if source.startswith(_SPACY) else read_pickle if source.startswith(PICKLE) else read_vectors
    words, rows, vectors = read(absolute_source(source))
    is_text = np.array([bool(word.strip()) and "\ufffd" not in word for word in words], bool)
    words, rows = [_CONCEPT.sub("", word) for word in compress(words, is_text)], rows[is_text]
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
    keys = [spelt[index][0] for index in order]
    if not any(map(_WORD.fullmatch, keys)):
        raise DegsemError(f"The keys of {source} are no plain words, but such as {words[order[0]]!r}.")
    return Space.of(keys, vectors, rows[order]), int((~is_text).sum())


def _respell(word: str, tagged: bool) -> tuple[str, bool]:
    """Our key for a file's word, and whether its letter case had to change."""
    suffix = ""
    if tagged and (found := _TAGGED.fullmatch(word)):
        word, tag = found[1], (found[2] or found[3] or found[4]).lower()
        suffix = f"/{_CLASSES[tag]}" if tag in _CLASSES else ""
    return word.lower().replace(" ", "_") + suffix, word != word.lower()


def _from_spacy(source: str) -> Vectors:
    import spacy

    model = source.removeprefix(_SPACY)
    vocab = spacy.load(model, exclude=["tok2vec", "tagger", "parser", "senter", "ner", "lemmatizer"]).vocab
    table = vocab.vectors.key2row
    if not table:
        raise DegsemError(f"The spaCy model {model} has no word vectors. Try spacy:en_core_web_lg.")
    return Vectors(
        [vocab.strings[key] for key in table], np.array(list(table.values())), np.asarray(vocab.vectors.data)
    )
