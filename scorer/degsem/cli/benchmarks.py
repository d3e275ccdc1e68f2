"""Commands that run benchmarks."""

from pathlib import Path
from typing import Annotated, Any

import typer

from degsem.cli.shell import (
    Columns,
    Composer,
    Out,
    check_output,
    column_choices,
    composer_settings,
    deliver,
    open_model,
    print_json,
    show,
    show_table,
    write_file,
)
from degsem_core.commands.shell import Folder, Json, Settings

Task = Annotated[
    str, typer.Argument(help="relpron, tss, gs2011, sick, pairs, wordsim, dtfit, or another of docs/evaluation.md.")
]
Data = Annotated[str, typer.Argument(metavar="FILE", help="A file, or a name that `degsem fetch` lists.")]
Seed = Annotated[int, typer.Option(min=0, help="The seed of the random draws.")]
Ratings = Annotated[Path | None, typer.Option(help="Human ratings of the items that draw-items wrote.")]


def evaluate(
    folder: Folder,
    task: Annotated[
        str,
        typer.Argument(help="Your own rated table, a benchmark, or a task of docs/evaluation.md and then its FILE."),
    ],
    data: Annotated[
        str | None, typer.Argument(metavar="[FILE]", help="The task's file, or a benchmark's name.")
    ] = None,
    against: Annotated[
        str | None, typer.Option(help="Test against this composer, model or column of your table too.")
    ] = None,
    columns: Columns = None,
    composer: Composer = "events",
    settings: Settings = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Run a benchmark or your own ratings, with its interval, its coverage and a test against addition."""
    from degsem.evaluation.results import result_lines
    from degsem.evaluation.tables import Table, grid_source

    choices: dict[str, Any] = composer_settings(settings) | {"against": against, "columns": column_choices(columns)}
    result = open_model(folder).evaluate(task, data, composer, seed, **choices)
    if as_json:
        print_json(result.to_dict())
        return
    print(*result_lines(record := result.to_dict()), sep="\n")
    if record["grid"]:
        show_table(Table("By the words heard", result.grid, grid_source(record["dataset"], result.scorer.name)))


def sweep(
    folder: Folder,
    task: Task,
    data: Data,
    vary: Annotated[list[str], typer.Option(metavar="KEY=A,B", help="Values to try; composer too. Repeatable.")],
    composer: Composer = "events",
    settings: Settings = None,
    as_json: Json = False,
) -> None:
    """Run a benchmark with every combination of some settings."""
    from degsem_core.base.settings import parse_value, split_assignment

    values = {key: list(map(parse_value, text.split(","))) for key, text in map(split_assignment, vary)}
    show(open_model(folder).sweep(task, data, values, composer, **composer_settings(settings)), as_json)


def analyze(
    folder: Folder,
    data: Data,
    ratings: Ratings = None,
    composer: Composer = "thesis",
    settings: Settings = None,
    as_json: Json = False,
) -> None:
    """Run chapter 7's error analysis on a RELPRON file."""
    from degsem.evaluation.analysis import Analysis
    from degsem.evaluation.catalogue import find_data
    from degsem.evaluation.ratings import RatingAnalysis, read_ratings

    model, rated = open_model(folder), ratings and read_ratings(ratings)
    analysis = Analysis(model.scorer(composer, **composer_settings(settings)), find_data(data))
    tables = [*analysis.tables(), *(RatingAnalysis(analysis, rated).tables() if rated else [])]
    if as_json:
        print_json([table.to_dict() for table in tables])
    else:
        for table in tables:
            show_table(table)


def draw_items(data: Data, out: Out = None, seed: Seed = 0, as_json: Json = False) -> None:
    """Write RELPRON's items and as many random ones, for people to rate."""
    from degsem.evaluation import ratings
    from degsem.evaluation.catalogue import find_data
    from degsem.evaluation.tasks import relpron
    from degsem.frames import records
    from degsem_core.base.errors import DegsemError

    check_output(out)
    if out and out.is_file():
        raise DegsemError(f"{out} exists, and may hold ratings. Choose another --out.")
    deliver(records(ratings.draw_items(relpron.read(find_data(data)), seed)), out, as_json)


def report(
    folder: Folder,
    data: Annotated[
        list[str],
        typer.Argument(help="Benchmarks: their files or folders, their names, `all`, or TASK=FILE for your own."),
    ],
    out: Annotated[Path, typer.Option(help="The page to write.")] = Path("report.html"),
    ratings: Ratings = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting of the thesis composer.")
    ] = None,
) -> None:
    """Write one offline page with the thesis's tables and plots, our figures beside the published ones."""
    from degsem.pages.results_page import results_page

    check_output(out, folder, ratings, *data, *(each.partition("=")[2] for each in data))
    write_file(out, results_page(open_model(folder).knowledge, data, ratings, composer_settings(settings)))


def fetch(
    names: Annotated[
        list[str] | None, typer.Argument(help="Benchmarks to download. With none, all are listed.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List the public benchmarks, or download some from their pinned sources."""
    from degsem.evaluation import catalogue

    if names:
        show([{"name": name, "file": str(catalogue.fetch(name))} for name in names], as_json)
    else:
        show(
            [{"name": d.name, "task": d.task, "citation": d.citation} for d in catalogue.catalogue().values()], as_json
        )
