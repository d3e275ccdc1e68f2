"""What the scorer's commands share: their options and their output."""

import json
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from degsem_core.base.errors import DegsemError
from degsem_core.commands.shell import changes, print_table

if TYPE_CHECKING:
    from degsem.evaluation.tables import Table
    from degsem.model import Model

Top = Annotated[int, typer.Option(min=1, help="How many to show.")]
Composer = Annotated[str, typer.Option(help="events, thesis, addition, or another of docs/thesis.md.")]
Out = Annotated[Path | None, typer.Option(help="Write to this file: .csv, .xlsx, or else TSV.")]
Columns = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="KIND=NAME", help="Read a column as a role, sentence or target. Repeatable."),
]

_ARGUMENT_NAMES = {"composer", "top", "role", "seed", "target", "clusters", "placeholders", "context", "task", "data"}
_ARGUMENT_NAMES |= {"columns", "against", "regions", "carry", "offensive"}


def open_model(folder: str) -> "Model[list[dict[str, Any]]]":
    from degsem.frames import records
    from degsem.model import Model

    return Model(folder, tabulate=records)


def composer_settings(settings: list[str] | None) -> dict[str, Any]:
    """Settings to pass as keywords, where they must not be taken for a verb's own arguments."""
    found = changes(settings)
    if taken := found.keys() & _ARGUMENT_NAMES:
        raise DegsemError(f"Unknown setting {min(taken)}. It is an option or an argument: see --help.")
    return found


def column_choices(options: list[str] | None) -> dict[str, str]:
    choices = [option.partition("=") for option in options or []]
    if wrong := next((kind for kind, equals, _ in choices if not equals), None):
        raise DegsemError(f"--column takes KIND=NAME, such as patient=good_patient, and not {wrong!r}.")
    if len({kind for kind, *_ in choices}) < len(choices):
        raise DegsemError("--column names two columns of one kind. Score one of them at a time.")
    return {kind.strip(): name.strip() for kind, _, name in choices}


def print_json(value: Any) -> None:
    from degsem.frames import plain

    print(json.dumps(plain(value), allow_nan=False))


def show(value: Mapping[str, Any] | list[dict[str, Any]], as_json: bool) -> None:
    if as_json:
        print_json(value)
    elif rows := [value] if isinstance(value, Mapping) else value:
        _print_values(list(rows[0]), [list(row.values()) for row in rows])
    else:
        print("Nothing was found.", file=sys.stderr)


def show_table(table: "Table") -> None:
    from degsem.frames import format_value

    cells = table.cells()
    print(
        f"\n{table.title}" + " (the thesis's figures are in brackets)" * any(cell[1] for row in cells for cell in row)
    )
    rows = [[ours if theirs is None else f"{format_value(ours)} ({theirs:g})" for ours, theirs in row] for row in cells]
    _print_values(list(table.columns), rows)


def _print_values(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    from degsem.frames import format_value

    numeric = [index for index in range(len(header)) if not any(isinstance(row[index], str) for row in rows)]
    print_table(header, [[format_value(cell) for cell in row] for row in rows], numeric)


def check_output(out: Path | None, *inputs: str | Path | None) -> None:
    """Before the work is done."""
    if not out:
        return
    if out.is_dir():
        raise DegsemError(f"{out} is a folder. Name the file to write in it.")
    if out.suffix.lower() in (".xls", ".xlsm", ".ods"):
        raise DegsemError(f"{out.suffix} files are not written. Name the file .xlsx, .csv or .tsv.")
    if out.is_file() and any(each and Path(each).is_file() and out.samefile(each) for each in inputs):
        raise DegsemError(f"{out} is this command's input. Choose another file, so that yours stays as it is.")


def deliver(rows: list[dict[str, Any]], out: Path | None, as_json: bool) -> None:
    """A table for further analysis: to a file, or to standard output as JSON or TSV."""
    from degsem.exports.sheets import sheet_bytes, sheet_text

    out = None if out == Path("-") else out
    if out:
        write_file(out, sheet_bytes(rows, out))
    if as_json:
        print_json(rows)
    elif not out:
        print(sheet_text(rows, "\t"), end="")


def write_file(path: Path, content: str | bytes) -> None:
    from degsem_core.base.storage import writing

    with writing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)
    print(f"Wrote {os.fspath(path)}", file=sys.stderr)
