"""A phrase's vector is the mean of the unit vectors of the words around its occurrences.

One shuffle counts the phrases, to choose each verb's commonest. A second sums the words around those alone.
Both send counts, so no task holds the occurrences of a verb.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from itertools import pairwise
from operator import add

import numpy as np
import pyarrow as pa
from scipy import sparse

from degsem_core.base import names
from degsem_core.base.arrays import Array, find, rank_in_run, run_starts, sort_order, unit
from degsem_core.base.manifest import Output
from degsem_core.base.rows import Rows, concatenate, merge_stream
from degsem_core.base.storage import Place, part_name
from degsem_core.config import Phrases
from degsem_core.engine.cluster import Cluster
from degsem_core.engine.counts import at_least, total_counts
from degsem_core.engine.scratch import scratch_in
from degsem_core.engine.tables import Slice, slices
from degsem_core.engine.workspace import Facts, Workspace
from degsem_core.model.layout import read_space
from degsem_core.model.phrases import phrase_table
from degsem_core.stages.phrases.text import Text

_VERSION = 1
_STOP_WORD_SHARE = 1e-3  # of the corpus; such words would make every context alike
_STOP_WORD_COUNT = 1000
_SLICES_A_BUCKET = 8


def gather_phrases(space: Workspace, lemmas: Output, vectors: Output) -> Output | None:
    if not space.config.phrases.enabled:
        return None
    settings = space.config.model_dump(include={"phrases", "vocabulary"})
    inputs = [lemmas.fingerprint, vectors.fingerprint]
    return space.stage("phrases", settings, inputs, partial(_gather, space, lemmas, vectors), _VERSION)


def _gather(space: Workspace, lemmas: Output, vectors: Output, folder: Place) -> Facts:
    cluster, settings = space.cluster, space.config.phrases
    parts = slices(lemmas, cluster.partitioning.blocks_a_task)
    counts = total_counts(cluster, 0.05, lemmas.table("counts"), at_least(space.config.vocabulary.min_count))
    known, frequency = read_space(vectors.folder), counts["count"].to_numpy()
    rows = known.rows_of_lemmas(counts["lemma"].to_pylist())
    informative = (rows >= 0) & (frequency <= max(_STOP_WORD_SHARE * frequency.sum(), _STOP_WORD_COUNT))
    words = cluster.share((counts["lemma"].combine_chunks(), np.append(False, informative)))

    def read(part: Slice) -> Text:
        return Text(part, *words(), settings.window)

    chosen = _choose(cluster, read, parts, settings)
    if chosen is None:
        return {"phrases": 0}
    bounds, index = _bucket_bounds(cluster, chosen, settings.window), cluster.share(_Index(chosen, len(counts) + 1))

    def count_contexts(part: Slice) -> Iterator[tuple[int, sparse.csr_array]]:
        bags = index().bags(read(part))
        return enumerate(bags[start:stop] for start, stop in pairwise(bounds))

    shuffled = cluster.scatter("counting contexts", 0.35, count_contexts, parts, len(bounds) - 1)
    with scratch_in(folder) as scratch:
        by_id = scratch.share(map(unit, known.vectors.blocks(np.append(-1, rows))), len(rows) + 1)

        def average(bucket: int, parts: Iterator[sparse.csr_array]) -> None:
            bags = reduce(add, (part.astype(np.int64) for part in parts)).astype(np.float32)
            phrases = index().phrases[bounds[bucket] : bounds[bucket + 1]]
            means = bags @ by_id() / bags.sum(axis=1)[:, None]
            (folder / "phrases" / part_name(bucket)).write_table(_spell(words()[0], phrases, means))

        cluster.gather("averaging", 0.35, average, shuffled, range(len(bounds) - 1))
    return {"phrases": len(chosen)}


def _choose(cluster: Cluster, read: Callable[[Slice], Text], parts: Sequence[Slice], settings: Phrases) -> Rows | None:
    """Each verb's commonest phrases of each kind, sorted."""
    buckets, rows_held = math.ceil(len(parts) / _SLICES_A_BUCKET), cluster.partitioning.rows_a_bucket

    def count(part: Slice) -> Iterator[tuple[int, Rows]]:
        text = read(part)
        phrases = text.phrases(text.occurrences()).merged()
        bucket = phrases.columns[0].astype(int) % buckets
        return ((index, block) for index in range(buckets) if len(block := phrases[bucket == index]))

    def commonest(_: int, blocks: Iterator[Rows]) -> Rows | None:
        if (phrases := merge_stream(blocks, rows_held)) is None:
            return None
        phrases = phrases[phrases.count >= settings.min_count]
        phrases = phrases[sort_order([*phrases.columns[:2], phrases.count.max(initial=0) - phrases.count])]
        return phrases[rank_in_run(*phrases.columns[:2]) < settings.per_verb]

    shuffled = cluster.scatter("counting phrases", 0.2, count, parts, buckets)
    found = [each for each in cluster.gather("counting phrases", 0.05, commonest, shuffled, range(buckets)) if each]
    return concatenate(found).merged() if found else None


def _bucket_bounds(cluster: Cluster, phrases: Rows, window: int) -> Array:
    """Ranges of phrases that hold neither too many vectors nor too many words of context."""
    sizes = cluster.partitioning
    load = np.maximum(phrases.count * window / sizes.cells_a_bucket, 1 / sizes.phrases_a_bucket)
    return np.append(run_starts(np.cumsum(load).astype(int)), len(phrases))


class _Index:
    """Finds the chosen phrases in a text. Three lemmas may not fit one key, so the head noun is sought second."""

    def __init__(self, phrases: Rows, ids: int) -> None:
        self.phrases, self._ids = phrases, ids
        self._predicates = np.unique(self._predicate_keys(phrases))
        self._keys = self._phrase_keys(phrases)

    def _predicate_keys(self, phrases: Rows) -> Array:
        return np.ravel_multi_index(phrases.columns[:3], (self._ids, len(names.PHRASE_KINDS), self._ids))

    def _phrase_keys(self, phrases: Rows) -> Array:
        return find(self._predicates, self._predicate_keys(phrases)) * self._ids + phrases.columns[3]

    def bags(self, text: Text) -> sparse.csr_array:
        """How often each word stands around each phrase."""
        found = text.occurrences()
        phrase = find(self._keys, self._phrase_keys(text.phrases(found)))
        owner, word = text.context(found[phrase >= 0])
        cells = phrase[phrase >= 0][owner].astype(np.int32), word.astype(np.int32)
        return sparse.csr_array((np.ones(len(word), np.int32), cells), (len(self.phrases), self._ids))


def _spell(lemmas: pa.Array, phrases: Rows, vectors: Array) -> pa.Table:
    words = pa.concat_arrays([pa.nulls(1, pa.string()), lemmas])
    verb, kind, argument, head_noun = phrases.columns
    return phrase_table(words.take(verb), kind, words.take(argument), words.take(head_noun), phrases.count, vectors)
