"""Raw text to CoNLL-U, in two steps.

The first streams each file into chunks of even size, so that even one huge archive spreads over tasks.
The second parses each chunk into a file of its own. Parsed files are never deleted or written again.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice

import pyarrow as pa

from degsem_core import parsers
from degsem_core.base.manifest import Output, read_output
from degsem_core.base.notices import say
from degsem_core.base.storage import Place, fingerprint
from degsem_core.config import Parser
from degsem_core.corpus.files import CorpusFile
from degsem_core.corpus.passages import Passage
from degsem_core.corpus.pieces import Shard
from degsem_core.corpus.raw import READERS, prose, read_passages
from degsem_core.engine.workspace import Facts, Workspace

_READING_SHARE = 0.01  # of the stage's time


def parse_corpus(space: Workspace, files: Sequence[CorpusFile]) -> Output | None:
    raw = [file for file in files if file.format in READERS]
    if not raw:
        return None
    settings = space.config.parser
    identity = settings.model_dump(exclude={"shard_characters"})
    folder = space.root / "parsed" / fingerprint(identity)
    reports, shards = space.plan(folder, raw, space.config.input.limit)

    present = folder.sizes()
    lost = [report for report in reports if any(_is_lost(chunk, present) for chunk in report["chunks"])]
    for report in lost:
        (folder / "done" / f"{report['key']}.json").remove()
    if lost:
        reports, shards = space.plan(folder, raw, space.config.input.limit)

    if shards or any(_conllu(chunk) not in present for chunk in _chunks(reports)):
        settings = parsers.resolve(settings)
        with space.cluster.stage("parse"):
            write = partial(_write_chunks, settings.shard_characters)
            reports += space.run_shards("reading text", _READING_SHARE, folder, shards, write)
            pending = {chunk: size for chunk, size in _chunks(reports).items() if _conllu(chunk) not in present}
            task, share = partial(_parse_chunk, settings, folder), 1 - _READING_SHARE * bool(shards)
            space.cluster.map("", share, task, list(pending), list(pending.values()), tokens=int)
    else:
        earlier = read_output(folder.parent)
        same = earlier and earlier.folder == folder
        settings = settings.updated(earlier.settings["parser"]) if earlier and same else settings
        say("parse: up to date")

    chunks = _chunks(reports)
    present = folder.sizes()
    for chunk in chunks:
        if _text(chunk) in present:
            (folder / _text(chunk)).remove()
    sizes = {_conllu(chunk): present[_conllu(chunk)] for chunk in chunks}
    facts = {"characters": sum(chunks.values())}
    output = Output("parsed", fingerprint(sizes), folder, {"parser": settings.model_dump()}, facts, sizes)
    output.commit()
    return output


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
        texts, kinds = zip(*chunk, strict=True)
        (folder / _text(name)).write_table(pa.table({"text": texts, "kind": kinds}))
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


def _parse_chunk(settings: Parser, folder: Place, chunk: str) -> int:
    """Gives the number of tokens."""
    passages = list(prose(Passage(**row) for row in (folder / _text(chunk)).read_table().to_pylist()))
    conllu = b"".join(parsers.load(settings).parse(passages))
    with (folder / _conllu(chunk)).create() as file:
        file.write(conllu)
    return conllu.count(b"\t") // 9
