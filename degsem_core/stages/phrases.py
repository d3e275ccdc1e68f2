"""Phrase vectors, from which the learned composers of §6.1.2 are regressed.

A phrase is a verb with its subject or object, or a relative clause with its head noun. Its vector is the
mean of the unit vectors of the words around its occurrences.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
from scipy import sparse

from degsem_core.base import names
from degsem_core.base.arrays import Array, rank_in_run, run_lengths, run_starts, sort_order, unit
from degsem_core.base.columns import ids_in
from degsem_core.base.manifest import Output
from degsem_core.base.storage import Place, part_name
from degsem_core.config import Phrases
from degsem_core.engine.tables import Slice, slices, total_counts
from degsem_core.engine.workspace import Facts, Workspace
from degsem_core.model.space import Space
from degsem_core.stages.vectors.stage import TEXT_BLOCKS_A_TASK

# The role of the argument beside the verb; in a clause the head noun has the other.
KINDS = (names.SUBJECT, names.OBJECT, f"clause:{names.SUBJECT}", f"clause:{names.OBJECT}")
_STOP_WORD_SHARE = 1e-3  # of the corpus; such words would make every context alike
_STOP_WORD_COUNT = 1000
_KEY_COLUMNS = 4  # verb, kind, argument, head noun; the context's words follow


@dataclass(frozen=True)
class _Plan:
    lemmas: pa.Array  # id 0 stands for no word, so a lemma's id is its position plus one
    informative: Array
    settings: Phrases
    buckets: int


def gather_phrases(space: Workspace, lemmas: Output, vectors: Output) -> Output | None:
    if not space.config.phrases.enabled:
        return None
    settings = space.config.model_dump(include={"phrases", "vocabulary"})
    inputs = [lemmas.fingerprint, vectors.fingerprint]
    return space.stage("phrases", settings, inputs, partial(_gather, space, lemmas, vectors))


def _gather(space: Workspace, lemmas: Output, vectors: Output, folder: Place) -> Facts:
    cluster, text = space.cluster, slices(lemmas, TEXT_BLOCKS_A_TASK)
    with cluster.running("phrase vectors"):
        counts = total_counts(cluster, lemmas.table("counts"), space.config.vocabulary.min_count)
        known = Space.read(vectors.folder)
        rows = known.rows_of_lemmas(counts["lemma"].to_pylist())
        frequency = counts["count"].to_numpy()
        informative = (rows >= 0) & (frequency <= max(_STOP_WORD_SHARE * frequency.sum(), _STOP_WORD_COUNT))
        buckets = math.ceil(len(text) / 4)
        plan = cluster.share(
            _Plan(counts["lemma"].chunk(0), np.append(False, informative), space.config.phrases, buckets)
        )
        table = cluster.share(unit(known.take(np.append(-1, rows))))

        def average(bucket: int, blocks: Iterable[Array]) -> list[int]:
            occurrences = list(blocks)
            if not occurrences or not len(phrases := _average(plan(), table(), np.concatenate(occurrences))):
                return []
            (folder / "phrases" / part_name(bucket)).write_table(phrases)
            return [len(phrases)]

        shuffled = cluster.exchange(text, lambda part: _occurrences(plan(), part), buckets)
        return {"phrases": sum(shuffled.mapPartitionsWithIndex(average).collect())}


def _occurrences(plan: _Plan, part: Slice) -> Iterator[tuple[int, Array]]:
    table = part.read(words=["lemma"])
    word = (ids_in(table["lemma"], plan.lemmas) + 1).astype(np.min_scalar_type(len(plan.lemmas) + 1))
    sentence, gap = np.cumsum(table["opens"].to_numpy()), table["gap"].to_numpy()
    subject, object_ = table[names.SUBJECT].to_numpy(), table[names.OBJECT].to_numpy()
    none = np.zeros_like(subject)
    steps = np.arange(-plan.settings.window, plan.settings.window + 1)
    sites = [(subject, none, True), (object_, none, True), (subject, object_, gap == 2), (object_, subject, gap == 1)]
    found = []
    for kind, (to_argument, to_head, applies) in enumerate(sites):
        verb = np.flatnonzero((to_argument != 0) & applies)
        argument, head = verb + to_argument[verb], verb + to_head[verb]
        around = verb[:, None] + steps
        inside = (around >= 0) & (around < len(word))
        around = np.where(inside, around, verb[:, None])
        inside &= (sentence[around] == sentence[verb, None]) & plan.informative[word[around]]
        inside &= (steps != 0) & (around != argument[:, None]) & (around != head[:, None])
        keys = [word[verb], np.full(len(verb), kind, word.dtype), word[argument], word[head] * (head != verb)]
        known = (word[verb] > 0) & (word[argument] > 0) & (word[head] > 0) & inside.any(axis=1)
        found.append(np.column_stack([*keys, word[around] * inside])[known])
    rows = np.concatenate(found)
    bucket = rows[:, 0].astype(int) % plan.buckets
    return ((index, block) for index in range(plan.buckets) if len(block := rows[bucket == index]))


def _average(plan: _Plan, vectors: Array, occurrences: Array) -> pa.Table:
    occurrences = occurrences[sort_order(list(occurrences[:, :_KEY_COLUMNS].T))]
    starts = run_starts(*occurrences[:, :_KEY_COLUMNS].T)
    counts, keys = run_lengths(starts, len(occurrences)), occurrences[starts, :_KEY_COLUMNS]
    by_count = sort_order([keys[:, 0], keys[:, 1], counts.max() - counts])
    commonest = rank_in_run(keys[by_count, 0], keys[by_count, 1]) < plan.settings.per_verb
    chosen = np.sort(by_count[commonest & (counts[by_count] >= plan.settings.min_count)])

    context = occurrences[np.repeat(np.isin(np.arange(len(starts)), chosen), counts), _KEY_COLUMNS:]
    phrase, place = np.nonzero(context)
    owner = np.repeat(np.arange(len(chosen)), counts[chosen])[phrase]
    bag = sparse.csr_array(
        (np.ones(len(owner), np.float32), (owner, context[phrase, place])), (len(chosen), len(vectors))
    )
    means = (bag @ vectors / bag.sum(axis=1)[:, None]).astype(np.float32)

    verb, kind, argument, head = keys[chosen].astype(int).T
    words = pa.concat_arrays([pa.nulls(1, pa.string()), plan.lemmas])
    offsets = np.arange(len(chosen) + 1, dtype=np.int32) * vectors.shape[1]
    return pa.table(
        {
            "verb": words.take(verb),
            "kind": pa.array(KINDS).take(kind),
            "argument": words.take(argument),
            "head_noun": words.take(head),
            "count": counts[chosen],
            "vector": pa.ListArray.from_arrays(offsets, means.ravel()),
        }
    )
