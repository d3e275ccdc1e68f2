"""spaCy's rule-based components, asked once for each kind of token.

The attribute ruler and the lemmatiser are Python code, and take a third of spaCy's time when run on every token.
"""

from collections.abc import Sequence

import numpy as np
from spacy.language import Language
from spacy.matcher import Matcher
from spacy.tokens import Doc

from degsem_core.base.arrays import Array, ranges

COMPONENTS = ["attribute_ruler", "lemmatizer"]
_INPUTS, _OUTPUTS = ["ORTH", "TAG", "DEP", "POS", "MORPH", "LEMMA"], ["LEMMA", "POS", "TAG"]
_KINDS_KEPT = 2_000_000


class Rules:
    def __init__(self, nlp: Language) -> None:
        self._vocab, self._known = nlp.vocab, dict[int, Array]()
        self._components = [component for name, component in nlp.pipeline if name in COMPONENTS]
        self._mixers = np.random.default_rng(0).integers(1 << 63, size=len(_INPUTS) + 1, dtype=np.uint64) | np.uint64(1)
        self._full_stop = Doc(nlp.vocab, words=["."], tags=["."], lemmas=["."]).to_array(_INPUTS)[0]
        # A few rules look at neighbours ("there is", "gon na"). A token that they match is of a kind of its own.
        self._in_context = Matcher(nlp.vocab)
        rules = nlp.get_pipe("attribute_ruler").patterns if "attribute_ruler" in nlp.pipe_names else []
        for number, rule in enumerate(rules):
            if longer := [pattern for pattern in rule["patterns"] if len(pattern) > 1]:
                self._in_context.add(f"rule {number}", longer)

    def apply(self, docs: Sequence[Doc]) -> Array:
        """The lemma, class and tag of each token of the parsed documents."""
        table = np.concatenate([doc.to_array(_INPUTS) for doc in docs])
        start, stop, context = np.arange(len(table)), np.arange(len(table)) + 1, np.zeros(len(table), np.uint64)
        offset = 0
        for doc in docs if len(self._in_context) else ():
            for rule, first, last in self._in_context(doc):
                rows = np.arange(first, last) + offset
                start[rows], stop[rows] = np.minimum(start[rows], rows[0]), np.maximum(stop[rows], rows[-1] + 1)
                context[rows] ^= np.uint64(rule) + np.arange(len(rows), dtype=np.uint64)
            offset += len(doc)

        keys = np.column_stack([table, context]) @ self._mixers
        kinds, examples, kind = np.unique(keys, return_index=True, return_inverse=True)
        if len(self._known) > _KINDS_KEPT:
            self._known.clear()
        is_new = np.array([key not in self._known for key in kinds.tolist()], bool)
        if len(new := examples[is_new]):
            # One document holds an example of each new kind, each followed by a full stop to keep them apart.
            lengths = stop[new] - start[new] + 1
            ends = np.cumsum(lengths)
            tokens = table.take(ranges(start[new], lengths), axis=0, mode="clip")
            tokens[ends - 1] = self._full_stop
            self._known.update(
                zip(kinds[is_new].tolist(), self._ask(tokens)[ends - lengths + new - start[new]], strict=True)
            )
        return np.array([self._known[key] for key in kinds.tolist()])[kind]

    def _ask(self, tokens: Array) -> Array:
        doc = Doc(self._vocab, words=[self._vocab.strings[orth] for orth in tokens[:, 0].tolist()])
        doc.from_array(_INPUTS[1:], np.ascontiguousarray(tokens[:, 1:]))
        for component in self._components:
            doc = component(doc)
        return doc.to_array(_OUTPUTS)
