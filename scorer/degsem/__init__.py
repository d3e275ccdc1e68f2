"""Event knowledge in compositional distributional semantics. `load` opens a model that `degsem build` made."""

from pathlib import Path
from typing import TYPE_CHECKING

from degsem_core.base.errors import DegsemError

if TYPE_CHECKING:
    from pandas import DataFrame

    from degsem.model import Model

__all__ = ["DegsemError", "load"]


def load(folder: str | Path) -> "Model[DataFrame]":
    """Open a build's folder, or a model that was copied out of one."""
    from degsem.frames import data_frame
    from degsem.model import Model

    return Model(folder, data_frame)
