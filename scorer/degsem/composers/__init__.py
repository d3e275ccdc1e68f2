"""Every composer, by name."""

from collections.abc import Mapping
from typing import Any

from degsem.composers import baselines, learned, tensors
from degsem.composers.base import Composer
from degsem.composers.events import Events
from degsem.composers.thesis import Thesis
from degsem.knowledge import Knowledge
from degsem_core.base.errors import unknown

DEFAULT = "events"
COMPOSERS: dict[str, type[Composer]] = {
    "events": Events,
    "thesis": Thesis,
    "addition": baselines.Addition,
    "multiplication": baselines.Multiplication,
    "verb": baselines.Verb,
    "argument": baselines.Argument,
    "head-noun": baselines.HeadNoun,
    "erk-pado": baselines.ErkPado,
    **tensors.COMPOSERS,
    "plf": learned.PLF,
    "splf": learned.SPLF,
    "fplf": learned.FPLF,
    "rptensor": learned.RPTensor,
    "varg": learned.Varg,
    "vhn": learned.Vhn,
}


def make_composer(name: str, knowledge: Knowledge, settings: Mapping[str, Any]) -> Composer:
    if name.lower() not in COMPOSERS:
        raise unknown("composer", name, COMPOSERS)
    composer = COMPOSERS[name.lower()]
    return composer(knowledge, composer.Settings().updated(settings))
