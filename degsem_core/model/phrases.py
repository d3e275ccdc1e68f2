"""The `phrases` table, as users read it and as the model holds it."""

import numpy as np
import pyarrow as pa

from degsem_core.base import names
from degsem_core.base.arrays import Array, narrowed
from degsem_core.base.columns import Coded
from degsem_core.model.layout import Phrases
from degsem_core.model.vectors import Vectors

_WORDS = ("verb", "argument", "head_noun")


def phrase_table(
    verb: pa.Array, kind: Array, argument: pa.Array, head_noun: pa.Array, count: Array, vectors: Array
) -> pa.Table:
    offsets = np.arange(len(vectors) + 1, dtype=np.int32) * vectors.shape[1]
    return pa.table(
        {
            "verb": verb,
            "kind": pa.array(names.PHRASE_KINDS).take(kind),
            "argument": argument,
            "head_noun": head_noun,
            "count": count.astype(np.int64),
            "vector": pa.ListArray.from_arrays(offsets, vectors.astype(np.float32, copy=False).ravel()),
        }
    )


def packed(table: pa.Table) -> Phrases:
    columns = [table[name].combine_chunks().fill_null("") for name in _WORDS]
    words = Coded.of(pa.concat_arrays([pa.array([""]), *columns]))
    verb, argument, head_noun = np.split(narrowed(words.codes[1:]), len(_WORDS))
    lemmas = np.array(words.values.cast(pa.binary()).to_pylist())
    kind = narrowed(Coded.of(table["kind"]).index_in(names.PHRASE_KINDS))
    vectors = table["vector"].combine_chunks().values.to_numpy().reshape(len(table), -1)
    return Phrases(lemmas, verb, kind, argument, head_noun, narrowed(table["count"].to_numpy()), vectors)


def unpacked(shard: Phrases) -> pa.Table:
    words = pa.array([lemma.decode() or None for lemma in shard.lemmas.tolist()], pa.string())
    vectors = Vectors(shard.values, shard.scales)[np.arange(len(shard.counts))]
    verb, argument, head_noun = map(words.take, (shard.verb, shard.argument, shard.head_noun))
    return phrase_table(verb, shard.kind, argument, head_noun, shard.counts, vectors)
