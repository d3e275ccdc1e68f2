"""Chapter 7's error analysis of RELPRON."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from degsem.composers.base import cosine
from degsem.composers.catalogue import make_scorer
from degsem.composers.scoring import Scorer
from degsem.composers.thesis.composer import Thesis
from degsem.evaluation.catalogue import identify
from degsem.evaluation.metrics import last_if_missing, precision_at
from degsem.evaluation.tables import Table
from degsem.evaluation.task import PARTS
from degsem.evaluation.tasks.relpron import SUBSETS, Ranking, hearing, rank, read
from degsem.frames import columns_of
from degsem_core.base.arrays import Array

OVERLAP_COSINE = 0.8
_FUNCTIONS = {"subject": "SBJ", "object": "OBJ"}


def mean(values: Array) -> float:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else np.nan


class Analysis:
    def __init__(self, scorer: Scorer, path: Path) -> None:
        items, dataset = read(path), identify(path)
        self.scorer, self.items = scorer, items
        self._comparable = scorer.name == "thesis" and dataset is not None and dataset.name == "relpron-dev"
        self.rankings = {slots: rank(scorer, hearing(slots)(items)) for slots in SUBSETS}
        self._full = self.rankings[SUBSETS[-1]]
        self._item_heads = np.array([item.head for item in items])
        head_of = {item.term: item.head for item in sorted(items)}
        self._term_heads = np.array([head_of[term] for term in self._full.terms])
        self._same_head = self._item_heads[:, None] == self._term_heads
        self.heads = sorted(set(head_of.values()))
        self.parts = PARTS if scorer.composer.has_event_knowledge else {"LM": "lm"}

    def tables(self) -> Iterator[Table]:
        yield self.by_function()
        if isinstance(self.scorer.composer, Thesis):
            yield self.by_order()
        yield from (self.by_head_noun(), self.head_noun_similarity(), self.right_head_nouns())
        yield from (self.within_head_noun(), self.lexical_overlap())

    def table(self, title: str, source: str | None, names: Sequence[str], rows: Sequence[Sequence[object]]) -> Table:
        return Table(title, columns_of(names, rows), source if self._comparable else None, self.scorer.name)

    def _function_map(self, ranking: Ranking, part: str, function: str) -> float:
        """As Rimell et al. score it: only that function's properties are ranked, for the terms that have any."""
        return mean(ranking.precisions(part, np.array([[item.function == function] for item in self.items])))

    def by_function(self) -> Table:
        rows = []
        for label, part in self.parts.items():
            maps = {
                name: np.array([self._function_map(ranking, part, function) for ranking in self.rankings.values()])
                for name, function in _FUNCTIONS.items()
            }
            maps["Δ"] = maps["subject"] - maps["object"]
            rows += [(f"{label} {name}", *values) for name, values in maps.items()]
        return self.table("Tables 7.1 to 7.3: MAP by grammatical function", "7.1", ["model", *SUBSETS], rows)

    def by_order(self) -> Table:
        rows = []
        for slots in SUBSETS[-2:]:
            for order in ("heard", "reversed"):
                scorer = make_scorer(
                    self.scorer.knowledge, "thesis", **self.scorer.composer.settings.model_dump() | {"order": order}
                )
                ranking = rank(scorer, hearing(slots)(self.items))
                rows.append(
                    (f"{slots} AC {order}", *(self._function_map(ranking, "ac", f) for f in _FUNCTIONS.values()))
                )
        return self.table("Table 7.4: MAP in the order heard and in reverse", "7.4", ["model", *_FUNCTIONS], rows)

    def _per_head(self, title: str, source: str | None, by_term: dict[str, Array]) -> Table:
        rows = [
            (name, *(mean(values[self._term_heads == head]) for head in self.heads), mean(values))
            for name, values in by_term.items()
        ]
        return self.table(title, source, ["model", *self.heads, "overall"], rows)

    def _models(self) -> Iterator[tuple[str, Ranking, str]]:
        for label, part in self.parts.items():
            yield from ((f"{label} {slots}", ranking, part) for slots, ranking in self.rankings.items())

    def by_head_noun(self) -> Table:
        by_term = {name: ranking.precisions(part) for name, ranking, part in self._models()}
        return self._per_head("Figures 7.1 to 7.3: MAP by head noun", None, by_term)

    def right_head_nouns(self) -> Table:
        by_term = {
            name: np.array(
                [
                    precision_at(*pair, 10)
                    for pair in zip(self._same_head.T, getattr(ranking.scores, part).T, strict=True)
                ]
            )
            for name, ranking, part in self._models()
        }
        return self._per_head(
            "Table 7.6: share of the top ten properties that have the right head noun", "7.6", by_term
        )

    def within_head_noun(self) -> Table:
        by_term = {name: ranking.precisions(part, self._same_head) for name, ranking, part in self._models()}
        return self._per_head("Table 7.7: MAP among the properties of the right head noun", "7.7", by_term)

    def _vectors(self, words: Sequence[str], word_class: str = "N") -> Array:
        rows = [self.scorer.knowledge.lexicon.word(word, word_class).row for word in words]
        return self.scorer.knowledge.space.take(np.array(rows))

    def head_noun_similarity(self) -> Table:
        rows = []
        for head in self.heads:
            terms = self._vectors(self._full.terms)[self._term_heads == head]
            among = cosine(terms[:, None], terms)[np.triu_indices(len(terms), 1)]
            rows.append((head, mean(cosine(terms, self._vectors([head]))), mean(among)))
        return self.table(
            "Table 7.5: mean cosine of the terms", "7.5", ["head noun", "with head noun", "among terms"], rows
        )

    def lexical_overlap(self) -> Table:
        """Another term's properties that hold a near-synonym of a term, and how high each ranks for it."""
        terms = self._vectors(self._full.terms)
        verbs, arguments = (
            self._vectors([i.verb for i in self.items], "V"),
            self._vectors([i.argument for i in self.items]),
        )
        close = np.fmax(cosine(verbs[:, None], terms), cosine(arguments[:, None], terms)) > OVERLAP_COSINE
        rows = []
        for item, term in zip(*np.nonzero(close & ~self._full.relevant), strict=True):
            columns = [last_if_missing(getattr(self._full.scores, part)[:, term]) for part in self.parts.values()]
            ranks = [int((scores > scores[item]).sum()) + 1 for scores in columns]
            found = self.items[item]
            rows.append((self._full.terms[term], found.property, found.term, bool(self._same_head[item, term]), *ranks))
        names = ["term", "property", "true term", "same head noun", *self.parts]
        return self.table("Table 7.8: the ranks of properties with lexical overlap", None, names, sorted(rows))
