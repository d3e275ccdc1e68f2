"""Which row of a table is its header. Every reader asks here, with the names of the columns that it looks for."""

import re
from collections.abc import Collection, Sequence

TOP_ROWS = 30  # titles and the header lie within these
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
_ALSO_A_PAIR = {"left", "right", "first", "second"}


def header_key(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.lower())


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def count_names(cells: Sequence[str], names: Collection[str]) -> int:
    """`Verb 1` counts as `verb`, and `obl:with` as `obl`."""
    keys = [
        header_key(cell.partition(":")[0] if cell.lower().startswith(("obl:", "nmod:")) else cell) for cell in cells
    ]
    return sum(key in names or key.rstrip("0123456789") in names for key in keys)


def find_header(rows: Sequence[Sequence[str]], names: Collection[str], is_required: bool) -> int | None:
    """The row that names most columns, of those that have only titles above them."""
    widths = [sum(map(bool, cells)) for cells in rows[:TOP_ROWS]]
    tops = [at for at, width in enumerate(widths) if all(above == 1 or above < width for above in widths[:at])]

    def likeness(at: int) -> tuple[int, bool]:
        return count_names(rows[at], names) - sum(map(is_number, rows[at])), widths[at] > 1

    best = max(tops, key=likeness)
    return best if is_required or _is_header(rows[best], rows[best + 1 : best + TOP_ROWS], names) else None


def _is_header(cells: Sequence[str], below: Sequence[Sequence[str]], names: Collection[str]) -> bool:
    """It has no number. It names two columns, or one where the rows below have numbers."""
    if any(map(is_number, cells)):
        return False
    if any(is_number(cell) for row in below[:1] for cell in row):
        return count_names(cells, names) >= 1
    are_word_pairs = all(" " not in cell and ":" not in cell for row in below for cell in row)
    return count_names(cells, set(names) - _ALSO_A_PAIR if are_word_pairs else names) >= 2
