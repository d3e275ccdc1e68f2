"""Commands that write a model in other tools' formats."""

from pathlib import Path
from typing import Annotated

import typer

from degsem.cli.shell import Top, check_output, open_model, show, write_file
from degsem_core.commands.shell import Folder, Json, new_app

app = new_app(help="Write the graph or the vectors for other tools.")
File = Annotated[Path, typer.Option(help="The file to write.")]


@app.command()
def neo4j(
    folder: Folder,
    out: Annotated[Path, typer.Option(help="A new or empty folder.")],
    max_size: Annotated[int | None, typer.Option(min=2, help="Leave out larger hyperedges.")] = None,
    min_count: Annotated[int, typer.Option(min=1, help="Leave out rarer events.")] = 1,
    as_json: Json = False,
) -> None:
    """Write lexeme nodes, event nodes and role edges for Neo4j's bulk import."""
    from degsem.exports.neo4j import write_neo4j

    show(write_neo4j(open_model(folder).knowledge, out, max_size, min_count), as_json)


@app.command()
def tables(folder: Folder, as_json: Json = False) -> None:
    """Show where a model's Parquet tables are. For one that was copied out of its build, write them beside it."""
    from degsem_core.model.tables import tables_on_disk

    model = open_model(folder)
    tables_on_disk(model.store)
    show([{"table": name, "path": path} for name, path in model.info()["tables"].items()], as_json)


@app.command()
def vectors(
    folder: Folder, out: File, binary: Annotated[bool, typer.Option("--binary", help="Not text.")] = False
) -> None:
    """Write the word vectors in word2vec's format."""
    from degsem.exports.word2vec import write_word2vec

    check_output(out, folder)
    write_word2vec(open_model(folder).knowledge, out, binary)


@app.command()
def graphml(folder: Folder, word: Annotated[str, typer.Argument(help="A lexeme.")], out: File, top: Top = 20) -> None:
    """Write a word's neighbourhood as GraphML, for Gephi or Cytoscape."""
    from degsem.exports.subgraph import graphml_text

    check_output(out, folder)
    write_file(out, graphml_text(open_model(folder).subgraph(word, top)))
