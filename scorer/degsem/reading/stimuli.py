"""Users' own items: a two-column file of pairs, or the rows of a table of stimuli."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from degsem.reading.cells import Cell, is_missing, read_cell
from degsem.reading.columns import FIRST, SECOND, TARGET, TEXT, Cells, Reading
from degsem.reading.headers import header_key
from degsem.reading.lexicon import Lexicon, log
from degsem.reading.roles import default_class, is_noun_headed
from degsem.reading.sentences import Clause, Sentence, SentenceReader, is_structured
from degsem.reading.sheets import read_sheet
from degsem.reading.targets import Item, read_targets, unscored


def read_pairs(path: str | Path) -> tuple[list[str], list[str]]:
    """A header is optional, and known by its names."""
    sheet = read_sheet(path, (*FIRST, *SECOND, *TEXT, *TARGET), spaces=False)
    top, below = sheet.rows[0], sheet.rows[1:]
    if not sheet.header and sum(map(bool, top.cells)) == 1 and len(top.cells) > 1:
        raise top.fault("this is a title or half a pair. Remove it, or put a header (a, b) below it.")
    if (
        sheet.header
        and len(list(filter(None, sheet.header))) > 2
        and None in (sheet.column(*FIRST, *TEXT), sheet.column(*SECOND, *TARGET))
    ):
        raise top.fault("name the two columns sentence1 and sentence2, or context and candidate.")
    first, second = sheet.columns(FIRST + TEXT, SECOND + TARGET)
    for row in sheet.rows:
        if len(row.cells) <= max(first, second) or (
            not sheet.header and any(row.cells[2:]) and sheet.delimiter != "\t"
        ):
            raise row.fault("a pair is two columns with a tab between them.")
    if sheet.header:
        log.warning("Read the columns %r and %r.", sheet.header[first], sheet.header[second])
    elif below and all(is_structured(row.cells[1]) for row in below) and not is_structured(top.cells[1]):
        log.warning("Line %d is read as a pair. If it is a header, name the columns a and b.", top.line)
    return present([row.cells[first] for row in sheet.rows]), present([row.cells[second] for row in sheet.rows])


def present(cells: Sequence[str]) -> list[str]:
    """With nothing in place of NA."""
    return ["" if is_missing(cell) else cell for cell in cells]


def fit_items(reader: SentenceReader, table: Cells, reading: Reading) -> list[Item]:
    """For the shapes in which a row has one word to score."""
    if reading.shape == "roles":
        return role_items(reader.lexicon, table, reading.columns)
    texts, target = reading.name("sentence") or "", reading.name("target")
    targets = table[target] if target else [""] * len(table[texts])
    return read_targets(reader, table[texts], targets, are_contexts=header_key(texts) == "context")


def role_items(lexicon: Lexicon, table: Cells, roles: Mapping[str, str]) -> list[Item]:
    """`roles` are by column, and the last is the one to score."""
    noun_headed = is_noun_headed(list(roles.values()))
    read = cache(lambda text, role: read_cell(lexicon, text, default_class(role, noun_headed), lexicon.role(role)))
    columns = [[read(text, role) for text in table[name]] for name, role in roles.items()]
    return [_role_item(cues, target) for *cues, target in zip(*columns, strict=True)]


def _role_item(cues: list[Cell], target: Cell) -> Item:
    if misleading := [cell for cell in (*cues, target) if cell.is_misleading]:
        return unscored(misleading[0].note)
    if not target.word:
        return unscored("the target is missing")
    if target.word.is_pronoun:
        return unscored("the target is a pronoun")
    words = [cell.word for cell in cues if cell.word]
    context = Sentence.of([word for word in words if not word.is_pronoun])
    if len(context.words) < len(words):
        context = context._replace(parsed=(Clause(tuple(words)),))
    return Item(context, target.word, tuple(cell.note for cell in (*cues, target) if cell.note))
