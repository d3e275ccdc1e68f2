"""The model that `degsem.load` gives. Each verb takes one item or a batch."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, cast, overload

import numpy as np

from degsem.composers.catalogue import DEFAULT, make_scorer
from degsem.composers.knowledge import Knowledge
from degsem.composers.scoring import Scorer
from degsem.frames import Columns, Plausibility, Score, Table, as_text, columns_of, plain, records
from degsem.queries.context import Context, explain
from degsem.queries.expectations import expectations
from degsem.queries.neighbors import p_neighbors, s_neighbors
from degsem.reading.lexicon import Word
from degsem.reading.roles import default_class
from degsem.reading.sentences import is_structured
from degsem_core.base.arrays import Array
from degsem_core.base.errors import DegsemError
from degsem_core.base.storage import locate, writing
from degsem_core.model.opening import open_store
from degsem_core.model.summary import Description, describe

if TYPE_CHECKING:
    from networkx import MultiDiGraph
    from pandas import DataFrame

    from degsem.evaluation.results import Result
    from degsem.queries.trace import Carry

Texts = str | Iterable[str]
_SCORERS_KEPT, _MODELS_KEPT = 8, 4


class Model(Generic[Table]):
    """Tables come back as `tabulate` makes them from columns. With `degsem.load` they are pandas frames.

    Scoring verbs take `composer`, and that composer's settings as keywords. A frame or a Series keeps its index.
    """

    def __init__(self, folder: str | Path, tabulate: Callable[[Columns], Table]) -> None:
        self.store, self.tabulate = open_store(folder), tabulate
        self.knowledge = Knowledge(self.store)
        self.lexicon, self.graph = self.knowledge.lexicon, self.knowledge.graph
        self.reader = self.knowledge.reader
        self._scorers: dict[str, Scorer] = {}
        self._folder = (self.store.output.folder if self.store.is_packed else locate(folder)).url

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process opens the same files, once, and shares their pages."""
        return _reopen, (self._folder, self.store.output.fingerprint, self.tabulate)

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
            cue = self.reader.token(text) if is_structured(text) else self._cue(text, role and self.lexicon.role(role))
            if similar:
                return p_neighbors(self.knowledge, cue, _at_least_one(top))
            return s_neighbors(
                self.knowledge, cue, target and self.lexicon.role(target), _at_least_one(top), placeholders
            )

        return self._each("word", word, columns)

    def examples(self, event: Texts, top: int = 10) -> Table:
        """Corpus sentences that have these words in one event, with their files. It needs the build's folder."""
        from degsem.queries.examples import examples

        return self._each("query", event, lambda text: examples(self.knowledge, text, _at_least_one(top)))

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
        if _is_one(sentence):
            return Plausibility(sentence=texts[0], score=plain(found.score[0]), weakest=found.weakest[0])
        return self._rows({"sentence": texts, **found._asdict()}, sentence)

    def embed(self, sentences: Texts, composer: str = DEFAULT, **settings: Any) -> Array:
        """A vector for one sentence, or a row for each of a batch; NaN where a sentence has no known word."""
        vectors = self.scorer(composer, **settings).embed(self.reader.read(_listed(sentences)))
        return vectors[0] if _is_one(sentences) else vectors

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

    def trace(
        self,
        sentence: Texts,
        composer: str = DEFAULT,
        *,
        regions: bool = False,
        carry: "Carry" = "text",
        **settings: Any,
    ) -> Table:
        """Each word's fit with the words before it, to be set against reading times.

        A row is a token or, with `regions`, what lies between spaces. Context is carried through each `sentence`,
        through each `text` that is given, or through them `all`.
        """
        from degsem.queries.trace import trace

        return self.tabulate(trace(self.scorer(composer, **settings), _listed(sentence), regions, carry))

    def score(
        self,
        stimuli: "str | Path | DataFrame | Columns",
        target: str | None = None,
        composer: str = DEFAULT,
        *,
        columns: Mapping[str, str] | None = None,
        **settings: Any,
    ) -> Table:
        """Your table of stimuli, as a file or a frame, with score columns added.

        `columns` settles what is read as what, as in {"patient": "good_patient", "subject": ""}.
        """
        from degsem.queries.stimuli import score_stimuli

        return self._rows(score_stimuli(stimuli, self.scorer(composer, **settings), columns or {}, target), stimuli)

    def suggest(
        self, context: Texts, role: str | None = None, top: int = 5, offensive: bool = False, **settings: Any
    ) -> Table:
        """Sets of a typical, an atypical and an anomalous filler of a blank, alike in frequency and length."""
        from degsem.queries.suggestions import suggestions

        def columns(text: str) -> Columns:
            gap = self.reader.gap(text, role and self.lexicon.role(role))
            return suggestions(self.scorer(DEFAULT, **settings), *gap, _at_least_one(top), offensive)

        return self._each("context", context, columns)

    def evaluate(
        self,
        task: str | Path,
        data: str | Path | None = None,
        composer: str = DEFAULT,
        seed: int = 0,
        *,
        against: str | Path | None = None,
        columns: Mapping[str, str] | None = None,
        **settings: Any,
    ) -> "Result[Table]":
        """Run a task on a file or a named benchmark. For a benchmark or a rated table of your own, the task may go.

        `against` is another composer, another model's folder, or a column of your table.
        """
        from degsem.evaluation.results import Result, task_and_file

        scorer, rival = self.scorer(composer, **settings), None if against is None else str(against)
        return Result(*task_and_file(task, data), scorer, self.tabulate, seed, columns, rival)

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

    def pack(self, out: str | Path, about: str = "") -> int:
        """Write a small single-file model, and give its size in bytes. `info` shows what is said `about` it."""
        from degsem_core.model.packed.writing import pack

        data = pack(self.store, about)
        with writing(out) as file:
            file.write(data)
        return len(data)

    def info(self) -> Description:
        """Settings, sizes, versions, and what was dropped and why."""
        return describe([self.store.output], self.store.original)

    def _scores(self, columns: Columns, *given: Texts) -> Score | Table:
        return cast(Score, records(columns)[0]) if all(map(_is_one, given)) else self._rows(columns, *given)

    def _rows(self, columns: Columns, *given: Any) -> Table:
        """A row for each item, under the index of the frame or the Series that the items came in."""
        table: Any = self.tabulate(columns)
        indexes = [each.index for each in given if hasattr(each, "iloc")]
        if not all(index.equals(indexes[0]) for index in indexes):
            raise DegsemError("The two Series have different indexes. Align them, or give lists to pair by position.")
        return table.set_axis(indexes[0]) if indexes and hasattr(table, "iloc") else table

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


@lru_cache(_MODELS_KEPT)
def _reopen(folder: str, fingerprint: str, tabulate: Callable[[Columns], Table]) -> Model[Table]:
    model = Model(folder, tabulate)
    if model.store.output.fingerprint != fingerprint:
        raise DegsemError(f"The model in {folder} has been built again since it was loaded. Load it anew.")
    return model


def _is_one(texts: Texts) -> bool:
    return isinstance(texts, str) or not isinstance(texts, Iterable)


def _listed(texts: Any) -> list[str]:
    """A missing value becomes an empty text, which has no score."""
    return [text if isinstance(text, str) else as_text(text) for text in ([texts] if _is_one(texts) else texts)]


def _paired(first: Texts, second: Texts) -> tuple[list[str], list[str]]:
    """One item goes with each of a batch."""
    a, b = _listed(first), _listed(second)
    a, b = a * len(b) if _is_one(first) else a, b * len(a) if _is_one(second) else b
    if len(a) != len(b):
        raise DegsemError(f"The two batches differ in length: {len(a)} and {len(b)}.")
    return a, b


def _at_least_one(number: int) -> int:
    if number < 1:
        raise DegsemError(f"A number of results is 1 or more, not {number}.")
    return number
