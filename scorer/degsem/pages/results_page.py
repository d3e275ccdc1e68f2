"""The page of `degsem report`."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib as mpl

from degsem.composers.catalogue import COMPOSERS, make_scorer
from degsem.composers.knowledge import Knowledge
from degsem.composers.rivals.learned import Learned
from degsem.evaluation.analysis import Analysis
from degsem.evaluation.catalogue import catalogue, checksum, gather
from degsem.evaluation.ratings import RatingAnalysis, read_ratings
from degsem.evaluation.results import Result, task_and_file
from degsem.evaluation.tables import Table, grid_source, published_score
from degsem.evaluation.task import PARTS
from degsem.frames import columns_of, format_value, records
from degsem.pages import plots, wording
from degsem.pages.page import render
from degsem_core.base.errors import DegsemError
from degsem_core.base.notices import say
from degsem_core.model.summary import describe

_THESIS_TASKS = ("relpron", "tss")
_NO_PHRASES = (
    "The composers that learn from phrase vectors are left out, as this model has none. A packed one never has."
)
_TUNED = "† The defaults of events were chosen on this set, or on part of it, so its figure there is flattering."
_NO_RATINGS = (
    "The thesis's ratings are not public. To add Tables 6.5, 6.11, 6.12, 7.9 and 7.10, have the items of "
    "`degsem draw-items` rated, and give the file with --ratings."
)


def results_page(knowledge: Knowledge, data: Sequence[str], ratings: Path | None, settings: Mapping[str, Any]) -> str:
    report = _Report(knowledge, gather(data), settings)
    rated = read_ratings(ratings) if ratings else None
    relpron = report.named("relpron")
    if rated and not relpron:
        raise DegsemError("Ratings are analysed against RELPRON. Add its file, or relpron-dev, to the benchmarks.")
    with mpl.rc_context(plots.STYLE):  # type: ignore[arg-type]
        sections: dict[str, list[Any]] = {
            "Overview": list(report.overview()),
            "The thesis's composer": list(report.grids()),
            "All composers": list(report.composers()),
            "Word vectors": list(report.word_vectors()),
        }
        if relpron:
            say("report: error analysis")
            analysis = Analysis(make_scorer(knowledge, "thesis", **settings), report.files[relpron[0]][1])
            tables = list(analysis.tables())
            sections[f"Error analysis of the thesis composer, on {relpron[0]}"] = [
                *tables[:2],
                *plots.by_head_noun(tables[2]),
                *tables[2:],
            ]
            judged = RatingAnalysis(analysis, rated) if rated else None
            sections["Human ratings"] = [*plots.ratings(judged), *judged.tables()] if judged else [_NO_RATINGS]
    sections["Data"] = [report.sources()]
    return render(
        "results.html",
        info=describe([knowledge.store.output]),
        key=wording.REPORT_KEY,
        changed=settings,
        sections={title: items for title, items in sections.items() if items},
    )


class _Report:
    def __init__(self, knowledge: Knowledge, files: dict[str, tuple[str, Path]], settings: Mapping[str, Any]) -> None:
        self._knowledge, self.files = knowledge, files
        self._scorer = cache(lambda name: make_scorer(knowledge, name, **settings if name == "thesis" else {}))
        self._results: dict[tuple[str, str], Result] = {}

    def named(self, *tasks: str) -> list[str]:
        return [name for name, (task, _) in self.files.items() if task in tasks]

    def result(self, name: str, composer: str) -> Result:
        if (name, composer) not in self._results:
            self._results[name, composer] = Result(*task_and_file(*self.files[name]), self._scorer(composer), records)
        return self._results[name, composer]

    def _label(self, name: str) -> str:
        return f"{name} †" if name in catalogue() and catalogue()[name].tuned else name

    def overview(self) -> Iterator[Table]:
        rows, groups = [], []
        for name in (name for name in self.files if name not in self.named("wordsim")):
            say(f"report: {name}")
            result, others = (
                self.result(name, "events"),
                [self.result(name, each).score for each in ("addition", "thesis")],
            )
            interval, p = " to ".join(map(format_value, result.interval)), (result.against_addition or {})["p"]
            rows.append(
                (
                    self._label(name),
                    result.metric,
                    result.score,
                    interval,
                    result.coverage,
                    p,
                    *others,
                    published_score(name),
                )
            )
            groups += [(self._label(name), *each) for each in result.outcome.extra.get("groups", {}).items()]
        if rows:
            names = [
                "benchmark",
                "metric",
                "events",
                "its 95% interval",
                "its coverage",
                "p against addition",
                "addition",
            ]
            names += ["thesis, our rerun", "thesis, as published"]
            yield Table(
                "The default composer (events), addition, and the thesis's", columns_of(names, rows), note=_TUNED
            )
        if groups:
            yield Table("Parts of a benchmark", columns_of(["benchmark", "part", "score"], groups), composer="events")

    def grids(self) -> Iterator[Table]:
        for name in self.named(*_THESIS_TASKS):
            number = "6.9" if name in self.named("relpron") else "6.10"
            result = self.result(name, "thesis")
            yield Table(
                f"Table {number} on {name}: {result.metric} by the words heard",
                result.grid,
                grid_source(name, "thesis"),
                "thesis",
            )
        if rows := [
            (name, *map(self.result(name, "thesis").outcome.value, PARTS.values())) for name in self.named("relpron")
        ]:
            yield Table("Table 8.1: MAP on each part of RELPRON", columns_of(["set", *PARTS], rows), "8.1", "thesis")

    def composers(self) -> Iterator[Table | plots.Plot]:
        if names := self.named(*_THESIS_TASKS):
            say("report: every composer")
            has_phrases = "phrases" in self._knowledge.store.facts
            usable = [name for name, composer in COMPOSERS.items() if has_phrases or not issubclass(composer, Learned)]
            rows = [
                (each, *(self.result(name, each).score for name in names), wording.COMPOSERS[each]) for each in usable
            ]
            table = Table(
                "Tables 6.3, 6.4 and 6.6: MAP on RELPRON, ρ on sentences",
                columns_of(["composer", *names, "what it is"], rows),
                "6.4",
                note="" if has_phrases else _NO_PHRASES,
            )
            yield from (plots.composers(table, names), table)

    def word_vectors(self) -> Iterator[Table]:
        results = {name: self.result(name, "addition") for name in self.named("wordsim")}
        if rows := [(name, result.items, result.score, result.coverage) for name, result in results.items()]:
            yield Table(
                "Tables 6.7 and 6.8: word similarity",
                columns_of(["set", "items", "ρ", "coverage"], rows),
                "6.7",
                note="The cosine of two word vectors, with no composer. MEN was tuned on.",
            )

    def sources(self) -> Table:
        rows = [
            (name, catalogue()[name].citation if name in catalogue() else "your file", checksum(path.read_bytes())[:16])
            for name, (_, path) in self.files.items()
        ]
        return Table("Benchmarks", columns_of(["name", "by", "SHA-256"], rows))
