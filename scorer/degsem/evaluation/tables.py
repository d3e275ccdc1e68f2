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


def grid_source(dataset: str | None, composer: str) -> str | None:
    return {"relpron-dev": "6.9", "tss": "6.10"}.get(dataset or "") if composer == "thesis" else None
