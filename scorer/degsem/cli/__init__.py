"""The `degsem` command. Each subcommand is a thin wrapper that imports what it needs when it runs."""

from collections.abc import Callable
from typing import Annotated

import typer

from degsem.cli import benchmarks, building, exporting, querying
from degsem_core import __version__
from degsem_core.commands.building import builder, stats
from degsem_core.commands.shell import new_app, run

app = new_app(epilog='Try: degsem expect en-small "chef:nsubj chop:root" --role obj')
_COMMANDS: dict[str, list[Callable[..., None]]] = {
    "Ask": [
        querying.neighbors,
        querying.examples,
        querying.similarity,
        querying.expect,
        querying.fit,
        querying.plausibility,
        querying.score,
        querying.suggest,
        querying.trace,
        querying.explain,
    ],
    "Build": [
        builder("model"),
        building.events,
        building.info,
        building.pack,
        stats,
        building.demo,
        building.install_parser,
    ],
    "Evaluate": [
        benchmarks.evaluate,
        benchmarks.sweep,
        benchmarks.analyze,
        benchmarks.draw_items,
        benchmarks.report,
        benchmarks.fetch,
    ],
}
for panel, commands in _COMMANDS.items():
    for command in commands:
        app.command(rich_help_panel=panel)(command)
app.add_typer(exporting.app, name="export", rich_help_panel="Ask")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"degsem {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", help="Show the version.", callback=_show_version)] = False,
) -> None:
    """Ask who does what to whom, of the ready model en-small or of one that you build from a corpus."""


def main() -> None:
    run(app)
