"""The file: a zip of a manifest and of arrays, each deflated on its own. It holds no pickle."""

import io
import json
import math
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from degsem_core.base.arrays import Array
from degsem_core.base.errors import DegsemError
from degsem_core.base.manifest import MANIFEST
from degsem_core.base.storage import Place

PACK_VERSION = 1
_MOST_BYTES = 4 << 30  # of the arrays, once inflated
_ZIP_MARK = b"PK\x03\x04"
_DAMAGE = (zipfile.BadZipFile, EOFError, KeyError, OSError, RuntimeError, TypeError, ValueError)


def file_bytes(manifest: Mapping[str, Any], arrays: Mapping[str, Array]) -> bytes:
    """The same model always gives the same bytes."""
    shapes = {name: [array.dtype.str, array.shape] for name, array in arrays.items()}
    members = {MANIFEST: json.dumps({"pack_version": PACK_VERSION, **manifest, "arrays": shapes}).encode()}
    members |= {name: _deflate(array) for name, array in arrays.items()}
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data)
    return file.getvalue()


def _deflate(array: Array) -> bytes:
    """All the numbers' first bytes, then all their second bytes, and so on: like goes with like."""
    data = np.ascontiguousarray(array).reshape(-1, 1).view(np.uint8).T.tobytes()
    # Text has phrases to find, and in rounded numbers the search for them only costs bytes.
    deflaters = [zlib.compressobj(6, memLevel=9, strategy=each) for each in (zlib.Z_DEFAULT_STRATEGY, zlib.Z_RLE)]
    return min((each.compress(data) + each.flush() for each in deflaters), key=len)


def starts_as_a_pack(place: Place) -> bool:
    with place.open() as file:
        return file.read(len(_ZIP_MARK)) == _ZIP_MARK


class Container:
    """Opening it checks every member against its checksum. An array is inflated when it is asked for."""

    def __init__(self, place: Place) -> None:
        self._place = place
        with place.on_disk() as file:
            if file.read(len(_ZIP_MARK)) != _ZIP_MARK:
                raise DegsemError(f"{place} is no packed model. Give a build's folder, or a file that `pack` wrote.")
            self.size = file.seek(0, io.SEEK_END)
            try:
                self._read(zipfile.ZipFile(file))
            except _DAMAGE as error:
                raise DegsemError(f"{place} is damaged, or no packed model ({error}). Copy it again.") from None

    def _read(self, archive: zipfile.ZipFile) -> None:
        if any(member.compress_type != zipfile.ZIP_STORED for member in archive.infolist()):
            raise ValueError("it is another kind of zip")
        self.manifest = json.loads(archive.read(MANIFEST))
        if (version := self.manifest["pack_version"]) > PACK_VERSION:
            raise DegsemError(
                f"{self._place} has pack version {version}, and this degsem reads {PACK_VERSION}. Upgrade degsem."
            )
        self._shapes = self.manifest["arrays"]
        if sum(map(self._bytes_of, self._shapes)) > _MOST_BYTES:
            raise DegsemError(f"{self._place} unpacks to more than {_MOST_BYTES >> 30} GB, which is past the limit.")
        self._members = {name: archive.read(name) for name in self._shapes}

    def __contains__(self, name: str) -> bool:
        return name in self._shapes

    def _bytes_of(self, name: str) -> int:
        dtype, shape = self._shapes[name]
        return np.dtype(dtype).itemsize * math.prod(shape)

    def __getitem__(self, name: str) -> Array:
        dtype, shape = self._shapes[name]
        try:
            data = zlib.decompressobj().decompress(self._members[name], self._bytes_of(name) + 1)
            planes = np.frombuffer(data, np.uint8).reshape(np.dtype(dtype).itemsize, math.prod(shape))
            return (np.stack(list(planes), axis=1) if len(planes) > 1 else planes).view(dtype).reshape(shape)
        except (zlib.error, ValueError, TypeError) as error:
            raise DegsemError(f"{self._place} is damaged, in {name} ({error}). Copy it again.") from None

    def words(self, name: str) -> list[str]:
        return self[name].tobytes().decode().split("\0")[:-1]


def as_bytes(words: Array) -> Array:
    """Fixed-width keys, for `Container.words`."""
    return np.frombuffer(b"".join(word + b"\0" for word in words.tolist()), np.uint8)
