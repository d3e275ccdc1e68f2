"""Arrays of the vocabulary's size, kept on disk while a stage runs so that the driver's memory stays flat."""

import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from degsem_core.base.arrays import Array
from degsem_core.base.storage import Place

# A worker fetches a remote array once, however many of its tasks use it.
_read_once = lru_cache(maxsize=4)(Place.read_array)


@dataclass(frozen=True)
class Scratch:
    """A folder that the driver and all tasks reach."""

    folder: Place

    def new_file(self) -> Place:
        return self.folder / f"{uuid.uuid4().hex}.npy"

    def share(self, blocks: Iterable[Array], rows: int) -> Callable[[], Array]:
        """Like `Cluster.share`, for an array that comes in blocks."""
        (file := self.new_file()).write_blocks(blocks, rows)
        return file.read_array if file.is_local else partial(_fetch, file)


def _fetch(file: Place) -> Array:
    return _read_once(file)


@contextmanager
def scratch_in(folder: Place) -> Iterator[Scratch]:
    """What a failed stage leaves goes with the rest of its folder, when it is run again."""
    yield Scratch(folder / "scratch")
    (folder / "scratch").remove()


def zeros_on_disk(rows: int, columns: int) -> Array:
    with tempfile.TemporaryFile() as file:
        return np.asarray(np.memmap(file, np.float32, "w+", shape=(rows, columns)))
