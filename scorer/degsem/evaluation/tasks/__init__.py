"""Every task, by name."""

from degsem.evaluation.task import Task
from degsem.evaluation.tasks import bicknell, dtfit, relpron, sentence_pairs, wordsim
from degsem_core.base.errors import unknown

TASKS = {
    "relpron": relpron.TASK,
    "tss": sentence_pairs.TRANSITIVE,
    "gs2011": sentence_pairs.GS2011,
    "sick": sentence_pairs.RATED_PAIRS,
    "pairs": sentence_pairs.RATED_PAIRS,
    "wordsim": wordsim.TASK,
    "dtfit": dtfit.TASK,
    "bicknell": bicknell.TASK,
}


def find_task(name: str) -> Task:
    if name.lower() not in TASKS:
        raise unknown("task", name, TASKS)
    return TASKS[name.lower()]
