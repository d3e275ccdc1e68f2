"""spaCy's rule-based components, asked once for each kind of token.

The attribute ruler and the lemmatiser are Python code, and take a third of spaCy's time when run on every token.
"""

from collections.abc import Callable, Sequence

import numpy as np
from spacy.language import Language
from spacy.matcher import Matcher
from spacy.tokens import Doc

from degsem_core.base.arrays import Array, ranges

COMPONENTS = ["attribute_ruler", "lemmatizer"]
_COLUMNS = ["ORTH", "TAG", "DEP", "POS", "MORPH", "LEMMA"]
_ORTH, _TAG, _DEP, _POS, _MORPH, _LEMMA = range(len(_COLUMNS))
_KINDS_KEPT = 2_000_000
_MIXERS = np.random.default_rng(0).integers(1 << 63, size=len(_COLUMNS) + 1, dtype=np.uint64) | np.uint64(1)


class _Memory:
    """Answers for rows of numbers, each worked out once."""

    def __init__(self) -> None:
        self._known: dict[int, list[int]] = {}

    def answers(self, questions: Array, ask: Callable[[Array], Array]) -> Array:
        """`ask` gets the numbers of the rows that are new."""
        keys = questions @ _MIXERS[: questions.shape[1]]
        kinds, examples, kind = np.unique(keys, return_index=True, return_inverse=True)
        if len(self._known) > _KINDS_KEPT:
            self._known.clear()
        is_new = np.array([key not in self._known for key in kinds.tolist()], bool)
        if is_new.any():
            self._known.update(zip(kinds[is_new].tolist(), ask(examples[is_new]).tolist(), strict=True))
        return np.array([self._known[key] for key in kinds.tolist()], np.uint64)[kind]


class Rules:
    def __init__(self, nlp: Language) -> None:
        self._vocab = nlp.vocab
        self._ruler, self._lemmatiser = (dict(nlp.pipeline).get(name, lambda doc: doc) for name in COMPONENTS)
        self._named, self._ruled, self._lemmas = _Memory(), _Memory(), _Memory()
        self._full_stop = Doc(nlp.vocab, words=["."], tags=["."], lemmas=["."]).to_array(_COLUMNS)[0]
        patterns = [pattern for rule in getattr(self._ruler, "patterns", []) for pattern in rule["patterns"]]
        # A few rules look at neighbours ("there is", "gon na"). A token that they match is of a kind of its own.
        self._in_context = Matcher(nlp.vocab)
        for number, pattern in enumerate(pattern for pattern in patterns if len(pattern) > 1):
            self._in_context.add(f"rule {number}", [pattern])
        # To the ruler, all the words that no rule names are alike.
        spellings = [{key: token[key] for key in token.keys() - {"TAG", "DEP"}} for each in patterns for token in each]
        self._is_named = Matcher(nlp.vocab)
        self._is_named.add("named", [[each] for each in {str(each): each for each in spellings if each}.values()])

    def apply(self, docs: Sequence[Doc]) -> Array:
        """The lemma, class and tag of each token of the parsed documents."""
        table = np.concatenate([doc.to_array(_COLUMNS) for doc in docs])
        start, stop, context = self._contexts(docs)
        is_named = self._named.answers(table[:, [_ORTH]], lambda rows: self._names(table[rows]))

        def rule(rows: Array) -> Array:
            # One document holds an example of each new kind, each followed by a full stop to keep them apart.
            lengths = stop[rows] - start[rows] + 1
            ends, tokens = np.cumsum(lengths), table.take(ranges(start[rows], lengths), axis=0, mode="clip")
            tokens[ends - 1] = self._full_stop
            return self._ruler(self._doc(tokens)).to_array(_COLUMNS[1:])[ends - lengths + rows - start[rows]]

        table[:, 1:] = self._ruled.answers(np.column_stack([table[:, _ORTH] * is_named, table[:, 1:], context]), rule)
        lemma = self._lemmas.answers(
            table[:, [_ORTH, _POS, _MORPH, _LEMMA]],
            lambda rows: self._lemmatiser(self._doc(table[rows])).to_array("LEMMA"),
        )
        return np.column_stack([lemma, table[:, [_POS, _TAG]]])

    def _contexts(self, docs: Sequence[Doc]) -> tuple[Array, Array, Array]:
        """For each token: the stretch that the longer rules match around it, and a number for those rules."""
        offsets = np.cumsum([0, *map(len, docs)])
        start, stop, context = np.arange(offsets[-1]), np.arange(offsets[-1]) + 1, np.zeros(offsets[-1], np.uint64)
        for doc, offset in zip(docs if len(self._in_context) else (), offsets, strict=False):
            for rule, first, last in self._in_context(doc):
                rows = np.arange(first, last) + offset
                start[rows], stop[rows] = np.minimum(start[rows], rows[0]), np.maximum(stop[rows], rows[-1] + 1)
                context[rows] ^= np.uint64(rule) + np.arange(len(rows), dtype=np.uint64)
        return start, stop, context

    def _names(self, tokens: Array) -> Array:
        is_named = np.zeros(len(tokens), np.uint64)
        is_named[[first for _, first, _ in self._is_named(self._doc(tokens))]] = 1
        return is_named

    def _doc(self, tokens: Array) -> Doc:
        doc = Doc(self._vocab, words=[self._vocab.strings[orth] for orth in tokens[:, _ORTH].tolist()])
        return doc.from_array(_COLUMNS[1:], np.ascontiguousarray(tokens[:, 1:]))
