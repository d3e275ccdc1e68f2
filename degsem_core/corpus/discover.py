"""From the paths that a user gives to the files that are read."""

import codecs
import glob
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import fsspec

from degsem_core.base.errors import DegsemError, unknown
from degsem_core.base.manifest import BUILD_MARKER
from degsem_core.base.storage import Place, locate, stamp
from degsem_core.config import Input, Source
from degsem_core.corpus.files import ZIP, CorpusFile, member_url, open_archive, reading
from degsem_core.corpus.sniff import FORMATS

_STRAY_NAME = re.compile(
    r"(readme|licen[cs]e|copying|changelog|md5sums?|sha\d+sums?|dataset_infos?)([._-].*)?|thumbs\.db|desktop\.ini"
    r"|.*(\.(md|crc|md5|sha\d*|log|bak|partial)|~|multistream-index.*)",
    re.IGNORECASE,
)


class NothingThere(DegsemError):
    pass


def list_files(source: Source, defaults: Input) -> tuple[list[CorpusFile], list[str]]:
    """A source's files in order, not yet opened, and the stray files beside them."""
    encoding, format = source.encoding or defaults.encoding, (source.format or defaults.format or "").lower()
    if format and format not in FORMATS:
        raise unknown("format", format, FORMATS)
    try:
        encoding = codecs.lookup(encoding).name
    except LookupError:
        raise DegsemError(f"Unknown encoding {encoding!r}. Try utf-8, latin-1 or cp1252.") from None

    place = locate(source.path)
    found = sorted(_walk(place))
    if not found:
        raise NothingThere(f"No file was found at {source.path}.")
    builds = tuple(url.removesuffix(BUILD_MARKER) for url, _, _, _ in found if url.endswith(f"/{BUILD_MARKER}"))
    # The BNC's download holds its manual, schemas and tools beside Texts/.
    is_bnc = any(re.search(r"/Texts/[A-K]/\w\w/\w{3}\.xml", url) for url, _, _, _ in found)
    files, strays = [], []
    for url, inner, size, version in found:
        if url.startswith(builds):
            continue
        hidden = any(part.startswith((".", "_")) for part in inner.split("/"))
        if hidden or _STRAY_NAME.fullmatch(inner.rpartition("/")[2]) or (is_bnc and "/Texts/" not in url):
            strays.append(url)
        else:
            files.append(CorpusFile(url, size, version, place.url, encoding, format, limit=defaults.limit))
    return files, strays


def _walk(place: Place) -> Iterator[tuple[str, str, int, str]]:
    """Each file's URL, its path within the source (empty if the user named it), size and stamp."""
    system, path = place.resolve()
    is_glob = glob.has_magic(path) and not system.exists(path)
    # A file system's own names may lack any part of a URL, so only what follows the source's folder is taken from them.
    pattern = "/" + re.sub(r"^[^*?[]*/", "", path) if is_glob else ""
    base_url, base = place.url.removesuffix(pattern), path.removesuffix(pattern)
    for match in system.glob(path) if is_glob else [path]:
        if system.isdir(match):
            entries = {name.removeprefix(f"{match}/"): info for name, info in _find(system, match, set()).items()}
        else:
            entries = {match.rpartition("/")[2] if is_glob else "": system.info(match)} if system.exists(match) else {}
        for inner, info in entries.items():
            url, version = base_url + info["name"].removeprefix(base), stamp(info)
            if url.lower().endswith(".zip"):
                with reading(url):
                    members = [member for member in open_archive(url).infolist() if not member.is_dir()]
                yield from (
                    (member_url(url, each.filename), each.filename, each.file_size, version) for each in members
                )
            elif not url.endswith("/"):
                yield url, inner, info["size"], version


def _find(system: fsspec.AbstractFileSystem, folder: str, linked: set[str]) -> dict[str, Any]:
    """Every file below a folder, through links to folders too. `linked` are those that links have led to already."""
    found: dict[str, Any] = {}
    for name, info in system.find(folder, detail=True).items():
        if not (info.get("islink") and system.isdir(name)):
            found[name] = info
        elif (target := os.path.realpath(name)) not in linked:
            linked.add(target)
            found.update(_find(system, name, linked))
    return found


def without_doubles(
    files: Iterable[CorpusFile], known: Iterable[CorpusFile] = ()
) -> tuple[list[CorpusFile], list[str]]:
    """Each file once, however many links lead to it, and under its `known` name if it has one; and its other names."""
    names = {_identity(file.url): file.url for file in known}
    kept, doubles = {}, []
    for file in files:
        if names.setdefault(_identity(file.url), file.url) == file.url:
            kept[file.url] = file
        else:
            doubles.append(file.url)
    return list(kept.values()), doubles


def _identity(url: str) -> Any:
    member, _, container = url.rpartition("::") if url.startswith(ZIP) else ("", "", url)
    status = Path(container).stat() if Place(container).is_local and Path(container).exists() else None
    return (member, status.st_dev, status.st_ino) if status and status.st_ino else url
