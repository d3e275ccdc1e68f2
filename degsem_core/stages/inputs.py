"""The inventory of a build's files, kept so that later jobs and updates need not look for them again."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace

import pyarrow as pa

from degsem_core.base.errors import DegsemError
from degsem_core.base.manifest import Output, read_output
from degsem_core.base.storage import Place
from degsem_core.config import Input, Source
from degsem_core.corpus.discover import list_files
from degsem_core.corpus.files import CorpusFile
from degsem_core.corpus.sniff import identify
from degsem_core.engine.partitioning import batched
from degsem_core.engine.workspace import Facts, Workspace, saved_config

_VERSION = 1
_FILES = "files.parquet"
_STRAYS_NAMED = 20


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


def take_inventory(space: Workspace, sources: Sequence[Source], defaults: Input, add: bool) -> Output:
    """With no sources, the inventory stays as it is. With `add`, the earlier files stay in it."""
    earlier = read_output(space.root / "inputs")
    if not sources:
        if earlier is None:
            raise DegsemError(f"No corpus was given, and {space.root} holds none yet.")
        return earlier
    listed, strays = {}, []
    for source in sources:
        found, stray = list_files(source, defaults)
        listed.update({file.url: file for file in found})
        strays += stray

    known = inventory(earlier)
    files = _identify(space, list(listed.values()), known)
    strays += [file.url for file in files if not file.format]
    files = [*(file for file in known if add and file.url not in listed), *(file for file in files if file.format)]
    if not files:
        raise DegsemError(
            f"There is no text to read: {', '.join(strays[:3]) or sources[0].path} is empty or no corpus."
        )
    rows = [asdict(file) for file in files]

    def write(folder: Place) -> Facts:
        (folder / _FILES).write_table(pa.Table.from_pylist(rows))
        return {
            "sources": list(dict.fromkeys(file.source for file in files)),
            "formats": Counter(file.format for file in files),
            "bytes": sum(file.size for file in files),
            "skipped": len(strays),
            "skipped_files": strays[:_STRAYS_NAMED],
        }

    return space.stage("inputs", {}, [rows, strays], write, _VERSION, has_bar=False)


def _identify(space: Workspace, files: list[CorpusFile], known: list[CorpusFile]) -> list[CorpusFile]:
    """Open the files that were not seen before: here if they are few, else in tasks."""
    seen = {(file.url, file.size, file.stamp, file.encoding): file for file in known if file.format != "text"}
    found = {}
    for file in files:
        before = seen.get((file.url, file.size, file.stamp, file.encoding))
        if before and file.format in ("", before.format):
            found[file.url] = replace(before, source=file.source)
    new = [file for file in files if file.url not in found]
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
