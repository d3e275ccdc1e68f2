"""A titled table of results, with the thesis's published figures where it has the same cells."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from degsem.frames import Columns, plain, records


@cache
def _published() -> dict[str, Any]:
    return tomllib.loads((files("degsem.evaluation") / "published.toml").read_text(encoding="utf-8"))


@dataclass(frozen=True)
class Table:
    title: str
    columns: Columns  # the first names the rows
    source: str | None = None  # the number of the thesis's table, if its figures are comparable
    composer: str | None = None  # whose scores these are, where they are all of one
    note: str = ""

    def cells(self) -> list[list[tuple[Any, float | None]]]:
        """Row by row, each of our values with the published one."""
        table = _published().get(self.source or "", {"columns": [], "rows": {}})
        found = []
        for row in records(self.columns):
            theirs = dict(zip(table["columns"], table["rows"].get(next(iter(row.values())), []), strict=False))
            found.append([(value, plain(theirs.get(name))) for name, value in row.items()])
        return found

    def to_dict(self) -> dict[str, Any]:
        return {"title": self.title, "rows": records(self.columns)}


def published_score(dataset: str) -> float | None:
    """The thesis's own, for its whole model."""
    table = _published()["8.1"]
    if dataset in table["rows"]:
        return table["rows"][dataset][-1]
    return _published()["6.10"]["rows"]["subj+root+obj"][-1] if dataset == "tss" else None


def grid_source(dataset: str | None, composer: str) -> str | None:
    return {"relpron-dev": "6.9", "tss": "6.10"}.get(dataset or "") if composer == "thesis" else None
