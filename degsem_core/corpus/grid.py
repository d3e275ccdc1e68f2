"""A block of tab-separated lines, whose columns are read without making a Python object per token."""

import re

import numpy as np
import pyarrow as pa

from degsem_core.base.arrays import Array, chunks
from degsem_core.base.columns import Coded

_TAB, _NEWLINE, _SPACE = b"\t\n "
_TRAILING_SPACE = re.compile(rb"(?<![ \t])[ \t]++$", re.MULTILINE)
_BYTES_AT_ONCE, _LINES_AT_ONCE = 1 << 17, 1 << 12


class Grid:
    """`data` is valid UTF-8 with Unix line ends. The first `columns` of each line can be read."""

    def __init__(self, data: bytes, columns: int) -> None:
        if self._index(data, columns):
            self._index(_TRAILING_SPACE.sub(b"", data), columns)

    def _index(self, data: bytes, columns: int) -> bool:
        """Says whether some line ends in white space. The work goes in chunks that fit the processor's cache."""
        # With a line end on both sides, every field lies between two marks.
        self._data = b"".join((b"\n", data, b"\n"))
        text = np.frombuffer(self._data, np.uint8)
        found = [_marks(text[chunk], chunk.start) for chunk in chunks(len(text), _BYTES_AT_ONCE)]
        marks, ends_line = map(np.concatenate, zip(*found, strict=True))
        line_ends = np.flatnonzero(ends_line)
        first, self.width = line_ends[:-1], np.diff(line_ends)
        self._before = np.empty((columns + 1, len(first)), np.int32)  # [column, line]: the mark before that field
        for chunk in chunks(len(first), _LINES_AT_ONCE):
            self._before[:, chunk] = marks.take(first[chunk] + np.arange(columns + 1)[:, None], mode="clip")
        self.initial = text.take(self._before[0] + 1)
        self.blank = self.initial == _NEWLINE
        last = text.take(np.append(self._before[0, 1:], marks[-1]) - 1)
        return bool(((last == _SPACE) | (last == _TAB)).any())

    def _bounds(self, lines: Array, first: int, last: int) -> tuple[Array, Array]:
        return self._before[first].take(lines) + 1, self._before[last + 1].take(lines)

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


def _marks(text: Array, offset: int) -> tuple[Array, Array]:
    """The positions of the tabs and the line ends, and which of them are line ends."""
    found = np.flatnonzero(text - np.uint8(_TAB) <= _NEWLINE - _TAB)
    return (found + offset).astype(np.int32), text.take(found) == _NEWLINE
