"""Opening an exported model. Arrays are mapped from disk, so a query reads only the pages it needs."""

from pathlib import Path

from degsem_core.base.arrays import Array
from degsem_core.base.errors import DegsemError
from degsem_core.base.manifest import find_output
from degsem_core.base.storage import advise


class Store:
    def __init__(self, folder: str | Path) -> None:
        self.output = find_output(folder, "model")
        self.facts, self.settings = self.output.facts, self.output.settings
        # Mapped now, the arrays outlive a rebuild that deletes their files.
        names = [name for name in self.output.files if name.endswith(".npy")] if self.output.folder.is_local else []
        self._arrays = {name: self._read(name) for name in names}

    def __getitem__(self, name: str) -> Array:
        file = f"arrays/{name}.npy"
        if file not in self._arrays:
            self._arrays[file] = self._read(file)
        return self._arrays[file]

    def release(self) -> None:
        """Let go of the mapped pages. The system maps many rows for each one read, so scattered reads add up."""
        for array in self._arrays.values():
            advise(array, "MADV_DONTNEED")

    def _read(self, file: str) -> Array:
        try:
            return (self.output / file).read_array()
        except (ValueError, EOFError) as error:
            raise DegsemError(f"{self.output / file} is damaged: {error}") from None
