"""A block of tab-separated lines, whose columns are read without making a Python object per token."""

import re

import numpy as np
import pyarrow as pa

from degsem_core.base.arrays import Array
from degsem_core.base.columns import Coded

_TAB, _NEWLINE, _SPACE = b"\t\n "
_TRAILING_SPACE = re.compile(rb"(?<![ \t])[ \t]++$", re.MULTILINE)


class Grid:
    """`data` is valid UTF-8 with Unix line ends."""

    def __init__(self, data: bytes) -> None:
        self._index(data)
        last = self._bytes[self._marks[self._first + self.width] - 1]
        if ((last == _SPACE) | (last == _TAB)).any():
            self._index(_TRAILING_SPACE.sub(b"", data))

    def _index(self, data: bytes) -> None:
        # With a line end on both sides, every field lies between two marks.
        self._data = b"".join((b"\n", data, b"\n"))
        self._bytes = np.frombuffer(self._data, np.uint8)
        self._marks = np.flatnonzero(self._bytes - np.uint8(_TAB) <= _NEWLINE - _TAB)
        line_ends = np.flatnonzero(self._bytes[self._marks] == _NEWLINE)
        self._first = line_ends[:-1]
        self.width = np.diff(line_ends)
        self.initial = self._bytes[self._marks[self._first] + 1]
        self.blank = self.initial == _NEWLINE

    def _bounds(self, lines: Array, first: int, last: int) -> tuple[Array, Array]:
        marks = self._first[lines]
        return self._marks[first:][marks] + 1, self._marks[last + 1 :][marks]

    def is_filled(self, lines: Array, column: int) -> Array:
        """Whether a field holds more than a one-character stand-in such as `_`."""
        start, end = self._bounds(lines, column, column)
        return end - start > 1

    def column(self, lines: Array, first: int, last: int | None = None) -> Coded:
        """One column of the given lines, or several neighbouring ones with their tabs."""
        if not len(lines):
            return Coded.of([])
        offsets = np.empty(2 * len(lines), np.int32)
        offsets[0::2], offsets[1::2] = self._bounds(lines, first, first if last is None else last)
        # The text between two wanted fields becomes a null string, so Arrow hashes the block in place.
        validity = pa.py_buffer(b"\x55" * (len(offsets) // 8 + 1))
        buffers = [validity, pa.py_buffer(offsets), pa.py_buffer(self._data)]
        encoded = pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers).dictionary_encode()
        codes = np.frombuffer(encoded.indices.buffers()[1], np.int32, len(offsets) - 1)[::2]
        return Coded(codes.astype(np.intp), encoded.dictionary)
