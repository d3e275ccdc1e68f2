"""Weber's hard similarity: two events that share no word should be closer than two that share most of theirs."""

from pathlib import Path

from degsem.composers.scoring import Scorer
from degsem.evaluation.task import Outcome, Task, preference
from degsem.evaluation.tasks.sentence_pairs import transitive
from degsem.reading.sheets import read_sheet


def read(path: Path) -> list[list[str]]:
    """A row is four events of three words: the similar pair, then the other."""
    sheet = read_sheet(path, [f"{slot}{n}" for slot in ("subject", "verb", "object") for n in "1234"])
    return [[transitive(row, range(start, start + 3)) for start in range(0, 12, 3)] for row in sheet.rows]


def run(scorer: Scorer, items: list[list[str]]) -> Outcome:
    a, b, c, d = (scorer.knowledge.reader.read(texts) for texts in zip(*items, strict=True))
    labels = ("similar", "dissimilar")
    return preference(list(map(" | ".join, items)), scorer.similarity(a, b), scorer.similarity(c, d), labels)


TASK = Task("accuracy", read, run)
