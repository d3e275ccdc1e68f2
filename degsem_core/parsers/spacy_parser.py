"""spaCy, run so that no work is spent on what events do not use."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import spacy
from spacy.symbols import PROPN
from spacy.tokens import Doc

from degsem_core.base.arrays import Array, run_lengths
from degsem_core.base.columns import glue
from degsem_core.corpus.passages import Passage
from degsem_core.parsers.spacy_names import Recogniser
from degsem_core.parsers.spacy_rules import COMPONENTS, Rules
from degsem_core.parsers.spacy_speed import speed_up

# Small batches keep the network's activations in the processor's cache.
_BATCH_CHARACTERS = 12_000
_COLUMNS = ["ORTH", "LEMMA", "POS", "TAG", "HEAD", "DEP", "SENT_START", "ENT_TYPE"]
_ORTH, _LEMMA, _POS, _TAG, _HEAD, _DEP, _SENT_START, _ENT_TYPE = range(len(_COLUMNS))


class SpacyParser:
    def __init__(self, model: str, entities: bool) -> None:
        self._nlp = spacy.load(model, exclude=[] if entities else ["ner"])
        speed_up(self._nlp)
        self._rules, self._recogniser = Rules(self._nlp), Recogniser.of(self._nlp)
        self._apart = [*COMPONENTS, "ner"] if self._recogniser else COMPONENTS

    def parse(self, passages: Sequence[Passage]) -> list[bytes]:
        batch = np.cumsum([len(passage.text) for passage in passages]) // _BATCH_CHARACTERS
        edges = [*np.flatnonzero(np.diff(batch, prepend=-1)), len(passages)]
        return [conllu for start, stop in pairwise(edges) for conllu in self._parse_batch(passages[start:stop])]

    def _parse_batch(self, passages: Sequence[Passage]) -> list[bytes]:
        docs = list(self._nlp.pipe(map(self._tokenise, passages), disable=self._apart))
        table = np.concatenate([doc.to_array(_COLUMNS) for doc in docs])
        doc_starts = np.cumsum([0, *map(len, docs)])
        table[:, [_LEMMA, _POS, _TAG]] = self._rules.apply(docs)
        lines = self._lines(table, self._entities(docs, table))
        texts = pc.binary_join(pa.ListArray.from_arrays(doc_starts.astype(np.int32), lines), "")
        return texts.cast(pa.binary()).to_pylist()

    def _tokenise(self, passage: Passage) -> Doc:
        doc = self._nlp.make_doc(passage.text)
        if passage.kind == "sentence":
            starts = np.full(len(doc), -1)
            starts[:1] = 1
            doc.from_array(["SENT_START"], starts.astype(np.uint64))
        return doc

    def _entities(self, docs: Sequence[Doc], table: Array) -> Array:
        labels, is_name = table[:, _ENT_TYPE], table[:, _POS] == PROPN
        if self._recogniser:
            labels = self._recogniser.labels(docs, is_name, table[:, _ORTH], table[:, _SENT_START] == 1)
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
