"""Tables written for R, pandas or a spreadsheet."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from degsem.reading.headers import is_number
from degsem.reading.lexicon import log
from degsem_core.base.errors import DegsemError

Rows = Sequence[dict[str, Any]]
_MOST_ROWS, _MOST_CHARACTERS = 1_048_575, 32_767  # of an Excel sheet and cell
_LABEL = re.compile(r"[-+] ?[^\W\d][\w +\-/,.?]*")  # "+animate -human": it can call nothing, and link to nothing
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?")  # 007 is a label


def sheet_bytes(rows: Rows, path: Path) -> bytes:
    """In the format that the file's name asks for."""
    if path.suffix.lower() == ".xlsx":
        return _workbook(rows)
    labels = (cell for row in rows for cell in row.values() if isinstance(cell, str) and _LABEL.fullmatch(cell))
    if label := next(labels, None):
        log.warning("%s keeps labels such as %s as they are. For a spreadsheet, write .xlsx.", path, label[:40])
    return sheet_text(rows, "," if path.suffix.lower() == ".csv" else "\t").encode()


def sheet_text(rows: Rows, delimiter: str) -> str:
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter, lineterminator="\n").writerows(map(_as_text, row) for row in _lines(rows))
    return file.getvalue()


def _lines(rows: Rows) -> list[list[Any]]:
    return [*(list(row) for row in rows[:1]), *(list(row.values()) for row in rows)]


def _as_text(cell: Any) -> Any:
    """A spreadsheet would run a cell that opens like a formula."""
    opens_formula = isinstance(cell, str) and len(cell) > 1 and cell[0] in "=+-@\t\r"
    return f"'{cell}" if opens_formula and not (is_number(cell) or _LABEL.fullmatch(cell)) else cell


def _workbook(rows: Rows) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    lines = _lines(rows)
    texts = [cell for line in lines for cell in line if isinstance(cell, str)]
    if len(rows) > _MOST_ROWS or any(
        len(text) > _MOST_CHARACTERS or ILLEGAL_CHARACTERS_RE.search(text) for text in texts
    ):
        raise DegsemError("Excel cannot hold so many rows, so long a cell or a control character. Write .csv or .tsv.")
    workbook, file = Workbook(write_only=True), io.BytesIO()
    sheet = workbook.create_sheet()

    def typed(value: Any) -> Any:
        if not isinstance(value, str) or not value:
            return None if value == "" else value
        if _PLAIN_NUMBER.fullmatch(value):
            return float(value)
        cell = WriteOnlyCell(sheet, value)
        cell.data_type = "s"  # or "=1+1" would be a formula
        return cell

    for line in lines:
        sheet.append(list(map(typed, line)))
    workbook.save(file)
    return file.getvalue()
