"""Parsers turn passages into CoNLL-U, from which the token table is read like that of any corpus."""

from collections.abc import Sequence
from functools import cache
from typing import Any, Protocol

from degsem_core.base.errors import DegsemError, require
from degsem_core.config import Parser as Settings
from degsem_core.corpus.passages import Passage


class Parser(Protocol):
    def parse(self, passages: Sequence[Passage]) -> list[bytes]:
        """The CoNLL-U of each passage. A passage of the kind `sentence` stays one sentence."""


def resolve(settings: Settings) -> Settings:
    """The settings with a model named, after checking that it is installed. Nothing is loaded."""
    require(settings.name, settings.name)
    return settings.model_copy(update={"model": _models(settings).find_model(settings.model)})


def identity(settings: Settings) -> dict[str, Any]:
    """All that decides how some resolved settings parse a text."""
    return settings.model_dump(exclude={"shard_characters"}) | {"release": _models(settings).release(settings.model)}


def _models(settings: Settings) -> Any:
    from degsem_core.parsers import spacy_models, stanza_parser

    return stanza_parser if settings.name == "stanza" else spacy_models


def nearest_installed(settings: Settings) -> Settings:
    """As `resolve`, or else any other model of that parser, or else the other parser."""
    others = [settings.model_copy(update={"name": name, "model": None}) for name in (settings.name, "spacy", "stanza")]
    errors = []
    for each in (settings, *others):
        try:
            return resolve(each)
        except DegsemError as error:
            errors.append(error)
    raise errors[0]


def card_count(settings: Settings) -> int:
    """The GPUs of this machine that the parser would use."""
    if settings.name != "stanza":
        return 0
    import torch

    return int(torch.cuda.device_count())


@cache
def load(settings: Settings, card: int | None = None) -> Parser:
    """Cached, so that a Spark worker loads its model once. `card` is the GPU that Stanza is to use."""
    settings = resolve(settings)
    assert settings.model is not None
    if settings.name == "stanza":
        from degsem_core.parsers.stanza_parser import StanzaParser

        return StanzaParser(settings.model, settings.entities, card)
    from degsem_core.parsers.spacy_parser import SpacyParser

    return SpacyParser(settings.model, settings.entities)
