"""The on-disk format of a stage: a manifest, written last, that names the folder of its finished output.

Output goes to a folder named by its fingerprint, so nothing is renamed or overwritten, and the last good
output stays readable until the new manifest is in place.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from degsem_core.base.errors import DegsemError
from degsem_core.base.storage import Place, locate

FORMAT_VERSION = 2
MANIFEST = "manifest.json"
BUILD_MARKER = "degsem-build.json"


@dataclass(frozen=True)
class Output:
    stage: str
    fingerprint: str  # of the inputs and settings
    folder: Place
    settings: dict[str, Any] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)
    files: dict[str, int] = field(default_factory=dict)  # sizes, by which damage is noticed
    format_version: int = FORMAT_VERSION

    def __truediv__(self, name: str) -> Place:
        return self.folder / name

    def table(self, name: str) -> list[Place]:
        """The Parquet parts of a table, in order."""
        return [self / file for file in sorted(self.files) if file.startswith(f"{name}/") and file.endswith(".parquet")]

    def damaged(self) -> list[str]:
        files = {name: self / name for name in self.files}
        return [name for name, place in files.items() if not place.exists() or place.size() != self.files[name]]

    def commit(self) -> None:
        record = {**vars(self), "folder": self.folder.name}
        (self.folder.parent / MANIFEST).write_json(record)


def check_version(record: Any, place: Place) -> None:
    version = record.get("format_version") if isinstance(record, dict) else None
    if not isinstance(version, int):
        raise DegsemError(f"{place} was not written by degsem.")
    if version > FORMAT_VERSION:
        raise DegsemError(
            f"{place} has format version {version}, and this degsem reads up to {FORMAT_VERSION}. Upgrade degsem."
        )


def read_output(stage_folder: Place) -> Output | None:
    place = stage_folder / MANIFEST
    if not place.exists():
        return None
    record = place.read_json()
    check_version(record, place)
    try:
        values = {name: record[name] for name in Output.__dataclass_fields__}
    except KeyError as error:
        raise DegsemError(f"{place} is damaged: it has no {error}.") from None
    return Output(**{**values, "folder": stage_folder / record["folder"]})


def find_output(folder: str | Path, stage: str) -> Output:
    """A stage's output, from a build's folder or from the stage's own."""
    place = locate(folder)
    if not place.exists():
        raise DegsemError(f"{folder} does not exist.")
    found = read_output(place / stage) or read_output(place)
    if found is None or found.stage != stage:
        raise DegsemError(f"{folder} holds no finished {stage}. Make one with: degsem build CORPUS --out {folder}")
    if damaged := found.damaged():
        raise DegsemError(f"{found / damaged[0]} is missing or truncated. Copy it again, or run the build again.")
    return found


def stage_beside(model: Output, stage: str) -> Output | None:
    """A stage of the build that a model lies in. A model that was copied out of its build has none."""
    build = model.folder.parent.parent
    return read_output(build / stage) if (build / BUILD_MARKER).exists() else None
