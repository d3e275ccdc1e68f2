"""The model that `degsem.load` gives. Each verb takes one item or a batch."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, cast, overload

import numpy as np

from degsem.composers.catalogue import DEFAULT, make_scorer
from degsem.composers.knowledge import Knowledge
from degsem.composers.scoring import Scorer
from degsem.frames import Columns, Plausibility, Score, Table, columns_of, plain, records
from degsem.queries.context import Context, explain
from degsem.queries.expectations import expectations
from degsem.queries.neighbors import p_neighbors, s_neighbors
from degsem.reading.lexicon import Word
from degsem.reading.roles import default_class, read_role
from degsem.reading.sentences import is_structured
from degsem_core.base.arrays import Array
from degsem_core.base.errors import DegsemError
from degsem_core.model.opening import open_store
from degsem_core.model.summary import Description, describe

if TYPE_CHECKING:
    from networkx import MultiDiGraph
    from pandas import DataFrame

    from degsem.evaluation.results import Result

Texts = str | Iterable[str]
_SCORERS_KEPT = 8


class Model(Generic[Table]):
    """Tables come back as `tabulate` makes them from columns. With `degsem.load` they are pandas frames.

    Scoring verbs take `composer`, and that composer's settings as keywords.
    """

    def __init__(self, folder: str | Path, tabulate: Callable[[Columns], Table]) -> None:
        self.store, self.tabulate = open_store(folder), tabulate
        self.knowledge = Knowledge(self.store)
        self.lexicon, self.graph = self.knowledge.lexicon, self.knowledge.graph
        self.reader = self.knowledge.reader
        self._scorers: dict[str, Scorer] = {}

    def __repr__(self) -> str:
        pairs = self.store.facts["graph"]["tables"]["pairs"]["rows"]
        return f"<degsem model: {len(self.lexicon):,} lexemes, {pairs:,} pairs>"

    def __contains__(self, word: str) -> bool:
        return self.lexicon.any_class(word).node >= 0

    def scorer(self, composer: str = DEFAULT, **settings: Any) -> Scorer:
        key = json.dumps([composer, settings], sort_keys=True, default=str)
        if key not in self._scorers:
            self._scorers = dict(list(self._scorers.items())[1 - _SCORERS_KEPT :])
            self._scorers[key] = make_scorer(self.knowledge, composer, **settings)
        return self._scorers[key]

    def neighbors(
        self,
        word: Texts,
        role: str | None = None,
        target: str | None = None,
        top: int = 10,
        similar: bool = False,
        placeholders: bool = False,
    ) -> Table:
        """The fillers of `target` beside a word that bears `role`, by LMI; or, if `similar`, its p-neighbours.

        A role that is not given stands for all roles, with their counts summed.
        """

        def columns(text: str) -> Columns:
            cue = self.reader.token(text) if is_structured(text) else self._cue(text, role and read_role(role))
            if similar:
                return p_neighbors(self.knowledge, cue, _at_least_one(top))
            return s_neighbors(self.knowledge, cue, target and read_role(target), _at_least_one(top), placeholders)

        return self._each("word", word, columns)

    def _cue(self, text: str, role: str | None) -> Word:
        return self.lexicon.word(text, default_class(role), role) if role else self.lexicon.any_class(text)

    @overload
    def similarity(self, first: str, second: str, composer: str = ..., **settings: Any) -> Score: ...
    @overload
    def similarity(self, first: Texts, second: Texts, composer: str = ..., **settings: Any) -> Table: ...
    def similarity(self, first: Texts, second: Texts, composer: str = DEFAULT, **settings: Any) -> Score | Table:
        """`score`, and its parts `lm` and `ac`: a dict for one pair, a table for many."""
        a, b = map(self.reader.read, _paired(first, second))
        return self._scores(self.scorer(composer, **settings).similarity(a, b).columns(), first, second)

    @overload
    def fit(self, context: str, candidate: str, composer: str = ..., **settings: Any) -> Score: ...
    @overload
    def fit(self, context: Texts, candidate: Texts, composer: str = ..., **settings: Any) -> Table: ...
    def fit(self, context: Texts, candidate: Texts, composer: str = DEFAULT, **settings: Any) -> Score | Table:
        """How well a candidate such as `patient:obj` fits a context: a dict for one, a table for many.

        After raw text the role may be left out. It is then that of the blank or of the next word, and is given back.
        """
        texts, fillers = _paired(context, candidate)
        contexts, words = self.reader.read_fit_items(texts, fillers)
        columns: dict[str, Any] = self.scorer(composer, **settings).fit(contexts, words).columns()
        if any(word and ":" not in text for word, text in zip(words, fillers, strict=True)):
            columns["role"] = [(word and word.role) or None for word in words]
        return self._scores(columns, context, candidate)

    def expect(
        self,
        context: Texts,
        role: str | None = None,
        top: int = 10,
        clusters: int | None = None,
        placeholders: bool = False,
        composer: str = DEFAULT,
        **settings: Any,
    ) -> Table:
        """The likeliest fillers of a role or of a blank (`___`), grouped into senses if `clusters` is given.

        With neither a role nor a blank, the likeliest roles.
        """
        scorer, groups = self.scorer(composer, **settings), clusters and _at_least_one(clusters)
        tables = expectations(scorer, texts := _listed(context), role, _at_least_one(top), placeholders, groups)
        return self._each("context", context if isinstance(context, str) else texts, lambda _: next(tables))

    @overload
    def plausibility(self, sentence: str, composer: str = ..., **settings: Any) -> Plausibility: ...
    @overload
    def plausibility(self, sentence: Texts, composer: str = ..., **settings: Any) -> Table: ...
    def plausibility(self, sentence: Texts, composer: str = DEFAULT, **settings: Any) -> Plausibility | Table:
        """How well the participants of a whole sentence fit their events, and which fits worst."""
        found = self.scorer(composer, **settings).plausibility(self.reader.read(texts := _listed(sentence)))
        if isinstance(sentence, str):
            return Plausibility(sentence=sentence, score=plain(found.score[0]), weakest=found.weakest[0])
        return self.tabulate({"sentence": texts, **found._asdict()})

    def embed(self, sentences: Texts, composer: str = DEFAULT, **settings: Any) -> Array:
        """A vector for one sentence, or a row for each of a batch; NaN where a sentence has no known word."""
        vectors = self.scorer(composer, **settings).embed(self.reader.read(_listed(sentences)))
        return vectors[0] if isinstance(sentences, str) else vectors

    def similarity_matrix(
        self, first: Texts, second: Texts | None = None, composer: str = DEFAULT, **settings: Any
    ) -> Array:
        """The similarity of each of the first sentences, by row, with each of the second or with each other."""
        rows = self.reader.read(_listed(first))
        columns = rows if second is None else self.reader.read(_listed(second))
        return self.scorer(composer, **settings).similarity_matrix(rows, columns)

    def start(self, composer: str = DEFAULT, **settings: Any) -> Context[Table]:
        """An empty context, to which words are added one by one."""
        return Context(self.scorer(composer, **settings), self.tabulate)

    def explain(self, sentence: Texts, top: int = 10, composer: str = DEFAULT, **settings: Any) -> Table:
        """Each role's expectations after each word, a row for each filler."""

        def columns(text: str) -> Columns:
            steps = explain(self.scorer(composer, **settings), self.reader.read([text])[0], _at_least_one(top))
            rows = [
                (number, step["lexeme"], each["role"], each["source"], filler["lexeme"], filler["weight"])
                for number, step in enumerate(steps, 1)
                for each in step["expectations"]
                for filler in each["fillers"]
            ]
            return columns_of(("step", "word", "role", "source", "lexeme", "weight"), rows)

        return self._each("sentence", sentence, columns)

    def trace(self, sentence: Texts, composer: str = DEFAULT, **settings: Any) -> Table:
        """Each word's fit with the words before it, a row a token, to be set against reading times."""
        from degsem.queries.trace import trace

        texts = _listed(sentence)
        return self.tabulate(trace(self.scorer(composer, **settings), texts))

    def score(
        self,
        stimuli: "str | Path | DataFrame | Columns",
        target: str | None = None,
        composer: str = DEFAULT,
        **settings: Any,
    ) -> Table:
        """Your table of stimuli, as a file or a frame, with score columns added."""
        from degsem.queries.stimuli import score_stimuli

        return self.tabulate(score_stimuli(stimuli, target, self.scorer(composer, **settings)))

    def evaluate(
        self, task: str, data: str | Path, composer: str = DEFAULT, seed: int = 0, **settings: Any
    ) -> "Result[Table]":
        """Run a benchmark, given as a file or by its name."""
        from degsem.evaluation.results import evaluate

        return evaluate(task, data, self.scorer(composer, **settings), self.tabulate, seed)

    def sweep(
        self, task: str, data: str | Path, vary: Mapping[str, Sequence[Any]], composer: str = DEFAULT, **settings: Any
    ) -> Table:
        """A benchmark's score for every combination of some settings' values."""
        from degsem.evaluation.results import sweep

        return self.tabulate(sweep(self.knowledge, task, data, vary, {"composer": composer, **settings}))

    def subgraph(self, word: str, top: int = 20) -> "MultiDiGraph":
        """A word, its top s-neighbours and the pairs among them, as a NetworkX graph."""
        from degsem.exports.subgraph import subgraph

        return subgraph(self.knowledge, self.lexicon.any_class(word), _at_least_one(top))

    def table(self, name: str, columns: list[str] | None = None) -> "DataFrame":
        """One of the model's Parquet tables, whole: lexemes, roles, neighbors, pairs, hyperedges-3..."""
        import pyarrow as pa

        from degsem_core.model.tables import table_parts

        return pa.concat_tables(table_parts(self.store, name, columns)).to_pandas()

    def info(self) -> Description:
        """Settings, sizes, versions, and what was dropped and why."""
        return describe([self.store.output], self.store.original)

    def _scores(self, columns: Columns, *given: Texts) -> Score | Table:
        if all(isinstance(texts, str) for texts in given):
            return cast(Score, records(columns)[0])
        return self.tabulate(columns)

    def _each(self, label: str, texts: Texts, columns: Callable[[str], Columns]) -> Table:
        """One item's table, or a batch's tables one under the other, with a column that says whose each row is."""
        if isinstance(texts, str):
            return self.tabulate(columns(texts))
        stacked: dict[str, list[Any]] = {label: []}
        for text in texts:
            for name, values in (found := columns(text)).items():
                stacked.setdefault(name, []).extend(np.asarray(values).tolist())
            stacked[label] += [text] * len(next(iter(found.values())))
        return self.tabulate(stacked)


def _listed(texts: Texts) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)


def _paired(first: Texts, second: Texts) -> tuple[list[str], list[str]]:
    """One item goes with each of a batch."""
    a, b = _listed(first), _listed(second)
    a, b = a * len(b) if isinstance(first, str) else a, b * len(a) if isinstance(second, str) else b
    if len(a) != len(b):
        raise DegsemError(f"The two batches differ in length: {len(a)} and {len(b)}.")
    return a, b


def _at_least_one(number: int) -> int:
    if number < 1:
        raise DegsemError(f"A number of results is 1 or more, not {number}.")
    return number
