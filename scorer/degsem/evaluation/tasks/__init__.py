"""Every task, by name."""

from degsem.evaluation.task import Task
from degsem.evaluation.tasks import (
    bicknell,
    cloze,
    hard_similarity,
    plausibility,
    rated_table,
    relpron,
    sentence_pairs,
    verb_fit,
    wordsim,
)
from degsem_core.base.errors import unknown

OWN_TABLE = "ratings"
TASKS = {
    OWN_TABLE: rated_table.TASK,
    "relpron": relpron.TASK,
    "tss": sentence_pairs.TRANSITIVE,
    "gs2011": sentence_pairs.GS2011,
    "sick": sentence_pairs.RATED_PAIRS,
    "pairs": sentence_pairs.RATED_PAIRS,
    "wordsim": wordsim.TASK,
    "dtfit": rated_table.DTFIT,
    "bicknell": bicknell.TASK,
    "anomalies": bicknell.TASK,
    "sp10k": verb_fit.SP10K,
    "thematic-fit": verb_fit.ROLES,
    "events-adapt": plausibility.PAIRS,
    "pep3k": plausibility.LABELLED,
    "hard-similarity": hard_similarity.TASK,
    "cloze": cloze.TASK,
}


def find_task(name: str) -> Task:
    if name.lower() not in TASKS:
        raise unknown("task", name, TASKS)
    return TASKS[name.lower()]
