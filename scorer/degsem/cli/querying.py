"""Commands that ask a model."""

from pathlib import Path
from typing import Annotated, Any

import typer

from degsem.cli.shell import (
    Columns,
    Composer,
    Out,
    Top,
    check_output,
    column_choices,
    composer_settings,
    deliver,
    open_model,
    print_json,
    show,
    write_file,
)
from degsem_core.base.errors import DegsemError
from degsem_core.commands.shell import Folder, Json, Settings

_SENTENCE = 'Raw text, or words with roles: "student:nsubj read:root book:obj".'
Sentence = Annotated[str | None, typer.Argument(help=_SENTENCE)]
Pairs = Annotated[Path | None, typer.Option(help="Score a two-column TSV instead, one result a row.")]
Lines = Annotated[Path | None, typer.Option("--file", help="Read sentences from a file instead, one a line.")]
Placeholders = Annotated[bool, typer.Option("--placeholders", help="Offer NAME/N, PERSON/N and the like too.")]


def neighbors(
    folder: Folder,
    word: Annotated[str, typer.Argument(help="A lexeme, such as book/N.")],
    role: Annotated[str | None, typer.Option(help="The word's role. The default is any.")] = None,
    target: Annotated[str | None, typer.Option(help="The neighbours' role. The default is any.")] = None,
    top: Top = 10,
    similar: Annotated[bool, typer.Option("--similar", help="Show p-neighbours, by cosine.")] = False,
    placeholders: Placeholders = False,
    as_json: Json = False,
) -> None:
    """Show the words that share events with a word, by LMI."""
    show(open_model(folder).neighbors(word, role, target, top, similar, placeholders), as_json)


def examples(
    folder: Folder,
    event: Annotated[str, typer.Argument(help='Words with roles, such as "arrest:root thief:obj".')],
    top: Top = 10,
    as_json: Json = False,
) -> None:
    """Show the corpus sentences behind a count, and their files."""
    show(open_model(folder).examples(event, top), as_json)


def _items(first: str | None, second: str | None, pairs: Path | None) -> tuple[Any, Any]:
    from degsem.reading.stimuli import read_pairs

    if pairs and first is None:
        return read_pairs(pairs)
    if pairs or first is None or second is None:
        raise DegsemError("Give either two arguments after DIR, or --pairs FILE.")
    return first, second


def similarity(
    folder: Folder,
    first: Sentence = None,
    second: Sentence = None,
    pairs: Pairs = None,
    composer: Composer = "events",
    settings: Settings = None,
    as_json: Json = False,
) -> None:
    """Score how alike two sentences are."""
    show(open_model(folder).similarity(*_items(first, second, pairs), composer, **composer_settings(settings)), as_json)


def fit(
    folder: Folder,
    context: Sentence = None,
    candidate: Annotated[
        str | None, typer.Argument(help="A word with its role, patient:obj. After raw text, the word will do.")
    ] = None,
    pairs: Pairs = None,
    composer: Composer = "events",
    settings: Settings = None,
    as_json: Json = False,
) -> None:
    """Score how well a word fits a role in a context."""
    show(open_model(folder).fit(*_items(context, candidate, pairs), composer, **composer_settings(settings)), as_json)


def expect(
    folder: Folder,
    context: Annotated[str, typer.Argument(help=_SENTENCE)],
    role: Annotated[
        str | None, typer.Option(help="The role to fill. With no role and no ___, roles are ranked.")
    ] = None,
    top: Top = 10,
    clusters: Annotated[int | None, typer.Option(min=1, help="Group the fillers into so many senses.")] = None,
    placeholders: Placeholders = False,
    composer: Composer = "events",
    settings: Settings = None,
    as_json: Json = False,
) -> None:
    """Rank the fillers that a context leads one to expect, or the roles likely to come."""
    show(
        open_model(folder).expect(context, role, top, clusters, placeholders, composer, **composer_settings(settings)),
        as_json,
    )


def score(
    folder: Folder,
    stimuli: Annotated[Path, typer.Argument(help="A CSV, TSV or .xlsx file with a header. See docs/stimuli.md.")],
    target: Annotated[str | None, typer.Option(help="The column to score, if not the last role's.")] = None,
    columns: Columns = None,
    out: Out = None,
    composer: Composer = "events",
    settings: Settings = None,
    as_json: Json = False,
) -> None:
    """Add score columns to your own table of stimuli."""
    check_output(out, stimuli, folder)
    choices: dict[str, Any] = composer_settings(settings) | {"columns": column_choices(columns)}
    deliver(open_model(folder).score(stimuli, target, composer, **choices), out, as_json)


def suggest(
    folder: Folder,
    context: Annotated[str, typer.Argument(help='A sentence with a blank: "The chef chopped the ___".')],
    role: Annotated[str | None, typer.Option(help="The role to fill, if the context is words with roles.")] = None,
    top: Annotated[int, typer.Option(min=1, help="How many sets of three.")] = 5,
    offensive: Annotated[bool, typer.Option("--offensive", help="Offer slurs and sexual terms too.")] = False,
    settings: Settings = None,
    as_json: Json = False,
) -> None:
    """Propose typical, atypical and anomalous fillers, matched on frequency and length."""
    show(open_model(folder).suggest(context, role, top, offensive, **composer_settings(settings)), as_json)


def _sentences(sentence: str | None, file: Path | None) -> list[str]:
    from degsem.reading.sheets import read_text

    if (sentence is None) == (file is None):
        raise DegsemError("Give either a sentence after DIR, or --file FILE.")
    lines = [line.rstrip() for line in read_text(file).split("\n") if line.strip()] if file else [str(sentence)]
    if not lines:
        raise DegsemError(f"{file} has no sentences.")
    return lines


def plausibility(
    folder: Folder,
    sentence: Sentence = None,
    file: Lines = None,
    composer: Composer = "events",
    settings: Settings = None,
    as_json: Json = False,
) -> None:
    """Score how plausible a whole sentence is."""
    texts = [text.strip() for text in _sentences(sentence, file)]
    rows = open_model(folder).plausibility(texts, composer, **composer_settings(settings))
    show(rows if file else rows[0], as_json)


def trace(
    folder: Folder,
    sentence: Sentence = None,
    file: Lines = None,
    regions: Annotated[bool, typer.Option("--regions", help="A row for each whitespace region, not token.")] = False,
    carry: Annotated[
        str,
        typer.Option(
            help="How far context reaches: a sentence, a line of text, or all lines.", metavar="sentence|text|all"
        ),
    ] = "text",
    out: Out = None,
    composer: Composer = "events",
    settings: Settings = None,
    as_json: Json = False,
) -> None:
    """Give each word's fit with the words before it, to be set against reading times."""
    check_output(out, file, folder)
    choices: dict[str, Any] = composer_settings(settings) | {"regions": regions, "carry": carry}
    deliver(open_model(folder).trace(_sentences(sentence, file), composer, **choices), out, as_json)


def explain(
    folder: Folder,
    sentence: Annotated[str, typer.Argument(help=_SENTENCE)],
    other: Annotated[str | None, typer.Argument(help="A second sentence, to take their similarity apart.")] = None,
    html: Annotated[Path | None, typer.Option(help="Also write an offline page.")] = None,
    top: Top = 8,
    composer: Composer = "events",
    settings: Settings = None,
    as_json: Json = False,
) -> None:
    """Show the active context word by word."""
    from degsem.queries.explanation import explanation, explanation_lines

    check_output(html, folder)
    scorer = open_model(folder).scorer(composer, **composer_settings(settings))
    found = explanation(scorer, sentence, other, top)
    if html:
        from degsem.pages.explain import explain_page

        write_file(html, explain_page(scorer, [sentence] if other is None else [sentence, other], top))
    if as_json:
        print_json(found)
    else:
        print(*explanation_lines(found), sep="\n")
