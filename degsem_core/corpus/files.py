"""A corpus file, and its bytes: decompressed, and in UTF-8."""

import bz2
import codecs
import gzip
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any

import pyarrow as pa

from degsem_core import limits
from degsem_core.errors import DegsemError
from degsem_core.storage import Place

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

    @property
    def is_utf8(self) -> bool:
        return codecs.lookup(self.encoding).name in ("utf-8", "utf-8-sig")


def compression_of(file: IO[bytes]) -> str | None:
    start = file.read(8)
    file.seek(0)
    return next((name for name, (magic, _) in _CODECS.items() if start.startswith(magic)), None)


@contextmanager
def reading(url: str, encoding: str = "utf-8") -> Iterator[IO[bytes]]:
    """The file's bytes as stored. Whatever goes wrong while they are read is reported under its name."""
    try:
        with Place(url).open() as file:
            yield file
    except UnicodeError as error:
        raise DegsemError(
            f"{url} is not {encoding} text ({error}). Give its encoding with --encoding, such as --encoding latin-1."
        ) from None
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
        yield stream if file.is_utf8 else pa.transcoding_input_stream(stream, file.encoding, "utf-8")


def too_long(url: str, what: str) -> DegsemError:
    return DegsemError(f"{url} holds {what} of more than {limits.RECORD_BYTES >> 20} MB, which is past the limit.")
