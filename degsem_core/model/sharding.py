"""The Parquet tables of a graph and its phrases, packed into a model's shards. Each shard is a job of its own."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from degsem_core.base.arrays import Array
from degsem_core.base.manifest import Output
from degsem_core.base.rows import concatenate
from degsem_core.base.storage import Place
from degsem_core.model import phrases
from degsem_core.model.edges import Edges
from degsem_core.model.layout import Shard, Writer
from degsem_core.model.lists import top_rows
from degsem_core.model.vocabulary import Vocabulary

ROWS_A_SHARD = 6_000_000


@dataclass(frozen=True)
class Packer:
    writer: Writer
    vocabulary: Vocabulary
    has_vector: Array  # by node
    top_k: int

    def pairs(self, number: int, parts: Sequence[Place]) -> list[Shard]:
        pairs, weights = self._read(parts, 2, ["lmi", "z"])
        shards = [self.writer.counts(number, pairs, {})]
        top = top_rows(pairs, weights["lmi"], ~self.vocabulary.is_placeholder, self.has_vector, self.top_k)
        if len(top):
            shards.append(self.writer.top_lists(number, pairs[top], weights["lmi"][top], weights["z"][top]))
        return shards

    def hyperedges(self, number: int, parts: Sequence[Place], table: Mapping[str, Any]) -> list[Shard]:
        return [self.writer.counts(number, *self._read(parts, table["size"], ["lmi", "z"] if table["pruned"] else []))]

    def phrases(self, number: int, part: Place, phrases_in_all: int) -> list[Shard]:
        return [self.writer.phrases(number, phrases.packed(part.read_table()), phrases_in_all)]

    def _read(self, parts: Sequence[Place], size: int, weights: list[str]) -> tuple[Edges, dict[str, Array]]:
        found = [self.vocabulary.read(part, size, *weights) for part in parts]
        columns = {name: np.concatenate([each[name] for _, each in found]) for name in weights}
        return concatenate([edges for edges, _ in found]), columns


Job = Callable[[Packer], list[Shard]]


def shard_jobs(graph: Output, phrased: Output | None, facts: Mapping[str, Any], rows_a_shard: int) -> list[Job]:
    """`facts` has the graph's and the phrases', by name. A shard takes as many neighbouring parts as fill it."""
    jobs: list[Job] = []
    for name, table in facts["graph"]["tables"].items():
        parts = graph.table(name)
        count = min(math.ceil(table["rows"] / rows_a_shard), len(parts))
        pack = Packer.pairs if table["size"] == 2 else partial(Packer.hyperedges, table=table)
        for number in range(count):
            own = parts[len(parts) * number // count : len(parts) * (number + 1) // count]
            jobs.append(partial(pack, number=number, parts=own))
    for number, part in enumerate(phrased.table("phrases") if phrased else []):
        jobs.append(partial(Packer.phrases, number=number, part=part, phrases_in_all=facts["phrases"]["phrases"]))
    return jobs
