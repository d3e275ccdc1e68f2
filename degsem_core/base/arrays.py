"""Small NumPy idioms for runs and ranges, shared by the builder and the scorer."""

from collections.abc import Sequence

import numpy as np

Array = np.ndarray


def run_starts(*columns: Array) -> Array:
    """Where each run of equal rows begins."""
    changed = np.zeros(len(columns[0]), bool)
    changed[:1] = True
    for column in columns:
        changed[1:] |= column[1:] != column[:-1]
    return np.flatnonzero(changed)


def run_lengths(starts: Array, total: int) -> Array:
    return np.diff(starts, append=total)


def ranges(starts: Array, lengths: Array) -> Array:
    """The concatenation of range(start, start + length) for every pair."""
    return np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())


def rank_in_run(*columns: Array) -> Array:
    """0, 1, 2... along each run of equal rows."""
    starts = run_starts(*columns)
    return ranges(np.zeros_like(starts), run_lengths(starts, len(columns[0])))


def join(keys: Array, sorted_keys: Array) -> tuple[Array, Array]:
    """The index pairs (i, j) at which keys[i] == sorted_keys[j]."""
    starts = np.searchsorted(sorted_keys, keys)
    lengths = np.searchsorted(sorted_keys, keys, side="right") - starts
    return np.repeat(np.arange(len(keys)), lengths), ranges(starts, lengths)


def find(sorted_keys: Array, keys: Array) -> Array:
    """The index of each key, or -1."""
    if not len(sorted_keys):
        return np.full(len(keys), -1)
    at = np.minimum(np.searchsorted(sorted_keys, keys), len(sorted_keys) - 1)
    return np.where(sorted_keys[at] == keys, at, -1)


def sort_order(columns: Sequence[Array]) -> Array:
    """The stable order of rows of non-negative integers, first column first.

    NumPy sorts plain 64-bit words several times faster than it argsorts, so each pass packs as many
    columns as fit above the row number and sorts those words, last columns first.
    """
    rows = len(columns[0])
    row_bits = rows.bit_length()
    pending = [(column, int(column.max(initial=0)).bit_length()) for column in columns]
    order = None
    while pending:
        key, used = np.zeros(rows, np.uint64), row_bits
        while pending and (used == row_bits or used + pending[-1][1] <= 64):
            column, width = pending.pop()
            if used + width > 64:
                raise OverflowError("a sort key is too wide for this many rows")
            key |= column.astype(np.uint64) << np.uint64(used)
            used += width
        if order is not None:
            key = key[order]
        key |= np.arange(rows, dtype=np.uint64)
        key.sort()
        step = (key & np.uint64((1 << row_bits) - 1)).view(np.int64)
        order = step if order is None else order[step]
    assert order is not None
    return order


def unit(vectors: Array) -> Array:
    """Vectors scaled to length 1 along the last axis. Zero vectors stay zero."""
    length = np.sqrt(np.einsum("...d,...d->...", vectors, vectors))[..., None]
    return vectors / np.where(length > 0, length, 1)


def narrowed(numbers: Array) -> Array:
    """Non-negative integers in the smallest type that holds them."""
    return numbers.astype(np.min_scalar_type(int(numbers.max(initial=0))))


def chunks(length: int, size: int) -> list[slice]:
    """Slices that cover a length. There is always one, so that an empty table still has a shape."""
    return [slice(start, min(start + size, length)) for start in range(0, max(length, 1), size)]


def commonest(nodes: Array, frequency: Array, count: int) -> Array:
    """So many of the nodes, most frequent first. Ties keep their order."""
    return nodes[np.argsort(-frequency[nodes], kind="stable")[:count]]
