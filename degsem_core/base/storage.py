"""Paths that may be local or URIs, and files that appear whole or not at all.

Opening a local model needs neither fsspec nor Arrow, whose imports would take longer than the query.
"""

from __future__ import annotations

import hashlib
import io
import json
import mmap
import shutil
import uuid
from collections.abc import Iterator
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


def fingerprint(*parts: Any) -> str:
    text = json.dumps(parts, sort_keys=True, default=lambda section: section.model_dump())
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def locate(location: str | Path) -> Place:
    """A place that means the same on an executor, whatever its working folder."""
    text = str(location).removeprefix("file://")
    return Place(text.rstrip("/") if "://" in text else Path(text).expanduser().resolve().as_posix())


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

    def resolve(self) -> tuple[AbstractFileSystem, str]:
        import fsspec

        if self.is_local:
            return fsspec.filesystem("file"), self.url
        try:
            # Other machines write here too, so a cached listing would be wrong.
            return fsspec.url_to_fs(self.url, use_listings_cache=False)
        except (ImportError, ValueError) as error:
            raise DegsemError(f"Cannot open {self}: {error}") from None

    def exists(self) -> bool:
        return Path(self.url).exists() if self.is_local else self._ask("exists")

    def _ask(self, operation: str, **options: Any) -> Any:
        system, path = self.resolve()
        return getattr(system, operation)(path, **options)

    def children(self) -> list[Place]:
        system, path = self.resolve()
        entries = system.ls(path, detail=False) if system.isdir(path) else []
        return sorted(self / entry.rstrip("/").rpartition("/")[2] for entry in entries)

    def size(self) -> int:
        return Path(self.url).stat().st_size if self.is_local else self._ask("size")

    def sizes(self) -> dict[str, int]:
        """The size of each finished file below this folder, by its path within it."""
        system, path = self.resolve()
        found = system.find(path, detail=True)
        return {name[len(path) + 1 :]: info["size"] for name, info in found.items() if not name.endswith(".draft")}

    def remove_drafts(self) -> None:
        """Clear what a killed writer left."""
        system, path = self.resolve()
        for name in system.find(path):
            if name.endswith(".draft"):
                system.rm(name)

    def copy_to(self, target: Place) -> None:
        with self.open() as source, target.create() as copy:
            shutil.copyfileobj(source, copy, 1 << 22)

    def remove(self) -> None:
        if self.exists():
            self._ask("rm", recursive=True)

    def make_folder(self) -> None:
        self._ask("makedirs", exist_ok=True)

    def open(self) -> IO[bytes]:
        return Path(self.url).open("rb") if self.is_local else self._ask("open")

    @contextmanager
    def create(self) -> Iterator[IO[bytes]]:
        """Write under a hidden name, then move. Even an object store shows one moved file whole."""
        self.parent.make_folder()
        system, path = self.resolve()
        draft = f"{path.rpartition('/')[0]}/.{uuid.uuid4().hex}.draft"
        try:
            with system.open(draft, "wb") as file:
                yield file
            system.mv(draft, path)
        except BaseException:
            if system.exists(draft):
                system.rm(draft)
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
        """Mapped where the file is local, so that only what is used is read."""
        if self.is_local:
            array = np.asarray(np.load(self.url, mmap_mode="r"))
            advise(array, "MADV_NOHUGEPAGE")  # or reading one row would make two megabytes resident
            return array
        with self.open() as file:
            return np.load(io.BytesIO(file.read()))

    def write_array(self, array: np.ndarray) -> None:
        with self.create() as file:
            write_array_header(file, array.dtype, array.shape)
            file.write(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)


def advise(array: Any, advice: str) -> None:
    """Tell the system how a mapped array is used. Systems and arrays that take no advice are left as they are."""
    with suppress(AttributeError, OSError):
        array.base.base.madvise(getattr(mmap, advice))


def write_array_header(file: IO[bytes], dtype: np.dtype, shape: tuple[int, ...]) -> None:
    """Begin an .npy file, whose rows can then be written as they come."""
    header = {"descr": np.lib.format.dtype_to_descr(dtype), "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file, header)


def table_writer(file: IO[bytes], schema: pa.Schema) -> pq.ParquetWriter:
    """Dictionary columns are stored as plain strings, so that no reader needs Arrow's own types."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    words = [field.name for field in schema if pa.types.is_dictionary(field.type)]
    return pq.ParquetWriter(file, schema, use_dictionary=words, write_statistics=False, store_schema=False)


def part_name(key: int | str) -> str:
    return f"part-{key:05d}.parquet" if isinstance(key, int) else f"part-{key}.parquet"
