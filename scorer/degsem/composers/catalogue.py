"""Every composer, by name."""

from typing import Any

from degsem.composers.base import Composer
from degsem.composers.events.composer import Events
from degsem.composers.knowledge import Knowledge
from degsem.composers.rivals import baselines, learned, tensors
from degsem.composers.scoring import Scorer
from degsem.composers.thesis.composer import Thesis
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


def make_scorer(knowledge: Knowledge, /, composer: str = DEFAULT, **settings: Any) -> Scorer:
    if (name := composer.lower()) not in COMPOSERS:
        raise unknown("composer", composer, COMPOSERS)
    return Scorer(name, COMPOSERS[name](knowledge, COMPOSERS[name].Settings().updated(settings)))
