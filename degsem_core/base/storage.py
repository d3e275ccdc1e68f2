"""Paths that may be local or URIs, and files that appear whole or not at all.

Opening a local model needs neither fsspec nor Arrow, whose imports would take longer than the query.
"""

from __future__ import annotations

import glob
import hashlib
import io
import json
import math
import mmap
import os
import re
import shutil
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from degsem_core.base.errors import DegsemError

if TYPE_CHECKING:
    import pyarrow as pa
    import pyarrow.parquet as pq
    from fsspec import AbstractFileSystem

_ONE_SLASH = re.compile(r"^(hdfs|viewfs|dbfs):/(?!/)")  # as Hadoop writes a path on its default file system


def fingerprint(*parts: Any) -> str:
    text = json.dumps(parts, sort_keys=True, default=lambda section: section.model_dump())
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def locate(location: str | Path) -> Place:
    """A place that means the same on an executor, whatever its working folder."""
    text = re.sub(r"^file:(//(localhost)?)?(?=/)", "", str(location))
    text = _ONE_SLASH.sub(r"\1:///", text)
    return Place(text.rstrip("/") if "://" in text else Path(text).expanduser().resolve().as_posix())


def stamp(info: Mapping[str, Any]) -> str:
    """From fsspec's description of a file: something that changes whenever its content may have."""
    over_http = [info["Last-Modified"]] if "Last-Modified" in info else []
    return fingerprint([str(info.get(key)) for key in ("mtime", "ETag", "etag", "LastModified")] + over_http)


@dataclass(frozen=True, order=True)
class Place:
    """A file or folder on any file system that fsspec reaches."""

    url: str

    def __str__(self) -> str:
        return self.url

    def __truediv__(self, name: str) -> Place:
        return Place(f"{self.url}/{name}")

    @property
    def name(self) -> str:
        return self.url.partition("::")[0].rpartition("/")[2]

    @property
    def parent(self) -> Place:
        return Place(self.url.rpartition("/")[0])

    @property
    def is_local(self) -> bool:
        return "://" not in self.url

    @property
    def is_on_s3(self) -> bool:
        """It has no folders and no cheap move, and shows an object only once it is whole."""
        return self.url.startswith(("s3://", "s3a://"))

    def resolve(self) -> tuple[AbstractFileSystem, str]:
        import fsspec

        if self.is_local:
            return fsspec.filesystem("file"), self.url
        try:
            # Other machines write here too, so a cached listing would be wrong.
            return fsspec.url_to_fs(self.url, use_listings_cache=False)
        except (ImportError, ValueError, TypeError) as error:
            raise DegsemError(f"Cannot open {self}: {error}") from None

    def exists(self) -> bool:
        return Path(self.url).exists() if self.is_local else self._ask("exists")

    def is_file(self) -> bool:
        return Path(self.url).is_file() if self.is_local else self._ask("isfile")

    def _ask(self, operation: str, **options: Any) -> Any:
        system, path = self.resolve()
        return getattr(system, operation)(path, **options)

    def children(self) -> list[Place]:
        system, path = self.resolve()
        entries = system.ls(path, detail=False) if system.isdir(path) else []
        # A folder that was made in S3's console is an empty object, which lists itself.
        return sorted({self / name.rpartition("/")[2] for entry in entries if (name := entry.rstrip("/")) != path})

    def size(self) -> int:
        return Path(self.url).stat().st_size if self.is_local else self._ask("size")

    def sizes(self) -> dict[str, int]:
        """The size of each finished file below this folder, by its path within it."""
        system, path = self.resolve()
        found = system.find(path, detail=True)
        return {
            name[len(path) + 1 :]: info["size"] for name, info in found.items() if not name.endswith((".draft", "/"))
        }

    def remove_drafts(self) -> None:
        """Clear what a killed writer left."""
        system, path = self.resolve()
        for name in system.find(path):
            if name.endswith(".draft"):
                system.rm_file(name)

    def copy_to(self, target: Place) -> None:
        with self.open() as source, target.create() as copy:
            shutil.copyfileobj(source, copy, 1 << 22)

    def remove(self) -> None:
        system, path = self.resolve()
        if self.is_on_s3 and glob.has_magic(path):  # or its brackets would be taken for a pattern
            for name in system.find(path):
                system.rm_file(name)
        elif self.exists():
            system.rm(path, recursive=True)

    def make_folder(self) -> None:
        system, path = self.resolve()
        if not self.is_on_s3:
            system.makedirs(path, exist_ok=True)
        elif not system.exists(bucket := path.partition("/")[0]):
            raise DegsemError(f"There is no bucket {bucket}, or these credentials cannot see it. Check {self}.")

    def open(self) -> IO[bytes]:
        return Path(self.url).open("rb") if self.is_local else self._ask("open")

    @contextmanager
    def create(self) -> Iterator[IO[bytes]]:
        """The file appears whole, or not at all."""
        with self._upload() if self.is_on_s3 else self._draft_and_move() as file:
            yield file

    @contextmanager
    def _upload(self) -> Iterator[IO[bytes]]:
        file = self._ask("open", mode="wb", autocommit=False)
        try:
            with file:
                yield file
        except BaseException:
            file.discard()
            raise
        file.commit()

    @contextmanager
    def _draft_and_move(self) -> Iterator[IO[bytes]]:
        self.parent.make_folder()
        system, path = self.resolve()
        draft = f"{path.rpartition('/')[0]}/.{uuid.uuid4().hex}.draft"
        try:
            with system.open(draft, "wb") as file:
                yield file
            system.mv(draft, path)
        except BaseException:
            if system.exists(draft):
                system.rm_file(draft)
            raise

    def read_json(self) -> Any:
        with self.open() as file:
            try:
                return json.load(file)
            except ValueError as error:
                raise DegsemError(f"{self} is damaged: {error}") from None

    def write_json(self, value: Any) -> None:
        with self.create() as file:
            file.write(json.dumps(value, indent=1).encode())

    def read_table(self, columns: list[str] | None = None, words: list[str] | None = None) -> pa.Table:
        """`words` are string columns to keep dictionary-encoded."""
        import pyarrow.parquet as pq

        with self.open() as file:
            try:
                return pq.ParquetFile(file, read_dictionary=words).read(columns, use_threads=False)
            except (ValueError, OSError) as error:
                raise DegsemError(f"{self} is damaged: {error}") from None

    def write_table(self, table: pa.Table) -> None:
        with self.create() as file, table_writer(file, table.schema) as writer:
            writer.write_table(table)

    def read_array(self) -> np.ndarray:
        """Mapped, so that only what is used is read. A remote file is mapped from a temporary copy."""
        with self.on_disk() as file:
            try:
                shape, dtype = _read_array_header(file)
                pages = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
                array = np.ndarray(shape, dtype, pages, file.tell())
            except (ValueError, TypeError) as error:
                raise DegsemError(f"{self} is damaged: {error}") from None
        advise(array, "MADV_NOHUGEPAGE")  # or reading one row would make two megabytes resident
        return array

    @contextmanager
    def on_disk(self) -> Iterator[IO[bytes]]:
        """A remote file is fetched in one request, since not every web server can send a part of one."""
        if self.is_local:
            with self.open() as file:
                yield file
            return
        with self._ask("open", block_size=0) as file, tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(file, copy, 1 << 22)
            copy.seek(0)
            yield copy

    def read_rows(self, rows: range) -> np.ndarray:
        """Neighbouring rows of an array, without fetching the others."""
        with self.open() as file:
            (_, *row_shape), dtype = _read_array_header(file)
            row_bytes = math.prod(row_shape) * dtype.itemsize
            file.seek(rows.start * row_bytes, io.SEEK_CUR)
            return np.frombuffer(file.read(len(rows) * row_bytes), dtype).reshape(len(rows), *row_shape)

    def write_array(self, array: np.ndarray) -> None:
        self.write_blocks([array], len(array))

    def write_blocks(self, blocks: Iterable[np.ndarray], rows: int) -> None:
        """An .npy file of so many rows, written as they come."""
        with self.create() as file:
            for number, block in enumerate(blocks):
                if number == 0:
                    header = np.lib.format.header_data_from_array_1_0(block)
                    header |= {"shape": (rows, *block.shape[1:]), "fortran_order": False}
                    np.lib.format.write_array_header_1_0(file, header)
                file.write(np.ascontiguousarray(block).reshape(-1).view(np.uint8).data)

    def write_arrays(self, arrays: Mapping[str, np.ndarray]) -> None:
        """Several arrays as the fields of one record. Unlike an .npz, such an .npy file can be mapped."""
        fields = [(name, array.dtype, array.shape) for name, array in arrays.items()]
        record = np.zeros(1, np.dtype(fields, align=True))
        for name, array in arrays.items():
            record[name][0] = array
        self.write_array(record)

    def read_arrays(self) -> dict[str, np.ndarray]:
        record = self.read_array()
        return {name: record[name][0] for name in record.dtype.names or ()}


def _read_array_header(file: IO[bytes]) -> tuple[tuple[int, ...], np.dtype]:
    np.lib.format.read_magic(file)
    shape, _, dtype = np.lib.format.read_array_header_1_0(file)
    if dtype.hasobject:
        raise ValueError("it holds Python objects")
    return shape, dtype


def advise(array: Any, advice: str) -> None:
    """Tell the system how a mapped array is used. Systems and arrays that take no advice are left as they are."""
    while isinstance(array, np.ndarray):
        array = array.base
    with suppress(AttributeError, OSError):
        array.madvise(getattr(mmap, advice))


def release(array: np.ndarray) -> None:
    """Let go of the pages of a mapped array. The system maps many rows for each one read, which adds up."""
    advise(array, "MADV_DONTNEED")


def cache_folder() -> Place:
    return locate(Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "degsem")


def table_writer(file: IO[bytes], schema: pa.Schema) -> pq.ParquetWriter:
    """Dictionary columns are stored as plain strings, so that no reader needs Arrow's own types."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    words = [field.name for field in schema if pa.types.is_dictionary(field.type)]
    return pq.ParquetWriter(
        file, schema, use_dictionary=words, write_statistics=False, store_schema=False, write_batch_size=1 << 15
    )


def without_nulls(schema: pa.Schema) -> pa.Schema:
    """Parquet is a third quicker to write when it need not record which values are present."""
    import pyarrow as pa

    return pa.schema([field.with_nullable(False) for field in schema])


def part_name(key: int | str, ending: str = "parquet") -> str:
    return f"part-{key:05d}.{ending}" if isinstance(key, int) else f"part-{key}.{ending}"


@contextmanager
def writing(path: str | Path) -> Iterator[IO[bytes]]:
    """A file that the user named. One on disk appears whole; a pipe or a device is written to as a shell would."""
    named = Path(path).expanduser()
    is_descriptor = named.as_posix().startswith(("/dev/std", "/dev/fd/", "/proc/"))  # perhaps of a file on disk
    with (
        named.open("ab") if is_descriptor or (named.exists() and not named.is_file()) else locate(path).create() as file
    ):
        yield file
