"""The sentences behind a build's events. They lie beside its participants, and are never part of a model.

Each row group of `sentences/` has the sentences of the same row group of `participants/`.
"""

import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial, reduce
from itertools import chain, islice, zip_longest
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from degsem_core.base import limits, names
from degsem_core.base.arrays import Array, ranges, run_starts
from degsem_core.base.errors import DegsemError
from degsem_core.base.manifest import Output, stage_beside

if TYPE_CHECKING:
    from degsem_core.corpus.blocks import Block
    from degsem_core.events.extract import Extraction

_WORD = pa.dictionary(pa.int32(), pa.string())
SCHEMA = pa.schema({"sentence": pa.int64(), "source": _WORD, "words": pa.list_(pa.field("element", _WORD, False))})
_GROUPS_AT_ONCE = 8
_NO_SPACE = re.compile(
    r" (?=[.,;:!?%)\]”]|['’](?:s|d|m|ll|re|ve)\b|n['’]t\b)|(?<=[(\[“$]) |(?<=\w) (?=- \w)|(?<=\w -) (?=\w)"
)


class Example(NamedTuple):
    text: str
    source: str
    event: str


def table(block: "Block", found: "Extraction", first_sentence: int) -> pa.Table:
    tokens = found.tokens
    assert tokens.form is not None
    sentence = tokens.sentence[found.head]
    sentence, lengths = sentence[run_starts(sentence)], tokens.sentence_lengths
    words = tokens.form[ranges((np.cumsum(lengths) - lengths)[sentence], lengths[sentence])].to_arrow()
    starts = np.append(0, np.cumsum(lengths[sentence])).astype(np.int32)
    columns = (
        sentence + first_sentence,
        block.sources(sentence).to_arrow(),
        pa.ListArray.from_arrays(starts, words, SCHEMA.field("words").type),
    )
    return pa.table(columns, schema=SCHEMA)


def events_beside(model: Output) -> Output:
    events = stage_beside(model, "events")
    if not events:
        raise DegsemError("A model holds no corpus text. Give the folder of the build that it came from.")
    if not events.table("sentences"):
        build = model.folder.parent.parent
        raise DegsemError(f"This build has not kept its sentences. To add them, run: degsem build --out {build}")
    return events


def find_examples(events: Output, wanted: Sequence[tuple[str, str]], top: int) -> list[Example]:
    """Sentences with an event that has all the lexemes in their roles. An empty role is any, and `obl` any `obl:*`.

    The corpus is searched in a fixed random order, so that a frequent event is soon found, and in many places.
    """
    parts = [
        (name, groups)
        for name, groups in sorted(events.facts["groups"].items())
        if name.replace("participants", "sentences") in events.files
    ]
    groups = [(name, group) for name, count in parts for group in range(count)]
    groups = [groups[index] for index in np.random.default_rng(0).permutation(len(groups))]

    def search() -> Iterator[Example]:
        with ThreadPoolExecutor(min(pa.cpu_count(), _GROUPS_AT_ONCE)) as threads:
            for start in range(0, len(groups), _GROUPS_AT_ONCE):
                found = threads.map(partial(_search, events, wanted, top), groups[start : start + _GROUPS_AT_ONCE])
                yield from filter(None, chain.from_iterable(zip_longest(*found)))  # one from each in turn

    return list(islice(search(), top))


def _search(events: Output, wanted: Sequence[tuple[str, str]], top: int, part: tuple[str, int]) -> list[Example]:
    name, group = part
    with (events / name).open() as file:
        participants = pq.ParquetFile(file, read_dictionary=["lexeme", "role"])
        lexeme = participants.read_row_group(group, ["lexeme"], use_threads=False)["lexeme"].combine_chunks()
        rows = [
            np.flatnonzero(lexeme.indices.to_numpy() == pc.index(lexeme.dictionary, each).as_py()) for each, _ in wanted
        ]
        if not len(rows[0]) or not _are_near(rows):
            return []
        rest = participants.read_row_group(group, ["sentence", "head", "role"], use_threads=False)
    role, sentence = rest["role"].combine_chunks(), rest["sentence"].to_numpy()
    event = sentence << 32 | rest["head"].to_numpy()
    rows = [own[_bear(role.take(own), each)] for own, (_, each) in zip(rows, wanted, strict=True)]
    matches = reduce(np.intersect1d, [np.unique(event[own]) for own in rows])
    if not len(matches := matches[run_starts(matches >> 32)][:top]):
        return []

    with (events / name.replace("participants", "sentences")).open() as file:
        texts = pq.ParquetFile(file, read_dictionary=["source", "words.list.element"]).read_row_group(
            group, use_threads=False
        )
    texts = texts.take(np.searchsorted(texts["sentence"].to_numpy(), matches >> 32)).to_pylist()
    members = [np.flatnonzero(event == each) for each in matches]
    spelt = [" ".join(map("{}:{}".format, lexeme.take(own).to_pylist(), role.take(own).to_pylist())) for own in members]
    return [
        Example(_NO_SPACE.sub("", " ".join(row["words"])), row["source"], each)
        for row, each in zip(texts, spelt, strict=True)
    ]


def _bear(roles: pa.Array, wanted: str) -> Array:
    return np.array([wanted in ("", role, names.base_role(role)) for role in roles.to_pylist()], bool)


def _are_near(rows: Sequence[Array]) -> bool:
    """An event's rows lie together, so in most row groups the other columns need not be read."""
    return all(
        (
            np.searchsorted(own, rows[0] - limits.PARTICIPANTS) < np.searchsorted(own, rows[0] + limits.PARTICIPANTS)
        ).any()
        for own in rows[1:]
    )
