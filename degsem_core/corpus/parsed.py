"""Parsed formats: where each keeps its columns, and how a block of any of them becomes the token table."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow.compute as pc

from degsem_core.base import limits
from degsem_core.base.arrays import Array, find, join, run_lengths
from degsem_core.base.columns import Coded
from degsem_core.corpus import conll2008, entities, tags
from degsem_core.corpus.grid import Grid
from degsem_core.corpus.tags import Rel
from degsem_core.corpus.tokens import EnhancedArcs, Fault, Tokens

_NOT_A_NUMBER, _NOT_A_WORD = -1, -2
# spaCy makes a token of a line break, which then breaks its own line.
_SPACE_TOKEN = re.compile(rb"^(\d+)\t\s+(?=SPACE\t)", re.MULTILINE)
NO_LEMMA = ("_", "", "<unknown>")


@dataclass(frozen=True)
class Layout:
    """Column positions, from 0."""

    width: int
    id: int
    form: int
    lemma: int
    tag: tuple[int, int]
    head: int | None  # the label follows it; None where there is only an enhanced graph
    entity: int | None = None
    enhanced: int | None = None
    first_id: int = 1
    read_tag: Callable[[str], int] = tags.penn_tag
    read_entity: Callable[[str], int] = entities.entity
    vertical: bool = False  # <s> tags part the sentences, not blank lines
    spaces_separate: bool = False


LAYOUTS = {
    "conllu": Layout(
        10, 0, 1, 2, (3, 5), head=6, entity=9, enhanced=8, read_tag=tags.conllu_tag, read_entity=entities.misc_entity
    ),
    "corenlp": Layout(7, 0, 1, 2, (3, 3), head=5, entity=4),
    "pisa": Layout(6, 0, 1, 2, (3, 3), head=None, entity=4, enhanced=5, spaces_separate=True),
    "pukwac": Layout(6, 3, 0, 1, (2, 2), head=4, vertical=True),
    # DepCC's ninth column is collapsed, not enhanced: it shares no argument, so the basic tree is read.
    "depcc": Layout(10, 0, 1, 2, (4, 4), head=6, entity=9, first_id=0),
}
LAYOUTS["conllup"] = LAYOUTS["conllu"]  # its columns are put in that order as it is read


class _Sentences:
    """The word lines of a block, grouped into sentences, from which malformed ones can be struck."""

    def __init__(self, grid: Grid, layout: Layout, limit: int | None) -> None:
        whole = grid.width == layout.width
        if layout.vertical:
            separator = grid.blank | (~whole & (grid.initial == ord("<")))
            lines = np.flatnonzero(~separator)
        else:
            separator = grid.blank
            lines = np.flatnonzero(~separator & (grid.initial != ord("#")))
        whole = whole[lines]
        ids = np.full(len(lines), _NOT_A_NUMBER)
        ids[whole] = grid.column(lines[whole], layout.id).map(_number, np.int32)
        is_word = ids != _NOT_A_WORD
        self.other_lines = lines[~is_word]  # ranges of words, and empty nodes
        self.lines, self.number, whole = lines[is_word], ids[is_word] + 1 - layout.first_id, whole[is_word]

        opens = np.diff(np.cumsum(separator)[self.lines], prepend=-1) > 0
        # Files that were joined without a blank line between them.
        opens[1:] |= (self.number[1:] == 1) & (self.number[:-1] > 1)
        starts = np.flatnonzero(opens)
        if limit is not None and len(starts) > limit:
            starts, stop = starts[:limit], starts[limit]
            self.lines, self.number, whole, opens = self.lines[:stop], self.number[:stop], whole[:stop], opens[:stop]
        self.count = len(starts)
        self.length = run_lengths(starts, len(opens))
        self.sentence = np.repeat(np.arange(self.count), self.length)
        self.first_line = self.lines[starts]
        self.faults: list[Fault] = []
        out_of_order = self.number != np.arange(len(opens)) - starts[self.sentence] + 1
        self.strike(
            {f"a line does not have {layout.width} columns": ~whole, "token ids are out of order": out_of_order}
        )

    def strike(self, bad_tokens: dict[str, Array]) -> bool:
        """Drop the sentences of the marked tokens, each for its first reason. Say whether there were any."""
        struck = np.zeros(self.count, bool)
        for reason, bad in bad_tokens.items():
            found = np.unique(self.sentence[bad])
            self.faults += [Fault(int(n), int(self.first_line[n]), reason) for n in found[~struck[found]]]
            struck[found] = True
        if struck.any():
            kept = ~struck[self.sentence]
            self.lines, self.number, self.sentence = self.lines[kept], self.number[kept], self.sentence[kept]
        return bool(struck.any())

    def rows(self, ids: Array, tokens: Array | slice = slice(None)) -> Array:
        """The table rows of ids within the sentences of some tokens. Id 0 is the token itself."""
        return np.arange(len(self.number))[tokens] + np.where(ids > 0, ids - self.number[tokens], 0)


def read_tokens(data: bytes, format: str, forms: bool = False, limit: int | None = None) -> Tokens:
    """The token table of a block of whole sentences, or of the first `limit` of them."""
    layout = LAYOUTS[format]
    grid = Grid(data.replace(b" ", b"\t") if layout.spaces_separate else data, layout.width)
    sentences = _Sentences(grid, layout, limit)
    if sentences.faults and b"\tSPACE\t" in data and (mended := _SPACE_TOKEN.sub(rb"\1\t_\t_\t", data)) != data:
        return read_tokens(mended, format, forms, limit)
    tree = None
    while tree is None:
        tree = _read_tree(grid, layout, sentences)
    head, label, enhanced = tree

    lines = sentences.lines
    lemma = grid.column(lines, layout.lemma)
    missing = np.flatnonzero(lemma.is_in(NO_LEMMA))
    if len(missing):
        lemma = lemma.replace(missing, grid.column(lines[missing], layout.form).strings())
    tag = grid.column(lines, *layout.tag).map(layout.read_tag)
    entity = _read_entities(grid, layout, sentences, np.flatnonzero(tag == tags.Tag.NAME))
    tokens = Tokens(
        sentence=sentences.sentence,
        number=sentences.number,
        lemma=lemma.transform(pc.utf8_lower),
        tag=tag,
        head=head,
        relation=label.map(tags.relation),
        entity=entity,
        enhanced=enhanced,
        sentence_count=sentences.count,
        first_line=sentences.first_line,
        form=grid.column(lines, layout.form) if forms else None,
        faults=sorted(sentences.faults, key=lambda fault: fault.sentence),
    )
    if layout.vertical:
        conll2008.relabel(tokens, label)
    tokens.relation[head == np.arange(len(head))] = Rel.OTHER
    return tokens


def _read_entities(grid: Grid, layout: Layout, sentences: _Sentences, names: Array) -> Array:
    lines, entity = sentences.lines, np.zeros(len(sentences.lines), np.int8)
    if layout.entity is None:
        return entity
    own = grid.column(lines[names], layout.entity)
    entity[names] = own.map(layout.read_entity)
    if entities.has_mentions(own):
        entity[names] = np.maximum(entity[names], entities.mention_entities(grid.column(lines, layout.entity))[names])
    # Stanza labels "Ana's" as a whole, on the line above `Ana`.
    in_range = names[(entity[names] == 0) & (find(sentences.other_lines, lines[names] - 1) >= 0)]
    entity[in_range] = grid.column(lines[in_range] - 1, layout.entity).map(layout.read_entity)
    return entity


def _read_tree(grid: Grid, layout: Layout, sentences: _Sentences) -> tuple[Array, Coded, EnhancedArcs | None] | None:
    """Heads, labels and the enhanced graph; or None, after striking the sentences in which they are broken."""
    lines, length = sentences.lines, sentences.length[sentences.sentence]
    if layout.head is None:
        assert layout.enhanced is not None
        primary = grid.column(lines, layout.enhanced)
        ids = primary.map(lambda cell: _primary_edge(cell)[0], np.int32)
        label = Coded.of([_primary_edge(cell)[1] for cell in primary.values.to_pylist()])[primary.codes]
    else:
        arcs = grid.column(lines, layout.head, layout.head + 1)
        ids = arcs.map(_number, np.int32)
        ids = np.where(ids < 0, ids, ids + 1 - layout.first_id)
        label = arcs.transform(lambda cells: pc.list_element(pc.split_pattern(cells, "\t"), 1))
    if sentences.strike({"a head is not a number": ids < 0, "a head is out of range": ids > length}):
        return None

    head = sentences.rows(ids)
    if layout.head is not None:
        is_root = ids == (sentences.number if layout.first_id == 0 else 0)
        if sentences.strike({"the heads form a cycle": ~is_root[_furthest_ancestor(head)]}):
            return None
    if layout.enhanced is None:
        return head, label, None

    filled = np.flatnonzero(grid.is_filled(lines, layout.enhanced))
    cells = grid.column(lines[filled], layout.enhanced)
    edges = [(code, *edge) for code, cell in enumerate(cells.values.to_pylist()) for edge in _edges(cell)]
    if not edges:
        return head, label, None
    codes, edge_ids, labels = zip(*edges, strict=True)
    token, edge = join(cells.codes, np.array(codes))
    dependent, ids = filled[token], np.array(edge_ids)[edge]
    broken = np.zeros(len(lines), bool)
    broken[dependent[(ids < 0) | (ids > length[dependent])]] = True
    if sentences.strike({"an enhanced head is out of range": broken}):
        return None
    return head, label, EnhancedArcs(sentences.rows(ids, dependent), dependent, Coded.of(labels)[edge])


def _furthest_ancestor(head: Array) -> Array:
    """Each token's root, by pointer doubling; a token on or under a cycle ends on the cycle."""
    for _ in range(max(len(head), limits.SENTENCE_TOKENS).bit_length()):
        head, before = head[head], head
        if np.array_equal(head, before):
            break
    return head


@lru_cache(maxsize=1 << 16)
def _number(text: str) -> int:
    """The number in the first of some tab-separated fields."""
    text = text.partition("\t")[0]
    if text.isascii() and text.isdigit() and len(text) < 9:
        return int(text)
    return _NOT_A_WORD if re.fullmatch(r"\d+[-.]\d+", text) else _NOT_A_NUMBER


def _edges(cell: str) -> list[tuple[int, str]]:
    """`4:nsubj|6:obl:in` or Pisa's `nsubj=4,nmod:in=6`, without edges to empty nodes."""
    if cell[0].isdigit():
        pairs = [item.partition(":")[::2] for item in cell.split("|")]
    else:
        # CoreNLP marks a copy of a node with primes.
        pairs = [(head, label) for label, head in re.findall(r"([^,=]+)=(\d+)'*", cell)]
    return [(_number(head), label) for head, label in pairs if _number(head) != _NOT_A_WORD]


def _primary_edge(cell: str) -> tuple[int, str]:
    """The edge of a Pisa token that a basic tree would have: enhancement mostly adds arguments."""
    edges = _edges(cell) if cell else []
    arguments = (Rel.SUBJECT, Rel.PASSIVE_SUBJECT, Rel.OBJECT)
    return min(edges, key=lambda edge: (edge[0] != 0, tags.relation(edge[1]) in arguments), default=(_NOT_A_NUMBER, ""))
