"""Every setting of a build, with its default. Defaults suit a laptop-sized corpus."""

import tomllib
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from degsem_core.base import limits
from degsem_core.base.errors import DegsemError, unknown
from degsem_core.base.settings import Section


class Source(Section):
    """A file, folder, glob or URI. Its format and encoding default to those under `input`."""

    path: str
    format: str | None = None
    encoding: str | None = None


class Input(Section):
    format: str | None = None
    encoding: str = "utf-8"
    limit: int | None = Field(default=None, ge=1)
    max_malformed: float = Field(default=0.05, ge=0, le=1)
    shard_bytes: int = Field(default=96 << 20, ge=1)


class Parser(Section):
    name: Literal["spacy", "stanza"] = "spacy"
    model: str | None = None
    entities: bool = True
    shard_characters: int = Field(default=500_000, ge=1)

    def __str__(self) -> str:
        return f"{self.name} {self.model or ''}".strip()


class Sentences(Section):
    min_tokens: int = Field(default=6, ge=1)
    max_tokens: int = Field(default=99, ge=1, le=limits.SENTENCE_TOKENS)


class Events(Section):
    noun_heads: bool = False
    use_enhanced: bool = True
    max_distance: int = Field(default=20, ge=1)
    max_participants: int = Field(default=8, ge=2, le=limits.PARTICIPANTS)
    max_non_alphabetic: float = Field(default=0.5, ge=0, le=1)
    drop_leading_symbol: bool = True


class Vocabulary(Section):
    min_count: int = Field(default=10, ge=1)


class Graph(Section):
    max_size: int = Field(default=4, ge=2, le=limits.PARTICIPANTS)
    alpha: float = Field(default=0.75, gt=0, le=1)
    min_hyperedge_count: int = Field(default=1, ge=1)


class Vectors(Section):
    source: str | None = None
    second_space: bool = True
    method: Literal["svd", "sgns"] = "svd"
    dimensions: int = Field(default=300, ge=1, le=2000)
    window: int = Field(default=10, ge=1, le=100)
    negative: int = Field(default=5, ge=1)
    epochs: int = Field(default=5, ge=1)
    sample: float = Field(default=3e-5, ge=0)
    seed: int = Field(default=1, ge=0)


class Phrases(Section):
    enabled: bool = True
    min_count: int = Field(default=2, ge=1)
    per_verb: int = Field(default=200, ge=1)
    window: int = Field(default=10, ge=1, le=100)


class Learned(Section):
    enabled: bool = True
    max_events: int = Field(default=8_000_000, ge=1)
    passes: int = Field(default=2, ge=1)
    seed: int = Field(default=1, ge=0)


class Export(Section):
    top_k: int = Field(default=50, ge=1)
    rank: int = Field(default=200, ge=1, le=2000)


class Config(Section):
    sources: list[Source] = Field(default_factory=list)
    input: Input = Input()
    parser: Parser = Parser()
    sentences: Sentences = Sentences()
    events: Events = Events()
    vocabulary: Vocabulary = Vocabulary()
    graph: Graph = Graph()
    vectors: Vectors = Vectors()
    phrases: Phrases = Phrases()
    learned: Learned = Learned()
    export: Export = Export()


def load_config(
    preset: str | None = None,
    file: str | Path | None = None,
    changes: Mapping[str, Any] | None = None,
    base: Config | None = None,
) -> Config:
    """The base or the defaults, then the preset, then the file, then the changes."""
    config = base or Config()
    if preset:
        presets = {item.name.removesuffix(".toml"): item for item in files("degsem_presets").iterdir()}
        if preset not in presets:
            raise unknown("preset", preset, sorted(presets))
        config = config.updated(tomllib.loads(presets[preset].read_text(encoding="utf-8")))
    if file:
        try:
            config = config.updated(tomllib.loads(Path(file).read_text(encoding="utf-8-sig")))
        except (tomllib.TOMLDecodeError, UnicodeError) as error:
            raise DegsemError(f"{file} is not valid TOML: {error}") from None
    config = config.updated(changes or {})
    if config.sentences.min_tokens > config.sentences.max_tokens:
        raise DegsemError("sentences.min_tokens is above sentences.max_tokens, so no sentence could be kept.")
    return config
