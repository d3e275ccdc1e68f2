"""spaCy, run so that no work is spent on what events do not use."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import spacy
from spacy.symbols import PROPN
from spacy.tokens import Doc

from degsem_core.arrays import Array, run_lengths
from degsem_core.columns import glue
from degsem_core.corpus.passages import Passage

# Small batches keep the network's activations in the processor's cache.
_BATCH_CHARACTERS = 12_000
_COLUMNS = ["ORTH", "LEMMA", "POS", "TAG", "HEAD", "DEP", "SENT_START", "MORPH", "SPACY"]
_ORTH, _LEMMA, _POS, _TAG, _HEAD, _DEP, _SENT_START, _MORPH, _SPACY = range(len(_COLUMNS))
_NAME_CONTEXT = 3  # tokens on each side of a proper noun that the entity recogniser is shown


class SpacyParser:
    def __init__(self, model: str, entities: bool) -> None:
        self._nlp = spacy.load(model, exclude=[] if entities else ["ner"])
        names = self._nlp.pipe_names
        self._ner = self._nlp.get_pipe("ner") if "ner" in names else None
        self._lemmatizer = self._nlp.get_pipe("lemmatizer") if "lemmatizer" in names else None
        self._lemmas: dict[tuple[int, int, int], int] = {}

    def parse(self, passages: Sequence[Passage]) -> list[bytes]:
        batch = np.cumsum([len(passage.text) for passage in passages]) // _BATCH_CHARACTERS
        edges = [*np.flatnonzero(np.diff(batch, prepend=-1)), len(passages)]
        return [conllu for start, stop in pairwise(edges) for conllu in self._parse_batch(passages[start:stop])]

    def _parse_batch(self, passages: Sequence[Passage]) -> list[bytes]:
        docs = list(self._nlp.pipe(map(self._tokenise, passages), disable=["ner", "lemmatizer"]))
        table = np.concatenate([doc.to_array(_COLUMNS) for doc in docs])
        doc_starts = np.cumsum([0, *map(len, docs)])
        if self._lemmatizer:
            table[:, _LEMMA] = self._lemmatise(table, docs, doc_starts)
        lines = self._lines(table, self._entities(table))
        texts = pc.binary_join(pa.ListArray.from_arrays(doc_starts.astype(np.int32), lines), "")
        return texts.cast(pa.binary()).to_pylist()

    def _tokenise(self, passage: Passage) -> Doc:
        doc = self._nlp.make_doc(passage.text)
        if passage.kind == "sentence":
            starts = np.full(len(doc), -1)
            starts[:1] = 1
            doc.from_array(["SENT_START"], starts.astype(np.uint64))
        return doc

    def _lemmatise(self, table: Array, docs: list[Doc], doc_starts: Array) -> Array:
        """The rule-based lemmatiser is Python code, so it is asked once for each form, class and inflection."""
        assert self._lemmatizer is not None
        pending = np.flatnonzero(table[:, _LEMMA] == 0)
        kinds = table[pending][:, [_ORTH, _POS, _MORPH]]
        _, first, kind = np.unique(kinds.sum(axis=1), return_index=True, return_inverse=True)
        found = []
        for row, key in zip(pending[first].tolist(), map(tuple, kinds[first].tolist()), strict=True):
            if key not in self._lemmas:
                index = int(np.searchsorted(doc_starts, row, side="right")) - 1
                lemma = self._lemmatizer.lemmatize(docs[index][row - int(doc_starts[index])])[0]
                self._lemmas[key] = self._nlp.vocab.strings.add(lemma)
            found.append(self._lemmas[key])
        lemmas = table[:, _LEMMA].copy()
        lemmas[pending] = np.array(found, np.uint64)[kind]
        return lemmas

    def _entities(self, table: Array) -> Array:
        """Only proper nouns take an entity label, so the recogniser sees just the words around them."""
        labels = np.zeros(len(table), np.uint64)
        is_name = table[:, _POS] == PROPN
        if self._ner is None or not is_name.any():
            return labels
        opens = table[:, _SENT_START] == 1
        sentence = np.cumsum(opens)
        near = is_name.copy()
        for step in range(1, _NAME_CONTEXT + 1):
            same = sentence[step:] == sentence[:-step]
            near[step:] |= is_name[:-step] & same
            near[:-step] |= is_name[step:] & same
        rows = np.flatnonzero(near)
        excerpts = []
        for part in np.split(rows, np.flatnonzero(np.diff(sentence[rows])) + 1):
            words = [self._nlp.vocab.strings[orth] for orth in table[part, _ORTH].tolist()]
            excerpts.append(Doc(self._nlp.vocab, words=words, spaces=table[part, _SPACY].astype(bool).tolist()))
        labels[rows] = np.concatenate([doc.to_array("ENT_TYPE") for doc in self._ner.pipe(excerpts, batch_size=1000)])
        return np.where(is_name, labels, 0)

    def _strings(self, hashes: Array, prefix: str = "") -> pa.Array:
        kinds, kind = np.unique(hashes, return_inverse=True)
        strings = self._nlp.vocab.strings
        return pa.array([prefix + strings[key] if key else "_" for key in kinds.tolist()], pa.string()).take(kind)

    def _lines(self, table: Array, entities: Array) -> pa.Array:
        opens = table[:, _SENT_START] == 1
        starts = np.flatnonzero(opens)
        number = np.arange(len(table)) - np.repeat(starts, run_lengths(starts, len(table))) + 1
        offset = table[:, _HEAD].astype(np.int64)
        head = np.where(offset == 0, 0, number + offset)
        words = [self._strings(table[:, column]) for column in (_ORTH, _LEMMA, _POS, _TAG)]
        ids, heads = pa.array(number).cast(pa.string()), pa.array(head).cast(pa.string())
        label, misc = self._strings(table[:, _DEP]), self._strings(entities, "NER=")
        line = glue(ids, *words, "_", heads, label, "_", misc, "\t")
        return glue(line, pc.if_else(np.roll(opens, -1), "\n\n", "\n"), "")
