"""Ways to have a spaCy pipeline give the same answers sooner."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import Model, NumpyOps

from degsem_core.base.arrays import Array

_TYPES_KEPT = 400_000  # about 150 MB of embeddings
_BY_TYPE = "extract_features"  # how the name of spaCy's MultiHashEmbed begins


def speed_up(nlp: Language) -> None:
    _index_lemmas(nlp)
    for node in list(_nodes(nlp)):
        if isinstance(node.ops, NumpyOps):
            node.ops = NumpyOps(use_blis=False)  # NumPy multiplies matrices up to three times as fast as BLIS
        embed = node.get_ref("embed") if node.has_ref("embed") else None
        if embed is not None and embed.name.startswith(_BY_TYPE) and embed in node.layers:
            node.layers[node.layers.index(embed)] = Model("embed by type", _EmbedByType(embed))


def _index_lemmas(nlp: Language) -> None:
    """The lemmatiser looks each guess up in lists of some 50,000 lemmas."""
    if "lemmatizer" in nlp.pipe_names and "lemma_index" in (lookups := nlp.get_pipe("lemmatizer").lookups):
        index = lookups.get_table("lemma_index")
        for word_class in list(index):
            index[word_class] = frozenset(index[word_class])


def _nodes(nlp: Language) -> Iterator[Model]:
    models = (getattr(component, "model", None) for _, component in nlp.pipeline)
    return (node for model in models if isinstance(model, Model) for node in model.walk())


class _EmbedByType:
    """A token's first embedding depends only on its spelling and on whether a space follows, so it is kept."""

    def __init__(self, embed: Model) -> None:
        self._embed, self._rows = embed, dict[int, int]()
        self._vectors = np.empty((0, 0), np.float32)

    def __call__(self, _: Model, docs: Sequence[Doc], is_train: bool) -> tuple[list[Array], Any]:
        tokens = np.concatenate([doc.to_array(["ORTH", "SPACY", "NORM"]) for doc in docs])
        # The tokeniser gives a few tokens another norm than their spelling has, as with the `ca` of "can't".
        keys = tokens[:, 0] + tokens[:, 1] + tokens[:, 2] * np.uint64(31)
        kinds, first, kind = np.unique(keys, return_index=True, return_inverse=True)
        if len(self._rows) + len(kinds) > _TYPES_KEPT:
            self._rows.clear()
        rows = np.array([self._rows.get(key, -1) for key in kinds.tolist()], int)
        if len(new := np.flatnonzero(rows < 0)):
            rows[new] = self._learn(docs[0].vocab, tokens[first[new]])
            self._rows.update(zip(kinds[new].tolist(), rows[new].tolist(), strict=True))
        return np.split(self._vectors[rows[kind]], np.cumsum([len(doc) for doc in docs])[:-1]), None

    def _learn(self, vocab: Any, tokens: Array) -> Array:
        words, spaces = [vocab.strings[orth] for orth in tokens[:, 0].tolist()], tokens[:, 1].astype(bool).tolist()
        doc = Doc(vocab, words=words, spaces=spaces).from_array(["NORM"], tokens[:, 2:].copy())
        [vectors], rows = self._embed.predict([doc]), np.arange(len(tokens)) + len(self._rows)
        if rows[-1] >= len(self._vectors):
            self._vectors = np.resize(self._vectors, (max(2 * rows[-1] + 1, _TYPES_KEPT // 16), vectors.shape[1]))
        self._vectors[rows] = vectors
        return rows
