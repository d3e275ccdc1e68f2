"""Telling a file's format from its first bytes."""

import codecs
import json
import re
from collections.abc import Callable
from dataclasses import replace

from degsem_core.base.errors import DegsemError
from degsem_core.corpus import conllu_plus
from degsem_core.corpus.annotation import check_annotation
from degsem_core.corpus.files import CorpusFile, compression_of, decompressed, digest_of, reading
from degsem_core.corpus.parsed import LAYOUTS

_SAMPLE_BYTES = 1 << 15
_SAMPLE_LINES = 200
_FIELD = r"[^\t]*"
_TEN_COLUMNS = rf"[\d.-]+(\t{_FIELD}){{9}}"


class _Sample:
    def __init__(self, text: str) -> None:
        self.text = text.lstrip()
        self.lines = [line.rstrip(" \t") for line in re.split(r"[\r\n]+", text) if line.strip()][:_SAMPLE_LINES]
        self.rows = [line for line in self.lines if not re.match(r"#|</?\w[^\t]*>$", line)]
        self.columns = [] if (named := conllu_plus.named_columns(text)) == conllu_plus.STANDARD else named
        self.vertical = bool(re.search(r"^<s[ >]", text, re.MULTILINE))
        self.counts_from_zero = sum(row.startswith("0\t") for row in self.rows) > 0.5 * sum(
            row.startswith("1\t") for row in self.rows
        )

    def mostly(self, pattern: str) -> bool:
        return 2 * sum(bool(re.fullmatch(pattern, row)) for row in self.rows) >= len(self.rows) > 0

    def has_root(self, name: str) -> bool:
        return bool(re.match(rf"(<\?.*?\?>\s*|<!--.*?-->\s*|<!DOCTYPE[^<>]*(\[.*?\])?>\s*)*<{name}\b", self.text, re.S))


def _is_json_lines(sample: _Sample) -> bool:
    if not re.match(r'\{\s*"', sample.text):
        return False
    try:
        return isinstance(json.loads(sample.lines[0]), dict)
    except (ValueError, RecursionError):
        return len(sample.lines) == 1  # one document may be longer than the sample


def _is_prose(sample: _Sample) -> bool:
    """Text that is no table, markup or data, all of which would parse into nonsense without complaint."""
    table = sample.mostly(rf"{_FIELD}\t{_FIELD}\t.*") or sample.mostly(r"\d+([ ,;]+[^ ,;]+){3,9}[ ,;]+(_|\d+[ ,;]+\w+)")
    markup = re.match(r'<[?!]|<(html|corpus|text|TEI|root)\b|<\w+>\s*<|[\[{]\s*["{]', sample.text, re.IGNORECASE)
    return not (table or markup or re.search(r"[\x00-\x08]", sample.text))


_TESTS: dict[str, Callable[[_Sample], bool]] = {
    "conllu": lambda s: s.mostly(_TEN_COLUMNS) and not s.counts_from_zero and not _lacks_heads(s),
    "conllup": lambda s: bool(s.columns),
    "depcc": lambda s: s.mostly(_TEN_COLUMNS) and s.counts_from_zero,
    "corenlp": lambda s: s.mostly(rf"\d+(\t{_FIELD}){{4}}\t\d+\t{_FIELD}"),
    "pisa": lambda s: s.mostly(r"\d+([ \t][^ \t]+){4}[ \t][^ \t]+=\d+'*"),
    "pukwac": lambda s: s.vertical and s.mostly(rf"({_FIELD}\t){{3}}\d+\t\d+\t{_FIELD}"),
    "unparsed-conll": lambda s: _lacks_heads(s),
    "wacky": lambda s: s.vertical and s.mostly(rf"{_FIELD}\t{_FIELD}\t{_FIELD}"),
    "wikipedia": lambda s: s.has_root("mediawiki"),
    "bnc": lambda s: s.has_root("bncDoc"),
    "wikiextractor": lambda s: s.text.startswith("<doc "),
    "jsonl": _is_json_lines,
}
FORMATS = (*_TESTS, "parquet", "text")


def _lacks_heads(sample: _Sample) -> bool:
    return sample.mostly(rf"\d+(\t{_FIELD}){{4}}\t_\t_|[\d.-]+(\t{_FIELD}){{5}}\t_\t_(\t{_FIELD}){{2}}")


def identify(file: CorpusFile) -> CorpusFile:
    """The file with its format, compression and digest filled in. The format stays empty if it holds nothing."""
    with reading(file.url, file.encoding) as raw:
        compression, file = compression_of(raw), replace(file, digest=digest_of(file, raw))
        start = decompressed(raw).read(_SAMPLE_BYTES)
        if start.startswith(b"PAR1"):
            return replace(file, format=_choose(file, ["parquet"]))
        if start[257:262] == b"ustar":
            raise DegsemError(f"{file.url} is a tar archive. Unpack it, and give the folder.")
        if b"\0" in start and file.is_utf8 and not start.startswith((b"\xff\xfe", b"\xfe\xff")):
            raise DegsemError(f"{file.url} is a binary file, and fits no corpus format.")
        text = codecs.getincrementaldecoder(file.encoding)().decode(start, len(start) < _SAMPLE_BYTES)
    sample = _Sample(text.removeprefix("\ufeff"))
    if not sample.lines or (not sample.rows and not sample.text.startswith("<") and _only_conllu_comments(sample)):
        return replace(file, format="")
    fits = ["conllup"] if sample.columns else [name for name, test in _TESTS.items() if test(sample)]
    has_words_second = fits in (["conllu"], ["corenlp"], ["depcc"]) or sample.columns[1:2] == ["FORM"]
    if file.format == "unparsed-conll" and has_words_second:
        fits = [file.format]
    if not fits and _is_prose(sample) and not _named_as_data(file.url):
        fits = ["text"]
    format = _choose(file, fits)
    if format == "conllup":
        conllu_plus.check_columns(sample.columns, file.url)
        sample.rows = conllu_plus.as_conllu("\n".join(sample.rows).encode(), sample.columns).decode().split("\n")
    if format in LAYOUTS:
        check_annotation(sample.rows, LAYOUTS[format], file.url)
    return replace(file, format=format, compression=compression)


def _only_conllu_comments(sample: _Sample) -> bool:
    return all(re.match(r"#\s*(newdoc|newpar|sent_id|text|global)", line) for line in sample.lines)


def _named_as_data(url: str) -> bool:
    """Prose in a file that is named as a table is a damaged table, not something to parse."""
    return bool(re.search(r"\.(conll\w*|csv|tsv|xml|jsonl?|parquet)(\.(gz|bz2|xz|zst))?$", url, re.IGNORECASE))


def _choose(file: CorpusFile, fits: list[str]) -> str:
    if file.format in fits or (file.format == "text" and fits != ["parquet"]):
        return file.format
    if file.format:
        looks = f"it looks like {' or '.join(fits)}" if fits else "it fits no known format"
        raise DegsemError(f"{file.url} is not in the {file.format} format: {looks}.")
    if len(fits) > 1:
        raise DegsemError(f"{file.url} fits two formats, {' and '.join(fits)}. Choose one with --format.")
    if not fits:
        raise DegsemError(
            f"{file.url} fits no corpus format ({', '.join(FORMATS)}). Check its columns and that tabs separate "
            "them, or give --format text to parse it as plain text."
        )
    return fits[0]
