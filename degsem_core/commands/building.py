"""`degsem build` and `degsem stats`."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from degsem_core.commands.shell import Debug, Folder, Json, Settings, changes, print_table, resumable

Corpora = Annotated[list[str] | None, typer.Argument(metavar="CORPUS...", help="Files, folders, globs or URIs.")]
BuildFolder = Annotated[str, typer.Option("--out", metavar="DIR", help="The build's folder, or its URI.")]
Preset = Annotated[str | None, typer.Option(help="Start from a preset: thesis.")]
ConfigFile = Annotated[Path | None, typer.Option("--config", help="A TOML file of settings and sources.")]
Vectors = Annotated[str | None, typer.Option(help="A word2vec, GloVe or fastText file, spacy:MODEL or gensim:FILE.")]
Parser = Annotated[str | None, typer.Option(help="spacy or stanza.")]
Format = Annotated[str | None, typer.Option(help="The corpus's format, if it is not to be recognised.")]
Encoding = Annotated[str | None, typer.Option(help="The corpus's encoding, if not UTF-8.")]
Limit = Annotated[int | None, typer.Option(help="Read only so many sentences (or paragraphs) of each corpus named.")]
Master = Annotated[str | None, typer.Option(help="A Spark master. The default is local, on all cores.")]
Add = Annotated[bool, typer.Option("--add", help="Keep the build's corpora and settings, and add these.")]
Replace = Annotated[bool, typer.Option("--replace", help="Drop the build's corpora that are not named here.")]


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
        replace: Replace = False,
        debug: Debug = False,
        as_json: Json = False,
    ) -> None:
        """Turn corpora into a model. The same command resumes, and redoes only what a change affects."""
        from degsem_core.base.errors import require
        from degsem_core.config import load_config

        require("pyspark", "build")
        from degsem_core import pipeline
        from degsem_core.base.storage import locate
        from degsem_core.engine.workspace import saved_config

        given = given_options(format, encoding, parser, limit, vectors) | changes(settings)
        chosen = load_config(preset, config, given)
        if add or not (corpora or chosen.sources):
            saved = saved_config(locate(out))
            chosen = load_config(preset, config, given, base=saved and saved.updated({"input.limit": None}))
        with resumable(debug):
            outputs = pipeline.build(corpora or [], out, chosen, until, master, add, replace=replace)
        print_summary(outputs, as_json)

    return build


def given_options(*options: object) -> dict[str, Any]:
    keys = ("input.format", "input.encoding", "parser.name", "input.limit", "vectors.source")
    return {key: value for key, value in zip(keys, options, strict=False) if value is not None}


def print_summary(outputs: dict[str, Any], as_json: bool) -> None:
    from degsem_core.model.summary import public_facts, summary_lines

    facts, folder = {name: public_facts(output) for name, output in outputs.items()}, list(outputs.values())[-1].folder
    if as_json:
        print(json.dumps({**facts, "folder": folder.url}))
    else:
        print(*summary_lines(facts), f"written to: {folder}", sep="\n")


def stats(
    folder: Folder,
    out: Annotated[str | None, typer.Option(help="Where to put statistics/, if not in the build.")] = None,
    top: Annotated[int, typer.Option(min=1, help="The pairs of each lexeme that the algorithms see.")] = 25,
    master: Master = None,
    debug: Debug = False,
    as_json: Json = False,
) -> None:
    """Write degrees, hubs, components, communities and role motifs to Parquet, with GraphFrames."""
    from degsem_core.stages.statistics import graph_statistics

    with resumable(debug):
        output = graph_statistics(folder, out, top, master)
    paths = [(name, (output / name).url) for name in output.facts["tables"]]
    if as_json:
        print(json.dumps([{"table": name, "path": path} for name, path in paths]))
    else:
        print_table(["table", "path"], paths)
