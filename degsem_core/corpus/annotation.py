"""Refusing a parsed file whose annotation would be misread, from its first sentences."""

import re
from collections import Counter

from degsem_core.base.errors import DegsemError
from degsem_core.corpus import tags
from degsem_core.corpus.parsed import NO_LEMMA, Layout
from degsem_core.corpus.tags import Rel, Tag

_MOST_UNKNOWN_LABELS = 0.1
_FEWEST_TO_JUDGE = 10
_PARSE_AGAIN = "To have its words parsed again, give --format unparsed-conll."


def check_annotation(lines: list[str], layout: Layout, url: str) -> None:
    rows = [row for line in lines if len(row := line.split("\t")) == layout.width and row[layout.id].isdigit()]
    # A treebank may blank out the words that it cannot distribute.
    if rows := [row for row in rows if row[layout.form] != "_"]:
        hint = _PARSE_AGAIN * (layout.id == 0)
        if problem := _lemma_problem(rows, layout) or _label_problem(rows, layout):
            raise DegsemError(f"{url} {problem} {hint}".strip())


def _lemma_problem(rows: list[list[str]], layout: Layout) -> str | None:
    if 2 * sum(row[layout.lemma] in NO_LEMMA[:2] for row in rows) > len(rows):
        return "has no lemmas, so `sold` and `sells` would be two words."
    inflected = [row for row in rows if {"NNS", "VBZ", "VBD", "VBG"} & set(row[layout.tag[0] : layout.tag[1] + 1])]
    inflected = [row for row in inflected if re.search("(s|ed|ing)$", row[layout.form])]
    forms = {row[layout.form].lower() for row in inflected}
    if len(forms) >= _FEWEST_TO_JUDGE and all(
        row[layout.lemma].lower() == row[layout.form].lower() for row in inflected
    ):
        return "has no lemmas: that column only repeats the words."
    return None


def _label_problem(rows: list[list[str]], layout: Layout) -> str | None:
    if layout.head is None or layout.vertical:
        return None
    labels = [row[layout.head + 1] for row in rows]
    unknown = Counter(label for label in labels if not tags.is_known_label(label))
    if unknown.total() > max(_MOST_UNKNOWN_LABELS * len(rows), 1):
        examples = ", ".join(label for label, _ in unknown.most_common(4))
        return (
            f"has dependency labels such as {examples}. Only those of UD, Stanford's basic scheme and spaCy are read."
        )
    arguments = [
        row for row, label in zip(rows, labels, strict=True) if tags.relation(label) in (Rel.SUBJECT, Rel.OBJECT)
    ]
    written = ["\t".join(row[layout.tag[0] : layout.tag[1] + 1]) for row in arguments]
    if (
        len(set(written)) > 1
        and all(layout.read_tag(each) == Tag.OTHER for each in written)
        and len(written) >= _FEWEST_TO_JUDGE
    ):
        return f"has part-of-speech tags such as {written[0].split()[0]}. Only Universal and Penn tags are read."
    return None
