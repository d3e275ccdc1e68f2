"""What every command shares: its options, its output, and how it fails."""

import errno
import io
import json
import logging
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from degsem_core.base.errors import DegsemError

if TYPE_CHECKING:
    from degsem.evaluation.tables import Table
    from degsem.model import Model

Folder = Annotated[str, typer.Argument(metavar="DIR", help="A build's folder, or its model.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]
Top = Annotated[int, typer.Option(min=1, help="How many to show.")]
Composer = Annotated[str, typer.Option(help="events, thesis, addition, or another of docs/composers.md.")]
Settings = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting. Repeatable.")]
Out = Annotated[Path | None, typer.Option(help="Write to this file: CSV if it is named .csv, else TSV.")]

_ARGUMENT_NAMES = {"composer", "top", "role", "seed", "target", "clusters", "placeholders", "context", "task", "data"}


def new_app(**options: Any) -> typer.Typer:
    return typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, **options)


def run(app: typer.Typer) -> None:
    logging.getLogger("degsem").addHandler(logging.StreamHandler())
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        app()
    except DegsemError as error:
        sys.exit(f"error: {error}")
    except MemoryError:
        sys.exit("error: There is not enough memory for this.")
    except OSError as error:
        hint = " Free some space and run the same command again: finished work is kept." * (error.errno == errno.ENOSPC)
        sys.exit(f"error: {error.filename}: {error.strerror}.{hint}" if error.filename else f"error: {error}.{hint}")


def run_alone(command: Callable[..., None]) -> None:
    """One command as a program of its own, for the scripts in jobs/."""
    app = new_app()
    app.command()(command)
    run(app)


def open_model(folder: str) -> "Model[list[dict[str, Any]]]":
    from degsem.frames import records
    from degsem.model import Model

    return Model(folder, tabulate=records)


def changes(settings: list[str] | None) -> dict[str, Any]:
    from degsem_core.base.settings import parse_assignments

    return parse_assignments(settings or [])


def composer_settings(settings: list[str] | None) -> dict[str, Any]:
    """Settings to pass as keywords, where they must not be taken for a verb's own arguments."""
    found = changes(settings)
    if taken := found.keys() & _ARGUMENT_NAMES:
        raise DegsemError(f"Unknown setting {min(taken)}. It is an option or an argument: see --help.")
    return found


def print_json(value: Any) -> None:
    from degsem.frames import plain

    print(json.dumps(plain(value), allow_nan=False))


def show(value: Mapping[str, Any] | list[dict[str, Any]], as_json: bool) -> None:
    if as_json:
        print_json(value)
    elif rows := [value] if isinstance(value, Mapping) else value:
        _print_aligned(list(rows[0]), [list(row.values()) for row in rows])
    else:
        print("Nothing was found.", file=sys.stderr)


def show_table(table: "Table") -> None:
    from degsem.frames import format_value

    cells = table.cells()
    print(
        f"\n{table.title}" + " (the thesis's figures are in brackets)" * any(cell[1] for row in cells for cell in row)
    )
    rows = [[ours if theirs is None else f"{format_value(ours)} ({theirs:g})" for ours, theirs in row] for row in cells]
    _print_aligned(list(table.columns), rows)


def _print_aligned(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    from degsem.frames import format_value

    texts = [header, *([format_value(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    is_text = [any(isinstance(row[index], str) for row in rows) for index in range(len(header))]
    for row in texts:
        cells = zip(row, widths, is_text, strict=True)
        print("  ".join(cell.ljust(width) if left else cell.rjust(width) for cell, width, left in cells).rstrip())


def deliver(rows: list[dict[str, Any]], out: Path | None, as_json: bool) -> None:
    """A table for further analysis: to a file, or to standard output as JSON or TSV."""
    from degsem.reading.sheets import sheet_text

    if out:
        write_file(out, sheet_text(rows, "," if out.suffix.lower() == ".csv" else "\t"))
    if as_json:
        print_json(rows)
    elif not out:
        print(sheet_text(rows, "\t"), end="")


def write_file(path: Path, text: str) -> None:
    from degsem_core.base.storage import locate

    with locate(path).create() as file:
        file.write(text.encode())
    print(f"Wrote {os.fspath(path)}", file=sys.stderr)
