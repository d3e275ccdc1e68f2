"""CoNLL-U Plus, whose first line names its columns."""

import re

from degsem_core.base.errors import DegsemError

STANDARD = ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"]
_NEEDED = ("ID", "FORM", "LEMMA", "HEAD", "DEPREL")


def named_columns(start: str) -> list[str]:
    """From the beginning of a file; none if it does not name them."""
    found = re.match(r"\W*global\.columns\s*=([^\r\n]*)", start)
    return found[1].upper().split() if found else []


def check_columns(columns: list[str], url: str) -> None:
    missing = [name for name in _NEEDED if name not in columns] + ["UPOS or XPOS"] * (
        not {"UPOS", "XPOS"} & set(columns)
    )
    if missing:
        raise DegsemError(f"{url} is CoNLL-U Plus without the columns {', '.join(missing)}, which events need.")


def as_conllu(text: bytes, columns: list[str]) -> bytes:
    """A column of named entities takes the place of MISC. A line of another width is left to be found malformed."""
    entity = next((name for name in columns if re.fullmatch(r"(\w+:)?(NER?|ENTITY)", name)), "MISC")
    places = [columns.index(name) if name in columns else -1 for name in (*STANDARD[:-1], entity)]

    def reordered(line: bytes) -> bytes:
        cells = [*line.rstrip().split(b"\t"), b"_"]
        if line.startswith(b"#") or not line.strip():
            return line
        return b"\t".join([cells[place] for place in places] if len(cells) == len(columns) + 1 else cells[:2])

    return b"\n".join(map(reordered, text.split(b"\n")))
