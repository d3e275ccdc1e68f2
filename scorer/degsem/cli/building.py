"""Commands that make a model, and those that look at a corpus or a build."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from degsem.cli.shell import Folder, Json, Settings, changes, open_model, print_json, show

Corpora = Annotated[list[str] | None, typer.Argument(metavar="CORPUS...", help="Files, folders, globs or URIs.")]
BuildFolder = Annotated[str, typer.Option("--out", metavar="DIR", help="The build's folder, or its URI.")]
Preset = Annotated[str | None, typer.Option(help="Start from a preset: thesis.")]
ConfigFile = Annotated[Path | None, typer.Option("--config", help="A TOML file of settings and sources.")]
Vectors = Annotated[str | None, typer.Option(help="A word2vec, GloVe, fastText or gensim file, or spacy:MODEL.")]
Parser = Annotated[str | None, typer.Option(help="spacy or stanza.")]
Format = Annotated[str | None, typer.Option(help="The corpus's format, if it is not to be recognised.")]
Encoding = Annotated[str | None, typer.Option(help="The corpus's encoding, if not UTF-8.")]
Limit = Annotated[int | None, typer.Option(help="Read only so many sentences (or paragraphs) of each corpus.")]
Master = Annotated[str | None, typer.Option(help="A Spark master. The default is local, on all cores.")]
Add = Annotated[bool, typer.Option("--add", help="Keep the build's corpora and settings, and add these.")]


def builder(last_stage: str) -> Callable[..., None]:
    def build(
        out: BuildFolder,
        corpora: Corpora = None,
        preset: Preset = None,
        config: ConfigFile = None,
        settings: Settings = None,
        vectors: Vectors = None,
        parser: Parser = None,
        until: Annotated[str, typer.Option(help="Stop after parse, events, graph or vectors.")] = last_stage,
        format: Format = None,
        encoding: Encoding = None,
        limit: Limit = None,
        master: Master = None,
        add: Add = False,
        as_json: Json = False,
    ) -> None:
        """Turn corpora into a model. The same command resumes, and redoes only what a change affects."""
        from degsem_core.base.errors import require
        from degsem_core.config import load_config

        require("pyspark", "build")
        from degsem_core import pipeline
        from degsem_core.base.storage import locate
        from degsem_core.engine.workspace import saved_config

        given = _given(format, encoding, parser, limit, vectors) | changes(settings)
        chosen = load_config(preset, config, given)
        if add or not (corpora or chosen.sources):
            chosen = load_config(preset, config, given, base=saved_config(locate(out)))
        _summarise(pipeline.build(corpora or [], out, chosen, until, master, add), as_json)

    return build


def _given(*options: object) -> dict[str, Any]:
    keys = ("input.format", "input.encoding", "parser.name", "input.limit", "vectors.source")
    return {key: value for key, value in zip(keys, options, strict=False) if value is not None}


def _summarise(outputs: dict[str, Any], as_json: bool) -> None:
    from degsem_core.model.summary import public_facts, summary_lines

    facts, folder = {name: public_facts(output) for name, output in outputs.items()}, list(outputs.values())[-1].folder
    if as_json:
        print_json({**facts, "folder": folder.url})
    else:
        print(*summary_lines(facts), f"written to: {folder}", sep="\n")


build = builder("model")


def stats(
    folder: Folder,
    out: Annotated[str | None, typer.Option(help="Where to put statistics/, if not in the build.")] = None,
    top: Annotated[int, typer.Option(min=1, help="The pairs of each lexeme that the algorithms see.")] = 25,
    master: Master = None,
    as_json: Json = False,
) -> None:
    """Write degrees, hubs, components, communities and role motifs to Parquet, with GraphFrames."""
    from degsem_core.stages.statistics import graph_statistics

    output = graph_statistics(folder, out, top, master)
    show([{"table": name, "path": (output / name).url} for name in output.facts["tables"]], as_json)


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
    """Show a file's events, before the frequency filter. Needs no Spark."""
    import json

    from degsem_core.config import load_config
    from degsem_core.events.listing import Listing
    from degsem_core.model.summary import tally_lines

    given = _given(format, encoding, parser, limit)
    listing, count = Listing(file, load_config(preset, config, given | changes(settings))), 0
    for count, event in enumerate(listing, 1):
        if as_json:
            sys.stdout.write(("[" if count == 1 else ",\n") + json.dumps(event))
        else:
            print(
                event["sentence"],
                " ".join(f"{each['lexeme']}:{each['role']}" for each in event["participants"]),
                sep="\t",
            )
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


def install_parser(model: Annotated[str, typer.Argument(help="A spaCy model.")] = "en_core_web_md") -> None:
    """Install a spaCy model: from conda-forge if there is a conda client, else by spaCy's own download."""
    from degsem_core.parsers.spacy_models import install

    install(model)


def demo(out: BuildFolder = "demo") -> None:
    """Build a small model from the Wikipedia excerpt that gensim ships, and ask it a few things."""
    from degsem_core.demo import build_demo

    _summarise(build_demo(out), as_json=False)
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
