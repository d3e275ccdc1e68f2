"""spaCy's entity recogniser, at work only around proper nouns, since no other word takes an entity label."""

from collections.abc import Sequence

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import Model

from degsem_core.base.arrays import Array

_DECIDED = 1  # tokens on each side of a proper noun, which may belong to its name: "the Bank of England"
_SEEN = 5  # and those whose words bear on that decision


class Recogniser:
    def __init__(self, nlp: Language, encoder: Model) -> None:
        self._vocab, self._ner = nlp.vocab, nlp.get_pipe("ner")
        self._embed, self._encode = encoder.layers
        # The recogniser gets excerpts that carry their vectors, which were made with more of the text in view.
        self._ner.model.replace_node(
            encoder, Model("given vectors", lambda _, docs, is_train: ([doc.tensor for doc in docs], None))
        )

    @classmethod
    def of(cls, nlp: Language) -> "Recogniser | None":
        """None where it has no network of its own. That of en_core_web_trf listens to the transformer."""
        nodes = nlp.get_pipe("ner").model.walk() if "ner" in nlp.pipe_names else ()
        encoder = next((node for node in nodes if node.has_ref("encode") and len(node.layers) == 2), None)
        return cls(nlp, encoder) if encoder is not None else None

    def labels(self, docs: Sequence[Doc], is_name: Array, spellings: Array, opens_sentence: Array) -> Array:
        """For each token of the documents."""
        labels = np.zeros(len(is_name), np.uint64)
        if not is_name.any():
            return labels
        vectors = np.concatenate(self._embed.predict(docs))
        seen = _stretches(is_name, _SEEN, np.repeat(np.arange(len(docs)), list(map(len, docs))))
        vectors[np.concatenate(seen)] = np.concatenate(self._encode.predict([vectors[rows] for rows in seen]))

        decided = _stretches(is_name, _DECIDED, np.cumsum(opens_sentence))
        excerpts = [self._excerpt(spellings[rows], vectors[rows]) for rows in decided]
        found = [doc.to_array("ENT_TYPE") for doc in self._ner.pipe(excerpts, batch_size=len(excerpts))]
        labels[np.concatenate(decided)] = np.concatenate(found)
        return labels

    def _excerpt(self, spellings: Array, vectors: Array) -> Doc:
        doc = Doc(self._vocab, words=spellings.tolist())
        doc.tensor = vectors
        return doc


def _stretches(is_name: Array, reach: int, unit: Array) -> list[Array]:
    """The runs of tokens that lie near a name, each within one sentence or document."""
    near = is_name.copy()
    for step in range(1, reach + 1):
        same = unit[step:] == unit[:-step]
        near[step:] |= is_name[:-step] & same
        near[:-step] |= is_name[step:] & same
    rows = np.flatnonzero(near)
    return np.split(rows, np.flatnonzero((np.diff(rows) > 1) | (np.diff(unit[rows]) > 0)) + 1)
