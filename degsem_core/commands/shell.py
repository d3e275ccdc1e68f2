"""How a command starts, takes settings, prints and fails."""

import errno
import io
import logging
import sys
import traceback
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Annotated, Any

import typer

from degsem_core.base.errors import DegsemError, SparkFailed
from degsem_core.base.notices import say

Folder = Annotated[str, typer.Argument(metavar="DIR", help="A build's folder, a packed model, or en-small.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]
Debug = Annotated[bool, typer.Option("--debug", help="Show the traceback of an error, a worker's included.")]
Settings = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting. Repeatable.")]

_ROWS_LAID_OUT = 2000  # Rich takes about a second for so many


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


@contextmanager
def resumable(debug: bool = False) -> Iterator[None]:
    """Around a long job that runs on Spark."""
    # Py4J logs a traceback for a call that Ctrl-C cuts short.
    logging.getLogger().addFilter(lambda record: debug or "py4j" not in record.pathname)
    logging.getLogger("py4j").disabled = logging.getLogger("py4j.clientserver").disabled = not debug
    try:
        yield
    except KeyboardInterrupt:
        say("\nStopped. Finished work is kept: run the same command again to resume.")
        sys.exit(130)
    except DegsemError as error:
        if debug:
            traceback.print_exception(error)
        elif isinstance(error, SparkFailed):
            raise DegsemError(f"{error}\nFor the whole traceback, give --debug.") from error
        raise


def run_alone(command: Callable[..., None]) -> None:
    """One command as a program of its own, for the scripts in jobs/."""
    app = new_app()
    app.command()(command)
    run(app)


def changes(settings: list[str] | None) -> dict[str, Any]:
    from degsem_core.base.settings import parse_assignments

    return parse_assignments(settings or [])


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]], numeric: Container[int] = ()) -> None:
    """Laid out for a person at a terminal, and separated by tabs for a program."""
    if not sys.stdout.isatty() or len(rows) > _ROWS_LAID_OUT:
        sys.stdout.writelines("\t".join(row) + "\n" for row in chain([header], rows))
        return
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column, name in enumerate(header):
        table.add_column(name, justify="right" if column in numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*row)
    Console(markup=False, emoji=False, highlight=False).print(table)
