"""Event knowledge in compositional distributional semantics. Start with `degsem.load("en-small")`."""

from pathlib import Path
from typing import TYPE_CHECKING

from degsem_core import __version__
from degsem_core.base.errors import DegsemError

if TYPE_CHECKING:
    from pandas import DataFrame

    from degsem.model import Model

__all__ = ["DegsemError", "__version__", "load"]


def load(folder: str | Path) -> "Model[DataFrame]":
    """Open "en-small", which comes with degsem; or a build's folder, its model, or a packed file, by path or URI."""
    from degsem.frames import data_frame
    from degsem.model import Model

    return Model(folder, data_frame)
