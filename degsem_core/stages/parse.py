"""Raw text to CoNLL-U, in two steps.

The first streams each file into chunks of even size, so that even one huge archive spreads over tasks.
The second parses each chunk into a file of its own. Parsed files are never deleted or written again.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, groupby, islice

import pyarrow as pa

from degsem_core import parsers
from degsem_core.base.errors import DegsemError
from degsem_core.base.manifest import Output, read_output
from degsem_core.base.notices import say
from degsem_core.base.storage import Place, fingerprint
from degsem_core.config import Parser
from degsem_core.corpus.blocks import source_comment
from degsem_core.corpus.files import CorpusFile
from degsem_core.corpus.passages import Passage
from degsem_core.corpus.pieces import Shard
from degsem_core.corpus.raw import READERS, prose, read_passages
from degsem_core.engine.workspace import Facts, Workspace

_READING_SHARE = 0.01  # of the stage's time
_RECORD = "parser.json"


def parse_corpus(space: Workspace, files: Sequence[CorpusFile]) -> Output | None:
    raw = [file for file in files if file.format in READERS]
    if not raw:
        return None
    settings, earlier = space.config.parser, read_output(space.root / "parsed")
    if earlier and _would_do(earlier, settings) and not (work := _Work(space, earlier.folder, raw)).is_left():
        settings = settings.updated(earlier.settings["parser"])
        say("parse: up to date")
    else:
        settings = _choose_parser(settings, earlier)
        work = _Work(space, _folder_of(space, settings, earlier), raw)
        work.finish(settings)

    folder, chunks, present = work.folder, _chunks(work.reports), work.folder.sizes()
    for chunk in chunks:
        if _text(chunk) in present:
            (folder / _text(chunk)).remove()
    sizes = {_conllu(chunk): present[_conllu(chunk)] for chunk in chunks}
    prose_lengths = dict(name.split("/")[1].split("+") for name in present if name.startswith("characters/"))
    facts = {"characters": sum(int(prose_lengths.get(chunk, size)) for chunk, size in chunks.items())}
    facts |= {"parser": (folder / _RECORD).read_json()} if _RECORD in present else {}
    output = Output("parsed", fingerprint(folder.name, sizes), folder, {"parser": settings.model_dump()}, facts, sizes)
    space.check_lock()
    output.commit()
    return output


def _would_do(earlier: Output, settings: Parser) -> bool:
    used = earlier.settings["parser"]
    return (used["name"], used["entities"]) == (settings.name, settings.entities) and settings.model in (
        None,
        used["model"],
    )


def _choose_parser(settings: Parser, earlier: Output | None) -> Parser:
    """A build that names no model stays with the one that it began with, while that is installed."""
    if earlier and settings.model is None and _would_do(earlier, settings):
        with suppress(DegsemError):
            return parsers.resolve(settings.updated({"model": earlier.settings["parser"]["model"]}))
    return parsers.resolve(settings)


def _folder_of(space: Workspace, settings: Parser, earlier: Output | None) -> Place:
    """One folder holds the work of one release of one model, so that no build mixes two."""
    root, record = space.root / "parsed", parsers.identity(settings)
    recorded = {folder: (folder / _RECORD).read_json() for folder in root.children() if (folder / _RECORD).exists()}
    folder = next((folder for folder, theirs in recorded.items() if theirs == record), root / fingerprint(record))
    # Format 1 kept no record. Its folder was named after the settings, and its manifest names the model.
    unrecorded = root / fingerprint(space.config.parser.model_dump(exclude={"shard_characters"}))
    if earlier and earlier.folder not in recorded and _would_do(earlier, settings):
        folder = earlier.folder
    elif not earlier and unrecorded.exists():
        folder = unrecorded
    if earlier and earlier.folder != folder:
        say(f"parse: the parser is now {settings} {record['release']}. What another one parsed is kept, but not used")
    (folder / _RECORD).write_json(record)
    return folder


class _Work:
    """What is left to do in a parser's folder."""

    def __init__(self, space: Workspace, folder: Place, files: Sequence[CorpusFile]) -> None:
        self._space, self.folder, self._present = space, folder, folder.sizes()
        self.reports, self._shards = space.plan(folder, files)
        lost = [report for report in self.reports if any(_is_lost(chunk, self._present) for chunk in report["chunks"])]
        for report in lost:
            (folder / "done" / f"{report['key']}.json").remove()
        if lost:
            self.reports, self._shards = space.plan(folder, files)

    def _unparsed(self) -> dict[str, int]:
        return {chunk: size for chunk, size in _chunks(self.reports).items() if _conllu(chunk) not in self._present}

    def is_left(self) -> bool:
        return bool(self._shards or self._unparsed())

    def _measure(self, chunks: list[str]) -> tuple[float, int]:
        done = {f"conllu/{file.name}" for file in (self.folder / "conllu").children()}
        return sum(_conllu(chunk) in done for chunk in chunks) / max(len(chunks), 1), 0

    def finish(self, settings: Parser) -> None:
        cluster, folder = self._space.cluster, self.folder
        with cluster.stage("parse"):
            write = partial(_write_chunks, settings.shard_characters)
            self.reports += self._space.run_shards("reading text", _READING_SHARE, folder, self._shards, write)
            pending, share = self._unparsed(), 1 - _READING_SHARE * bool(self._shards)
            chunks, task = list(pending), partial(_parse_chunk, settings, folder)
            if cluster.is_local and (cards := parsers.card_count(settings)):
                # One worker a card, however many cores there are.
                cluster.lanes(share, task, chunks, cards, partial(self._measure, chunks))
            else:
                cluster.map("", share, lambda chunk: task(_assigned_card(), chunk), chunks, list(pending.values()), int)


def parsed_files(output: Output | None) -> list[CorpusFile]:
    if output is None:
        return []
    return [CorpusFile((output / name).url, size, "", format="conllu") for name, size in output.files.items() if size]


def _chunks(reports: list[Facts]) -> dict[str, int]:
    """Each chunk's name and its number of characters."""
    return dict(sorted(chunk for report in reports for chunk in report["chunks"].items()))


def _conllu(chunk: str) -> str:
    return f"conllu/{chunk}.conllu"


def _text(chunk: str) -> str:
    return f"text/{chunk}.parquet"


def _is_lost(chunk: str, present: dict[str, int]) -> bool:
    return _conllu(chunk) not in present and _text(chunk) not in present


def _write_chunks(characters: int, shard: Shard, folder: Place) -> Facts:
    passages: Iterable[Passage] = chain.from_iterable(map(read_passages, shard.pieces))
    if shard.limit:
        passages = islice(prose(passages), shard.limit)
    # Wikitext is slow to strip, so that is left to the parsing tasks.
    passages = chain.from_iterable([item] if item.kind == "wikitext" else prose([item]) for item in passages)
    chunks = {}
    for index, chunk in enumerate(_chunked(passages, characters)):
        name = f"{shard.key}-{characters}-{index:06d}"
        texts, kinds, sources = zip(*chunk, strict=True)
        (folder / _text(name)).write_table(pa.table({"text": texts, "kind": kinds, "source": sources}))
        chunks[name] = sum(map(len, texts))
    return {"chunks": chunks, "files": []}


def _chunked(passages: Iterable[Passage], characters: int) -> Iterator[list[Passage]]:
    held, size = [], 0
    for passage in passages:
        held.append(passage)
        size += len(passage.text)
        if size >= characters:
            yield held
            held, size = [], 0
    if held:
        yield held


def _assigned_card() -> int | None:
    from pyspark import TaskContext

    task = TaskContext.get()
    gpu = task and task.resources().get("gpu")
    return int(gpu.addresses[0]) if gpu else None


def _parse_chunk(settings: Parser, folder: Place, card: int | None, chunk: str) -> int:
    """Gives the number of tokens."""
    passages = list(prose(Passage(**row) for row in (folder / _text(chunk)).read_table().to_pylist()))
    parsed = zip(passages, parsers.load(settings, card).parse(passages), strict=True)
    by_source = groupby(parsed, key=lambda each: each[0].source)
    conllu = b"".join(source_comment(source) + b"".join(lines for _, lines in run) for source, run in by_source)
    # The count is in the file's name, so that a listing gives them all.
    (folder / f"characters/{chunk}+{sum(len(passage.text) for passage in passages)}").write_json(None)
    with (folder / _conllu(chunk)).create() as file:
        file.write(conllu)
    return conllu.count(b"\t") // 9
