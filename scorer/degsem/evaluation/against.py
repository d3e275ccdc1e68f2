"""What a result is tested against: another composer, another model, or a column of the rated table."""

from typing import Any, NamedTuple

from degsem.composers.catalogue import COMPOSERS, make_scorer
from degsem.composers.knowledge import Knowledge
from degsem.composers.scoring import Scorer
from degsem.evaluation.task import Outcome, Task
from degsem.evaluation.tasks.rated_table import RatedTable, numbers
from degsem.reading.headers import header_key
from degsem_core.base.errors import DegsemError, suggest
from degsem_core.base.storage import locate
from degsem_core.model.opening import BUNDLED, open_store

_KINDS = ("composer", "model", "column")


class Rival(NamedTuple):
    kind: str
    name: str
    outcome: Outcome
    is_reversed: bool = False


def split_kind(text: str) -> tuple[str | None, str]:
    """`column:thesis` says which is meant, where a name could be two things."""
    kind, _, name = text.partition(":")
    return (kind, name) if kind in _KINDS else (None, text)


def run_rival(text: str, scorer: Scorer, task: Task, data: Any, ours: Outcome) -> Rival:
    kind, name = _identify(text, data.sheet.header or [] if isinstance(data, RatedTable) else [])
    if kind == "composer":
        return Rival(kind, name, task.run(make_scorer(scorer.knowledge, name), data))
    if kind == "model":
        settings = scorer.composer.settings.model_dump(exclude_unset=True)
        return Rival(kind, name, task.run(make_scorer(Knowledge(open_store(name)), scorer.name, **settings), data))
    # Surprisal falls as plausibility rises, and is no worse a predictor for that.
    assert ours.with_scores
    plain, reversed_ = (ours.with_scores(sign * numbers(data.sheet, name)) for sign in (1, -1))
    return Rival(kind, name, reversed_, True) if reversed_.value() > plain.value() else Rival(kind, name, plain)


def _identify(text: str, header: list[str]) -> tuple[str, str]:
    wanted, name = split_kind(text)
    could_be = {
        "composer": name.lower() in COMPOSERS,
        "model": name == BUNDLED or locate(name).exists(),
        "column": header_key(name) in map(header_key, header),
    }
    kinds = [kind for kind, is_one in could_be.items() if is_one and wanted in (None, kind)]
    if len(kinds) > 1:
        raise DegsemError(
            f"{name!r} could be a {' or a '.join(kinds)}. Write {' or '.join(f'{k}:{name}' for k in kinds)}."
        )
    if not kinds:
        raise DegsemError(
            f"{name!r} is no composer, no model's folder, and no column of a rated table of your own."
            + suggest(name, [*COMPOSERS, *header])
        )
    return kinds[0], name
