"""A corpus file, and its bytes: decompressed, and in UTF-8."""

import bz2
import codecs
import gzip
import hashlib
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import IO, Any

import pyarrow as pa

from degsem_core.base import limits
from degsem_core.base.errors import DegsemError
from degsem_core.base.storage import Place, fingerprint

ZIP = "zip://"
_STRETCHES, _STRETCH_BYTES = 16, 1 << 16
_CODECS: dict[str, tuple[bytes, Callable[[IO[bytes]], Any]]] = {
    "gz": (b"\x1f\x8b", gzip.open),
    "bz2": (b"BZh", bz2.open),
    "xz": (b"\xfd7zXZ", lzma.open),
    "zstd": (b"\x28\xb5\x2f\xfd", lambda file: pa.CompressedInputStream(file, "zstd")),
}


@dataclass(frozen=True)
class CorpusFile:
    url: str
    size: int
    stamp: str  # changes whenever the content may have
    source: str = ""  # the path that the user gave
    encoding: str = "utf-8"
    format: str = ""
    compression: str | None = None
    limit: int | None = None  # on its source's sentences or paragraphs
    digest: str = ""  # of its content, by which it is known under another name
    first_url: str = ""  # if it has been renamed since it was read

    def exists(self) -> bool:
        return Place(self.url.rpartition("::")[2] if self.url.startswith(ZIP) else self.url).exists()

    @property
    def is_utf8(self) -> bool:
        return codecs.lookup(self.encoding).name in ("utf-8", "utf-8-sig")


def compression_of(file: IO[bytes]) -> str | None:
    start = file.read(8)
    file.seek(0)
    return next((name for name, (magic, _) in _CODECS.items() if start.startswith(magic)), None)


def digest_of(file: CorpusFile, raw: IO[bytes]) -> str:
    """Of the whole of a small file, and of a large one's size and of stretches all through it."""
    if file.url.startswith(ZIP):
        member, _, archive = file.url.removeprefix(ZIP).partition("::")
        return fingerprint(file.size, open_archive(archive).getinfo(member).CRC)
    digest, starts = hashlib.sha256(), range(0, file.size, max(file.size // _STRETCHES, _STRETCH_BYTES))
    # Elsewhere each stretch would be a request, and a server may not take ranges.
    for start in [*starts, file.size - _STRETCH_BYTES] if Place(file.url).is_local else [0]:
        raw.seek(max(start, 0))
        digest.update(raw.read(_STRETCH_BYTES))
    raw.seek(0)
    return fingerprint(file.size, digest.hexdigest())


def member_url(archive: str, member: str) -> str:
    return f"{ZIP}{member}::{archive}"


def open_archive(url: str) -> zipfile.ZipFile:
    system, path = Place(url).resolve()
    return _cached_archive(url, system.ukey(path))


@lru_cache(maxsize=1)
def _cached_archive(url: str, version: str) -> zipfile.ZipFile:
    """Its directory is read once, and not again for each of thousands of members."""
    return zipfile.ZipFile(Place(url).open())


def _open(url: str) -> IO[bytes]:
    member, _, archive = url.removeprefix(ZIP).partition("::")
    return open_archive(archive).open(member) if url.startswith(ZIP) else Place(url).open()


@contextmanager
def reading(url: str, encoding: str = "utf-8") -> Iterator[IO[bytes]]:
    """The file's bytes as stored. Whatever goes wrong while they are read is reported under its name."""
    try:
        with _open(url) as file:
            yield file
    except UnicodeError as error:
        advice = "Give its encoding with --encoding, such as --encoding latin-1." * (encoding == "utf-8")
        raise DegsemError(f"{url} is not {encoding} text ({error}). {advice}".strip()) from None
    except FileNotFoundError:
        raise DegsemError(f"{url} was not found. On a cluster, every executor must be able to read it.") from None
    except (EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, pa.ArrowInvalid) as error:
        raise DegsemError(f"{url} cannot be read, and may be truncated or damaged: {error}") from None


def decompressed(file: IO[bytes]) -> IO[bytes]:
    compression = compression_of(file)
    return _CODECS[compression][1](file) if compression else file


@contextmanager
def open_utf8(file: CorpusFile) -> Iterator[IO[bytes]]:
    with reading(file.url, file.encoding) as raw:
        stream = decompressed(raw)
        if not file.is_utf8:
            stream = pa.transcoding_input_stream(pa.PythonFile(stream, "r"), file.encoding, "utf-8")
        yield stream


def too_long(url: str, what: str) -> DegsemError:
    return DegsemError(f"{url} holds {what} of more than {limits.RECORD_BYTES >> 20} MB, which is past the limit.")
