"""Users' own items: a two-column file of pairs, or a table of stimuli that comes back with scores."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from degsem.reading.roles import as_role, default_class, is_noun_headed
from degsem.reading.sentences import FitItems, Sentence, SentenceReader, is_structured
from degsem.reading.sheets import Row, header_key, is_number, read_sheet
from degsem_core.base.errors import DegsemError, unknown

FIRST = ("sentence1", "sentencea", "a", "first", "s1", "text1", "texta", "left", "word1")
SECOND = ("sentence2", "sentenceb", "b", "second", "s2", "text2", "textb", "right", "word2")
CONTEXT, CANDIDATE = ("context",), ("candidate", "filler")
_ROLE_COLUMNS = {
    "nsubj": ("subject", "subj", "agent"),
    "root": ("verb", "predicate"),
    "obj": ("object", "patient", "theme"),
    "obl": ("instrument", "location", "time", "recipient", "oblique"),
    "amod": ("adjective",),
}


def column_role(name: str) -> str | None:
    return as_role(name) or next((role for role, words in _ROLE_COLUMNS.items() if header_key(name) in words), None)


def read_pairs(path: str | Path) -> tuple[list[str], list[str]]:
    """A header is optional. It is known by its names, or by having no roles where all the rows have."""

    def is_header(cells: list[str], below: list[Row]) -> bool:
        keys = set(map(header_key, cells))
        wordy = all(len(cell.split()) <= 1 and ":" not in cell for cell in cells)
        return bool(keys & {*FIRST, *CONTEXT} and keys & {*SECOND, *CANDIDATE}) or (
            wordy and bool(below) and all(is_structured(" ".join(row.cells[1:2])) for row in below)
        )

    sheet = read_sheet(path, is_header, spaces=False)
    if not sheet.header and sum(map(bool, sheet.rows[0].cells)) == 1 and len(sheet.rows[0].cells) > 1:
        raise sheet.rows[0].fault("this is a title or half a pair. Remove it, or put a header (a, b) below it.")
    first, second = sheet.columns(FIRST + CONTEXT, SECOND + CANDIDATE)
    for row in sheet.rows:
        if len(row.cells) <= max(first, second) or (
            not sheet.header and any(row.cells[2:]) and sheet.delimiter != "\t"
        ):
            raise row.fault("a pair is two columns with a tab between them.")
    return [row.cells[first] for row in sheet.rows], [row.cells[second] for row in sheet.rows]


def named_column(table: Mapping[str, Sequence[str]], keys: Sequence[str]) -> Sequence[str] | None:
    return next((cells for name, cells in table.items() if header_key(name) in keys), None)


def fit_items(reader: SentenceReader, table: Mapping[str, Sequence[str]], target: str | None = None) -> FitItems:
    texts, candidates = named_column(table, CONTEXT), named_column(table, CANDIDATE)
    if texts is None or candidates is None:
        return _role_columns(reader, table, target)
    return reader.read_fit_items(texts, candidates)


def _role_columns(reader: SentenceReader, table: Mapping[str, Sequence[str]], target: str | None) -> FitItems:
    """The last column that is named after a role holds the candidate, unless `target` names another."""
    # A column called `time` may hold reading times.
    worded = [name for name, cells in table.items() if 2 * sum(map(is_number, cells)) <= len(cells)]
    roles = {name: role for name in table if (role := column_role(name)) and (role != "obl" or name in worded)}
    if len(roles) < 2:
        raise DegsemError(
            "A table of stimuli has the columns context and candidate, or sentence1 and sentence2, or a column "
            f"for each role (subject, verb, object, obl:with...). This one has: {', '.join(table)}."
        )
    wanted = [name for name in roles if not target or header_key(name) == header_key(target)]
    if not wanted:
        raise unknown("target column", str(target), roles)
    noun_headed = is_noun_headed(list(roles.values()))
    words = {
        name: [
            reader.lexicon.word(cell, default_class(role, noun_headed), role) if cell else None for cell in table[name]
        ]
        for name, role in roles.items()
    }
    candidates = words.pop(wanted[-1])
    return [Sentence.of([word for word in row if word]) for row in zip(*words.values(), strict=True)], candidates
