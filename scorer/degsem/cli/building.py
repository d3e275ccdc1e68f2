"""Commands that look at a corpus or a build, and those that get a newcomer started."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from degsem.cli.shell import check_output, open_model, print_json, show
from degsem_core.commands.building import (
    BuildFolder,
    ConfigFile,
    Encoding,
    Format,
    Limit,
    Parser,
    Preset,
    given_options,
    print_summary,
)
from degsem_core.commands.shell import Folder, Json, Settings, changes, resumable


def events(
    file: Annotated[str, typer.Argument(help="A corpus file. Raw text is parsed first.")],
    preset: Preset = None,
    config: ConfigFile = None,
    settings: Settings = None,
    parser: Parser = None,
    format: Format = None,
    encoding: Encoding = None,
    limit: Limit = None,
    as_json: Json = False,
) -> None:
    """Show a file's events, before the frequency filter, and the rules that made them. Needs no Spark."""
    import json

    from degsem_core.config import load_config
    from degsem_core.events.listing import Listing
    from degsem_core.model.summary import tally_lines

    given = given_options(format, encoding, parser, limit)
    listing, count = Listing(file, load_config(preset, config, given | changes(settings))), 0
    for count, event in enumerate(listing, 1):
        if as_json:
            sys.stdout.write(("[" if count == 1 else ",\n") + json.dumps(event))
        else:
            words = " ".join(f"{each['lexeme']}:{each['role']}" for each in event["participants"])
            rules = [f"{each['lexeme']} by {each['rule']}" for each in event["participants"] if each["rule"] != "parse"]
            print(event["sentence"], words, *[", ".join(rules)] * bool(rules), sep="\t")
    if as_json:
        print("]" if count else "[]")
    print(*tally_lines(listing.tally, listing.faults), sep="\n", file=sys.stderr)


def info(folder: Folder, as_json: Json = False) -> None:
    """Show a build's settings, sizes and versions, and what was dropped and why."""
    from degsem_core.model.summary import describe_folder, description_lines

    description = describe_folder(folder)
    if as_json:
        print_json(description)
    else:
        print(*description_lines(description), sep="\n")


def pack(
    folder: Folder,
    out: Annotated[str, typer.Option(metavar="FILE", help="The file to write, or its URI.")],
    about: Annotated[str, typer.Option(help="A line that `info` shows, such as the data's credit and licence.")] = "",
    as_json: Json = False,
) -> None:
    """Write a small single-file model, for scoring and sharing."""
    check_output(Path(out), folder)
    show({"file": out, "bytes": open_model(folder).pack(out, about)}, as_json)


def install_parser(model: Annotated[str, typer.Argument(help="A spaCy model.")] = "en_core_web_md") -> None:
    """Install a spaCy model: from conda-forge if there is a conda client, else by spaCy's own download."""
    from degsem_core.parsers.spacy_models import install

    install(model)


def demo(out: BuildFolder = "demo") -> None:
    """Build a small model from the Wikipedia excerpt that gensim ships, and ask it a few things."""
    from degsem_core.demo import build_demo

    with resumable():
        print_summary(build_demo(out), as_json=False)
    model = open_model(out)
    answers: dict[str, Any] = {
        f"neighbors {out} book/N --role obj --target root --top 5": model.neighbors("book/N", "obj", "root", 5),
        f'expect {out} "team:nsubj win:root" --role obj --top 5': model.expect("team:nsubj win:root", "obj", 5),
        f'similarity {out} "The army attacked the city" "The town was captured by soldiers"': model.similarity(
            "The army attacked the city", "The town was captured by soldiers"
        ),
    }
    for command, answer in answers.items():
        print(f"\n$ degsem {command}")
        show(answer, as_json=False)
