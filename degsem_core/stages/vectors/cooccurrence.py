"""Vectors factorised from window counts that Spark gathers, so that no one machine reads the corpus."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy import sparse

from degsem_core.base.arrays import Array, run_lengths, run_starts
from degsem_core.base.columns import ids_in
from degsem_core.config import Vectors
from degsem_core.engine.cluster import Cluster
from degsem_core.engine.factorise import CONTEXT_SMOOTHING, RowBlock, factorise, positive_pmi
from degsem_core.engine.scratch import Scratch
from degsem_core.engine.tables import Slice
from degsem_core.model.space import Space
from degsem_core.model.vectors import Vectors as Table

_CONTEXTS = 20_000  # the most frequent lemmas
_NEVER_THINNED = 500  # so that a small corpus keeps its words


@dataclass(frozen=True)
class _Plan:
    lemmas: pa.Array  # most frequent first
    keep: Array  # the chance that an occurrence is counted
    contexts: int
    window: int
    buckets: int
    seed: int


def train_svd(cluster: Cluster, scratch: Scratch, text: Sequence[Slice], lemmas: pa.Table, settings: Vectors) -> Space:
    lemmas = lemmas.sort_by([("count", "descending"), ("lemma", "ascending")])
    frequency = lemmas["count"].to_numpy()
    # Frequent words are thinned as word2vec thins them, which widens the window over content words.
    threshold = max(settings.sample * frequency.sum(), _NEVER_THINNED) if settings.sample else frequency.max()
    keep = np.minimum(np.sqrt(threshold / frequency), 1)
    kept = frequency * keep
    contexts = min(_CONTEXTS, len(lemmas))
    buckets = math.ceil(min(kept.sum() * settings.window, len(lemmas) * contexts) / cluster.partitioning.cells_a_bucket)
    plan = cluster.share(
        _Plan(lemmas["lemma"].combine_chunks(), keep, contexts, settings.window, buckets, settings.seed)
    )
    smoothed = kept[:contexts] ** CONTEXT_SMOOTHING
    shares = cluster.share(smoothed / smoothed.sum())

    def weigh(bucket: int, parts: Iterable[sparse.csr_array]) -> Iterator[RowBlock]:
        counts = _add(parts)
        if counts is not None:
            yield np.arange(bucket, len(frequency), buckets), positive_pmi(counts, counts.sum(axis=1), shares())

    shuffled = cluster.scatter("counting windows", 0.3, lambda part: _count(plan(), part), text, buckets)
    blocks, shape = shuffled.mapPartitionsWithIndex(weigh), (len(lemmas), contexts)
    vectors = factorise(cluster, 0.65, scratch, blocks, shape, settings.dimensions, settings.seed)
    known = np.flatnonzero(Table(vectors).known())
    return Space.of(lemmas["lemma"].take(known).to_pylist(), vectors, known)


def _add(parts: Iterable[sparse.csr_array]) -> sparse.csr_array | None:
    total = None
    for part in parts:
        total = part.astype(np.int64) if total is None else total + part
    return total


def _count(plan: _Plan, part: Slice) -> Iterator[tuple[int, sparse.csr_array]]:
    table = part.read(words=["lemma"], columns=["opens", "lemma"])
    word, sentence = ids_in(table["lemma"], plan.lemmas).astype(np.int64), np.cumsum(table["opens"].to_numpy())
    chance = np.random.default_rng([plan.seed, len(word), int(word.sum() + len(word))]).random(len(word))
    kept = (word >= 0) & (chance < plan.keep[word])
    word, sentence = word[kept], sentence[kept]

    cells = [np.empty(0, np.int64)]
    for step in range(1, plan.window + 1):
        together = np.flatnonzero(sentence[step:] == sentence[:-step])
        left, right = word[together], word[together + step]
        cells += [(a * plan.contexts + b)[b < plan.contexts] for a, b in ((left, right), (right, left))]
    keys = np.concatenate(cells)
    keys.sort()
    starts = run_starts(keys)
    row, column = np.divmod(keys[starts], plan.contexts)
    pointers = np.searchsorted(row, np.arange(len(plan.lemmas) + 1)).astype(np.int32)
    counts = run_lengths(starts, len(keys)).astype(np.int32)
    matrix = sparse.csr_array((counts, column.astype(np.int32), pointers), (len(plan.lemmas), plan.contexts))
    return ((bucket, matrix[bucket :: plan.buckets]) for bucket in range(plan.buckets))
