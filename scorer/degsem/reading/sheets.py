"""Users' small tables, as they really save them, and tables written back for a spreadsheet."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from degsem_core.base.errors import DegsemError

MAX_BYTES = 256 << 20
_DELIMITERS = "\t;,|"
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)


@dataclass(frozen=True)
class Row:
    path: Path
    line: int
    cells: list[str]

    def fault(self, problem: str) -> DegsemError:
        return DegsemError(f"{self.path}, line {self.line}: {problem}")

    def text(self, column: int) -> str:
        if column >= len(self.cells) or not self.cells[column]:
            raise self.fault(f"column {column + 1} is empty or missing, in {' | '.join(self.cells)[:120]!r}.")
        return self.cells[column]

    def number(self, column: int) -> float:
        text = self.text(column).replace("−", "-")
        if not is_number(text) or not math.isfinite(value := float(text.replace(",", "."))):
            raise self.fault(f"column {column + 1} should be a number, not {text!r}.")
        return value


@dataclass(frozen=True)
class Sheet:
    header: list[str] | None
    rows: list[Row]
    delimiter: str

    def column(self, *names: str) -> int | None:
        """The column under the first of the names that the header has."""
        keys = [header_key(cell) for cell in self.header or []]
        return next((keys.index(name) for name in names if name in keys), None)

    def by_name(self) -> dict[str, list[str]]:
        """Every column that has a name or a value."""
        header = self.header or []
        for row in self.rows:
            if any(row.cells[len(header) :]):
                raise row.fault(f"it has more cells than the header's {len(header)}.")
        padded = [row.cells + [""] * len(header) for row in self.rows]
        columns = [(name, [cells[index] for cells in padded]) for index, name in enumerate(header)]
        named = [(name or f"column {n}", cells) for n, (name, cells) in enumerate(columns, 1) if name or any(cells)]
        if len(dict(named)) < len(named):
            raise DegsemError(f"{self.rows[0].path} has two columns of the same name, in: {', '.join(header)}.")
        return dict(named)

    def columns(self, *wanted: Sequence[str]) -> list[int]:
        """Columns by name where the header has them all, and else by position."""
        found = [self.column(*names) for names in wanted]
        named = [index for index in found if index is not None]
        return named if len(named) == len(wanted) else list(range(len(wanted)))


def header_key(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.lower())


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def read_text(path: str | Path) -> str:
    if Path(path).stat().st_size > MAX_BYTES:
        raise DegsemError(f"{path} is larger than {MAX_BYTES >> 20} MB, which is past the limit. Split it.")
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except UnicodeError as error:
        raise DegsemError(f"{path} is not UTF-8 text ({error}). Save it as UTF-8 CSV or TSV.") from None


def read_sheet(path: str | Path, is_header: Callable[[list[str], list[Row]], bool], spaces: bool = True) -> Sheet:
    """`is_header` judges the first row, given those below it. Empty rows, and titles above a header, are dropped.

    With `spaces`, a file that has no other separator is split at white space.
    """
    path, text = Path(path), re.sub(r"\A\"?sep=.\"?\n", "\n", read_text(path))
    lines = [line for line in text.split("\n", 200)[:200] if line.strip()]
    delimiter = next((mark for mark in _DELIMITERS if 2 * sum(mark in line for line in lines) > len(lines)), None)
    delimiter = delimiter or ("\t" if any("\t" in line for line in lines) or not spaces else " ")
    rows = [row for row in _split(path, text, delimiter) if any(row.cells) and not row.cells[0].startswith("# ")]
    if not rows:
        raise DegsemError(f"{path} has no rows.")
    margin = min(next(index for index, cell in enumerate(row.cells) if cell) for row in rows)
    rows = [Row(path, row.line, row.cells[margin:]) for row in rows]

    first = next((index for index, row in enumerate(rows) if sum(map(bool, row.cells)) > 1), 0)
    has_header = is_header(rows[first].cells, rows[first + 1 :])
    if has_header and not rows[first + 1 :]:
        raise DegsemError(f"{path} has a header and no rows.")
    header = rows[first].cells if has_header else None
    return Sheet(header, [row for row in rows[(first + 1) * has_header :] if row.cells != header], delimiter)


def _split(path: Path, text: str, delimiter: str) -> Iterable[Row]:
    if delimiter == " ":
        return (Row(path, number, line.split()) for number, line in enumerate(text.split("\n"), 1))
    # Sentences in a TSV may open with a quotation mark that is no quoting.
    stray_quotes = delimiter == "\t" and re.search(r'(?:^|\t)"(?!(?:[^"]|"")*+"(?:\t|$))', text, re.MULTILINE)
    quoting: Any = csv.QUOTE_NONE if stray_quotes else csv.QUOTE_MINIMAL
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=True)
    try:
        return [Row(path, reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise DegsemError(f"{path}, line {reader.line_num}: {error}.") from None


def sheet_text(rows: Sequence[dict[str, Any]], delimiter: str) -> str:
    file = io.StringIO()
    writer = csv.writer(file, delimiter=delimiter, lineterminator="\n")
    writer.writerows(map(_as_text, row) for row in [*(list(row) for row in rows[:1]), *(row.values() for row in rows)])
    return file.getvalue()


def _as_text(cell: Any) -> Any:
    """A spreadsheet would run a cell that opens like a formula."""
    is_formula = isinstance(cell, str) and len(cell) > 1 and cell[0] in "=+-@\t\r" and not is_number(cell)
    return f"'{cell}" if is_formula else cell
