"""Tables of vectors in a few bits a number.

Rows go from the commonest word to the rarest, and are rounded ever more coarsely. Where another table predicts much of
this one, only what it leaves unexplained is stored.
"""

from collections.abc import Mapping
from typing import Protocol

import numpy as np

from degsem_core.base.arrays import Array

_FINEST, _RANK_OF_ONE = 0.02, 50_000  # the step at that rank is `coarseness` times the table's typical number
_RIDGE = 1e-4


class Arrays(Protocol):
    def __contains__(self, name: str) -> bool: ...

    def __getitem__(self, name: str) -> Array: ...


def rounded(name: str, table: Array, coarseness: float, given: Array | None = None) -> dict[str, Array]:
    """`given` has a row for each of the table's, just as `restored` will be given it."""
    typical, arrays = np.sqrt(np.mean(table**2)), {}
    # A table of few rows is smaller than the matrix that would predict it.
    if given is not None and len(table) > 4 * given.shape[1]:
        gram = given.T.astype(float) @ given
        ridge = _RIDGE * np.trace(gram) / len(gram) * np.eye(len(gram)) + 1e-12 * np.eye(len(gram))
        matrix = np.linalg.solve(gram + ridge, given.T.astype(float) @ table)
        arrays = in_bytes(f"{name}/matrix", matrix, 31)
        table = table - given @ from_bytes(f"{name}/matrix", arrays)
    steps = typical * (_FINEST + coarseness * np.sqrt(np.arange(len(table)) / _RANK_OF_ONE))
    return arrays | _in_steps(name, table, np.maximum(steps, np.abs(table).max(axis=1) / 126))


def restored(name: str, arrays: Arrays | Mapping[str, Array], given: Array | None = None) -> Array:
    table = from_bytes(name, arrays)
    if given is not None and f"{name}/matrix/steps" in arrays:
        table += given @ from_bytes(f"{name}/matrix", arrays)
    return table


def in_bytes(name: str, matrix: Array, levels: int = 126) -> dict[str, Array]:
    """Each row in so many steps on either side of zero."""
    return _in_steps(name, matrix, np.abs(matrix).max(axis=1) / levels)


def _in_steps(name: str, table: Array, steps: Array) -> dict[str, Array]:
    """Column by column, since a column's numbers are of one size."""
    exponents = np.ceil(16 * np.log2(np.maximum(steps, 1e-30))).astype(np.int16)
    values = np.rint(table / _steps(exponents)[:, None]).astype(np.int8)
    return {f"{name}/values": values.T, f"{name}/steps": exponents}


def from_bytes(name: str, arrays: Arrays | Mapping[str, Array]) -> Array:
    return np.ascontiguousarray(arrays[f"{name}/values"].T) * _steps(arrays[f"{name}/steps"])[:, None]


def _steps(exponents: Array) -> Array:
    return np.exp2(exponents / np.float32(16), dtype=np.float32)
