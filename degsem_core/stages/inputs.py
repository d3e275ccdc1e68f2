"""The inventory of a build's files, kept so that later jobs and updates need not look for them again."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace

import pyarrow as pa

from degsem_core.base.errors import DegsemError
from degsem_core.base.manifest import MANIFEST, Output, read_output
from degsem_core.base.notices import say
from degsem_core.base.storage import Place
from degsem_core.config import Input, Source
from degsem_core.corpus.discover import NothingThere, list_files, without_doubles
from degsem_core.corpus.files import CorpusFile
from degsem_core.corpus.sniff import identify
from degsem_core.engine.partitioning import batched
from degsem_core.engine.workspace import Facts, Workspace, saved_config

_VERSION = 2
_FILES = "files.parquet"
_STRAYS_NAMED = 20
_MAY_BE_GIVEN = ("text", "unparsed-conll")


def inventory(output: Output | None) -> list[CorpusFile]:
    return [CorpusFile(**row) for row in (output / _FILES).read_table().to_pylist()] if output else []


@contextmanager
def undone_if_refused(space: Workspace) -> Iterator[None]:
    """A corpus or a setting that turns out to be bad does not become part of the build that it was given to."""
    earlier, config = read_output(space.root / "inputs"), saved_config(space.root)
    files = earlier and (earlier / _FILES).read_table()
    try:
        yield
    except DegsemError:
        if earlier and config:
            (earlier / _FILES).write_table(files)
            space.commit(earlier)
            replace(space, config=config).save_config()
        raise


def take_inventory(space: Workspace, sources: Sequence[Source], defaults: Input, add: bool, drop: bool) -> Output:
    """With `add`, the earlier files stay in it. With no sources they do too, and their own sources are listed again.

    Only with `drop` may a corpus that was built leave it, or be cut short.
    """
    earlier = read_output(space.root / "inputs")
    if not sources and earlier is None:
        raise DegsemError(f"No corpus was given, and {space.root} holds none yet.")
    known = _known_files(space, earlier)
    listed, strays = _list(sources, defaults) if sources else _list_again(known, defaults.limit)
    keeps_known = add or not sources
    listed, doubles = without_doubles(listed, known if keeps_known else ())
    files = _identify(space, listed, known)
    strays += [file.url for file in files if not file.format]
    files = _after_known([file for file in files if file.format], known, keeps_known)
    if not files:
        raise DegsemError(
            f"There is no text to read: {', '.join(strays[:3]) or sources[0].path} is empty or no corpus."
        )
    if not drop and any((space.root / stage / MANIFEST).exists() for stage in ("parsed", "events")):
        _refuse_to_lose(known, files, space.root)
    rows = [asdict(file) for file in files]

    def write(folder: Place) -> Facts:
        (folder / _FILES).write_table(pa.Table.from_pylist(rows))
        return {
            "sources": list(dict.fromkeys(file.source for file in files)),
            "formats": Counter(file.format for file in files),
            "bytes": sum(file.size for file in files),
            "limits": {file.source: file.limit for file in files if file.limit},
            "skipped": len(strays),
            "skipped_files": strays[:_STRAYS_NAMED],
            "doubles": len(doubles),
            "double_files": doubles[:_STRAYS_NAMED],
        }

    if earlier and not sources and inventory(earlier) == files:
        say("inputs: up to date")
        return earlier
    return space.stage("inputs", {}, [rows, strays, doubles], write, _VERSION, has_bar=False)


def _known_files(space: Workspace, earlier: Output | None) -> list[CorpusFile]:
    """Format 1 kept one limit, for all corpora, among the settings."""
    saved = saved_config(space.root)
    limit = saved and saved.input.limit
    return [replace(file, limit=limit) for file in inventory(earlier)] if limit else inventory(earlier)


def _list(sources: Sequence[Source], defaults: Input) -> tuple[list[CorpusFile], list[str]]:
    listings = [list_files(source, defaults) for source in sources]
    return [file for files, _ in listings for file in files], [url for _, strays in listings for url in strays]


def _list_again(known: list[CorpusFile], limit: int | None) -> tuple[list[CorpusFile], list[str]]:
    """Each source as it was given. A format that the content alone would not tell stays with its file."""
    files, strays = list[CorpusFile](), list[str]()
    for source, first in {file.source: file for file in known}.items():
        with suppress(NothingThere):
            found, stray = list_files(Source(path=source), Input(encoding=first.encoding, limit=limit or first.limit))
            files, strays = files + found, strays + stray
    given = {file.url: file.format for file in known if file.format in _MAY_BE_GIVEN}
    if gone := {file.url for file in known} - {file.url for file in files}:
        say(f"inputs: {len(gone):,} files such as {min(gone)} are gone or renamed. What was read from them stays")
    return [replace(file, format=given.get(file.url, "")) for file in files], strays


def _after_known(files: list[CorpusFile], known: list[CorpusFile], keeps_known: bool) -> list[CorpusFile]:
    """The files to build from. A new one that has the content of one that is gone has been renamed."""
    urls, known_urls = {file.url for file in files}, {file.url for file in known}
    absent = defaultdict(list)
    for file in known:
        if file.url not in urls:
            absent[file.digest or (file.size, file.stamp)].append(file)  # format 1 kept no digest
    chosen, renamed = [], set()
    for file in files:
        same = [] if file.url in known_urls else absent[file.digest] or absent[file.size, file.stamp]
        if same and not (keeps_known and same[-1].exists()):
            before = same.pop()
            renamed.add(before.url)
            file = replace(file, first_url=before.first_url or before.url)
        chosen.append(file)
    kept = [file for file in known if keeps_known and file.url not in urls and file.url not in renamed]
    # The earlier order stays, so that the same files are the same inventory.
    places = {file.url: place for place, file in enumerate(known if keeps_known else [])}
    return sorted([*kept, *chosen], key=lambda file: places.get(file.url, len(places)))


def _refuse_to_lose(known: list[CorpusFile], files: list[CorpusFile], root: Place) -> None:
    """A file that has left a folder which is named again is no loss: the user has edited that corpus."""
    now, sources = {url: file for file in files for url in (file.first_url, file.url)}, {file.source for file in files}
    for file in known:
        successor = now.get(file.url) or (file.first_url and now.get(file.first_url))
        if not successor and file.source not in sources:
            raise DegsemError(
                f"{root} was built from {file.source}, which this command would drop. "
                "To keep it and its settings, give --add. To drop it, give --replace, or choose another --out."
            )
        if successor and successor.limit and not file.limit:
            raise DegsemError(
                f"{root} has the whole of {file.source}, which --limit would cut. "
                "To cut it, give --replace. For a trial, choose another --out."
            )


def _identify(space: Workspace, files: list[CorpusFile], known: list[CorpusFile]) -> list[CorpusFile]:
    """Open the files that were not seen before: here if they are few, else in tasks."""
    seen = {(file.url, file.size, file.stamp, file.encoding): file for file in known}
    found = {}
    for file in files:
        before = seen.get((file.url, file.size, file.stamp, file.encoding))
        # `--format text` or `unparsed-conll` may have been given then, and not now.
        if (
            before
            and before.digest
            and (file.format or before.format not in _MAY_BE_GIVEN)
            and file.format in ("", before.format)
        ):
            found[file.url] = replace(before, source=file.source, limit=file.limit)
    first_urls = {file.url: file.first_url for file in known}
    new = [replace(file, first_url=first_urls.get(file.url, "")) for file in files if file.url not in found]
    batches = batched(new, space.cluster.partitioning.files_a_task)
    if len(batches) > 1:
        with space.cluster.stage("recognising formats"):
            batches = space.cluster.map("", 1, _identify_all, batches)
    else:
        batches = [_identify_all(new)]
    found.update({file.url: file for batch in batches for file in batch})
    return [found[file.url] for file in files]


def _identify_all(files: Sequence[CorpusFile]) -> Sequence[CorpusFile]:
    return [identify(file) for file in files]
