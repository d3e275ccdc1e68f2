"""Human ratings of RELPRON items (§6.1.3, §7.3). The thesis's are not public, so they come from a user's file."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from degsem.evaluation.analysis import Analysis
from degsem.evaluation.metrics import spearman
from degsem.evaluation.tables import Table
from degsem.evaluation.tasks.relpron import SUBSETS, Item, hearing, rank, read_item
from degsem.frames import Columns, columns_of
from degsem.reading.sheets import read_sheet
from degsem_core.base.arrays import Array
from degsem_core.base.errors import DegsemError

LOWEST, THRESHOLD, HIGHEST = 1, 3.5, 7
_COLUMNS = ("function", "term", "property", "rating")


def draw_items(items: Sequence[Item], seed: int) -> Columns:
    """Each term's n properties, and n of other terms with its head noun, shuffled, with a column to rate them in."""
    random, true = np.random.default_rng(seed), sorted(set(items))
    drawn = []
    for term, head in sorted({(item.term, item.head) for item in true}):
        own = {item for item in true if (item.term, item.head) == (term, head)}
        others = sorted({item._replace(term=term) for item in true if item.head == head} - own)
        drawn += [others[index] for index in random.permutation(len(others))[: len(own)]]
    rows = [(item.function, item.term, item.property, "") for item in (*true, *drawn)]
    return columns_of(_COLUMNS, [rows[index] for index in random.permutation(len(rows))])


def read_ratings(path: str | Path) -> dict[Item, list[float]]:
    """A row is one judgement, or an item's mean. An item may have many rows."""
    sheet = read_sheet(path, _COLUMNS, needs_header=True, spaces=False)
    found = [
        sheet.column("function"),
        sheet.column("term", "target"),
        sheet.column("property"),
        sheet.column("rating", "score"),
    ]
    if len(columns := [column for column in found if column is not None]) < len(_COLUMNS):
        raise DegsemError(f"{path} needs the columns {', '.join(_COLUMNS)}, as `degsem draw-items` writes them.")
    ratings = defaultdict(list)
    for row in sheet.rows:
        function, term, description = map(row.text, columns[:3])
        if not LOWEST <= (rating := row.number(columns[3])) <= HIGHEST:
            raise row.fault(f"a rating is from {LOWEST} to {HIGHEST}, not {rating:g}.")
        ratings[read_item(row, f"{function} {term}: {description}")].append(rating)
    return dict(sorted(ratings.items()))


class RatingAnalysis:
    def __init__(self, analysis: Analysis, ratings: dict[Item, list[float]]) -> None:
        self._analysis, self.items = analysis, list(ratings)
        self.means = np.array([np.mean(values) for values in ratings.values()])
        self.variances = np.array(
            [np.var(values, ddof=1) if len(values) > 1 else np.nan for values in ratings.values()]
        )
        known = set(analysis.items)
        is_true = np.array([item in known for item in self.items])
        self.groups = {"true": is_true, "random": ~is_true}

    def by_head_noun(self, group: str) -> dict[str, Array]:
        heads = np.array([item.head for item in self.items])
        return {
            head: self.means[self.groups[group] & (heads == head)]
            for head in sorted(set(heads[self.groups[group]].tolist()))
        }

    def tables(self) -> Iterator[Table]:
        yield self._kruskal_wallis()
        yield from map(self.dunn, self.groups)
        yield from self._correlations()
        table, low = self._analysis.table, self.means <= THRESHOLD
        rows = [
            (name, *(int((side & group).sum()) for group in self.groups.values()))
            for name, side in ((f"{THRESHOLD} or below", low), (f"above {THRESHOLD}", ~low))
        ]
        yield table("Table 7.9: items by rating", "7.9", ["rating", *self.groups], rows)
        rejected = [(self.items[row], self.means[row]) for row in np.flatnonzero(low & self.groups["true"])]
        listed = sorted((item.head, rating, item.function, item.term, item.property) for item, rating in rejected)
        yield table("Table 7.10: true items that were rated low", None, ["head noun", "rating", *_COLUMNS[:3]], listed)

    def _testable(self, group: str) -> dict[str, Array]:
        samples = self.by_head_noun(group)
        return samples if len(samples) > 1 and np.ptp(self.means[self.groups[group]]) else {}

    def _kruskal_wallis(self) -> Table:
        from scipy.stats import kruskal

        rows = [
            (group, *(kruskal(*samples.values()) if (samples := self._testable(group)) else (np.nan, np.nan)))
            for group in self.groups
        ]
        return self._analysis.table(
            "Table 6.5: Kruskal-Wallis test of ratings by head noun", "6.5", ["items", "H", "p"], rows
        )

    def dunn(self, group: str) -> Table:
        from scikit_posthocs import posthoc_dunn

        samples = self._testable(group)
        p = posthoc_dunn(list(map(list, samples.values())), p_adjust="holm").to_numpy() if samples else []
        rows = [(head, *values) for head, values in zip(samples, p, strict=True)]
        return Table(
            f"Figure 6.5: Dunn's test on {group} items (p, Holm-adjusted)", columns_of(["head noun", *samples], rows)
        )

    def _correlations(self) -> Iterator[Table]:
        analysis, overall, split = self._analysis, [], []
        for slots in SUBSETS:
            ranking = rank(analysis.scorer, hearing(slots)(self.items))
            scores = [getattr(ranking.scores, part)[ranking.relevant] for part in analysis.parts.values()]
            overall.append((slots, *(spearman(self.means, values) for values in scores)))
            split.append(
                (
                    slots,
                    *(spearman(self.means[rows], values[rows]) for rows in self.groups.values() for values in scores),
                )
            )
        yield analysis.table("Table 6.11: ρ with the ratings", "6.11", ["words", *analysis.parts], overall)
        names = [f"{group} {part}" for group in self.groups for part in analysis.parts]
        yield analysis.table(
            "Table 6.12: ρ with the ratings of true and of random items", "6.12", ["words", *names], split
        )
