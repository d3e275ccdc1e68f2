"""Users' small tables, as they really save them."""

import csv
import io
import math
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from degsem.reading.headers import TOP_ROWS, count_names, find_header, header_key, is_number
from degsem.reading.lexicon import log
from degsem_core.base.errors import DegsemError

MAX_BYTES = 256 << 20
_DELIMITERS = "\t;,|"
_LINES_SNIFFED = 200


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


def read_text(path: str | Path) -> str:
    _refuse_if_large(path, Path(path).stat().st_size)
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except UnicodeError as error:
        raise DegsemError(f"{path} is not UTF-8 text ({error}). Save it as UTF-8 CSV or TSV, or as .xlsx.") from None


def _refuse_if_large(path: str | Path, size: int) -> None:
    if size > MAX_BYTES:
        raise DegsemError(f"{path} is larger than {MAX_BYTES >> 20} MB, which is past the limit. Split it.")


def read_sheet(path: str | Path, names: Collection[str], needs_header: bool = False, spaces: bool = True) -> Sheet:
    """`names` are the header keys that the caller knows. Empty rows, and titles above a header, are dropped.

    With `spaces`, a file that has no other separator is split at white space.
    """
    path = Path(path)
    if path.suffix.lower() == ".xlsx":
        delimiter, found = "\t", _read_workbook(path)
    else:
        text = re.sub(r"\A\"?sep=.\"?\n", "\n", read_text(path))
        found = _split(path, text, delimiter := _delimiter(text, names, spaces))
    if not (rows := [row for row in found if any(row.cells)]):
        raise DegsemError(f"{path} has no rows.")
    margin = min(next(index for index, cell in enumerate(row.cells) if cell) for row in rows)
    rows = [Row(path, row.line, row.cells[margin:]) for row in rows]

    at = find_header([row.cells for row in rows[: 2 * TOP_ROWS]], names, needs_header)
    if at is None:
        return Sheet(None, rows, delimiter)
    header = rows[at].cells
    if not (below := [row for row in rows[at + 1 :] if row.cells != header]):
        raise DegsemError(f"{path} has a header and no rows.")
    if at or len(below) < len(rows) - 1:
        log.warning("%s: line %d is the header. Titles above it and copies of it are not rows.", path, rows[at].line)
    return Sheet(header, below, delimiter)


def _delimiter(text: str, names: Collection[str], spaces: bool) -> str:
    lines = [line for line in text.split("\n", _LINES_SNIFFED)[:_LINES_SNIFFED] if line.strip()]
    parts = [re.split(f"[{_DELIMITERS} ]", line.strip()) for line in lines[:3]]
    named = [count_names(each, names) for each in parts]
    has_one_column = any(count == len(each) == 1 for count, each in zip(named, parts, strict=True))
    lines_with = {mark: sum(mark in line for line in lines) for mark in _DELIMITERS}
    commonest = max(lines_with, key=lines_with.__getitem__)
    # Sentences hold commas and semicolons, and no tabs.
    if 2 * lines_with["\t"] > len(lines) or (has_one_column and not _has_wide_header(lines, commonest, names)):
        return "\t"
    if 2 * lines_with[commonest] > len(lines):
        return commonest
    return "\t" if lines_with["\t"] or not spaces else " "


def _has_wide_header(lines: Sequence[str], delimiter: str, names: Collection[str]) -> bool:
    return any(count_names(line.split(delimiter), names) > 1 for line in lines[:TOP_ROWS])


def _read_workbook(path: Path) -> Iterable[Row]:
    """The first sheet, with each formula's last value."""
    from xml.etree.ElementTree import ParseError
    from zipfile import BadZipFile, ZipFile

    from openpyxl import load_workbook

    try:
        with ZipFile(path) as archive:
            _refuse_if_large(path, sum(entry.file_size for entry in archive.infolist()))
        with path.open("rb") as file:
            first, *others = load_workbook(file, read_only=True, data_only=True).worksheets
            first.reset_dimensions()  # some programs state them wrongly
            rows = list(first.iter_rows(values_only=True))
    except (BadZipFile, KeyError, ValueError, ParseError) as error:
        raise DegsemError(f"{path} is not an Excel workbook ({error}).") from None
    if others:
        log.warning("%s: only the first sheet, %r, is read.", path, first.title)
    return (
        Row(path, line, ["" if value is None else str(value).strip() for value in values])
        for line, values in enumerate(rows, 1)
    )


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
