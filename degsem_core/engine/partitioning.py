"""How finely the stages divide their work. These bound each task's time and memory, and change no count or weight."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from degsem_core.model.sharding import ROWS_A_SHARD

T = TypeVar("T")


@dataclass(frozen=True)
class Partitioning:
    files_a_task: int = 2000  # whose formats are to be recognised
    blocks_a_task: int = 12  # of events or of lemmas, each from about 8 MB of parsed text
    count_parts_a_task: int = 16
    tasks_a_lane: int = 64  # sums are split into a lane for so many tasks that send them
    rows_a_bucket: int = 2_000_000  # hyperedges, before equal ones are merged
    rows_a_shard: int = ROWS_A_SHARD  # of the model's tables
    cells_a_bucket: int = 20_000_000  # counts of a word in a window
    phrases_a_bucket: int = 32_000
    words_a_task: int = 4096  # whose p-neighbours are sought


def batched(items: Sequence[T], size: int) -> list[Sequence[T]]:
    return [items[start : start + size] for start in range(0, len(items), size)]
