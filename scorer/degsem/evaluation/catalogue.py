"""Benchmarks by name, fetched on request from their pinned sources."""

import hashlib
import os
import tomllib
import urllib.parse
import urllib.request
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from http.client import HTTPException
from importlib.resources import files
from pathlib import Path

from degsem.reading.sheets import MAX_BYTES
from degsem_core.base.errors import DegsemError, suggest, unknown
from degsem_core.base.notices import say
from degsem_core.base.storage import cache_folder, locate

_HOST = "https://raw.githubusercontent.com"


@dataclass(frozen=True)
class Dataset:
    name: str
    task: str
    citation: str
    source: str  # owner/repository/commit/path
    sha256: str
    tuned: bool = False  # whether our defaults were chosen on it

    @property
    def file_name(self) -> str:
        return self.source.rpartition("/")[2]


@cache
def catalogue() -> dict[str, Dataset]:
    entries = tomllib.loads((files("degsem.evaluation") / "catalogue.toml").read_text(encoding="utf-8"))
    return {name: Dataset(name, **entry) for name, entry in entries.items()}


def checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def identify(path: Path) -> Dataset | None:
    """The public benchmark of which a file is an exact copy."""
    digest = checksum(path.read_bytes()) if path.stat().st_size <= MAX_BYTES else None
    return next((dataset for dataset in catalogue().values() if dataset.sha256 == digest), None)


def fetch(name: str) -> Path:
    """The benchmark's file in the cache, downloaded first if it is not there whole."""
    if name not in catalogue():
        raise unknown("benchmark", name, catalogue())
    dataset = catalogue()[name]
    path = Path(cache_folder().url) / dataset.file_name
    if path.is_file() and checksum(path.read_bytes()) == dataset.sha256:
        return path
    url = f"{os.environ.get('DEGSEM_MIRROR', _HOST).rstrip('/')}/{urllib.parse.quote(dataset.source)}"
    say(f"Fetching {name} from {url}\nPlease cite {dataset.citation}.")
    try:
        with urllib.request.urlopen(url, timeout=30) as response:
            data = response.read(MAX_BYTES)
    except (OSError, HTTPException) as error:
        raise DegsemError(f"{name} could not be fetched ({error}). Download {url} and give its path.") from None
    if checksum(data) != dataset.sha256:
        raise DegsemError(f"What {url} sent does not match the checksum of {name}, so it was not kept.")
    with locate(path).create() as file:
        file.write(data)
    return path


def find_data(data: str | Path) -> Path:
    if Path(data).is_file():
        return Path(data)
    if data in catalogue():
        return fetch(str(data))
    raise DegsemError(f"{data} is neither a file nor the name of a benchmark.{suggest(str(data), catalogue())}")


def gather(given: Sequence[str]) -> dict[str, tuple[str, Path]]:
    """The task and the file of each benchmark, by name, from files, folders, names, `all` and TASK=FILE."""
    public: dict[str, tuple[str, Path]] = {}
    own = {}
    for item in [name for each in given for name in (catalogue() if each == "all" else [each])]:
        task, equals, file = item.partition("=")
        if equals and not Path(item).exists():
            path = find_data(file)
            own[f"{task}={path.name}"] = (task.lower(), path)
            continue
        paths = (
            sorted(path for path in Path(item).rglob("*") if path.is_file())
            if Path(item).is_dir()
            else [find_data(item)]
        )
        found = {dataset.name: (dataset.task, path) for path in paths if (dataset := identify(path))}
        if not found:
            raise DegsemError(
                f"{item} holds no exact copy of a public benchmark. Give a file of your own as TASK=FILE."
            )
        public |= found
    return {name: public[name] for name in catalogue() if name in public} | own
