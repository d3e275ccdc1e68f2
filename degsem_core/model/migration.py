"""Converting a model of format 1, whose arrays stood beside a copy of the graph's Parquet, in `arrays/`."""

from functools import partial
from typing import Any

import numpy as np

from degsem_core.base.arrays import Array
from degsem_core.base.manifest import Output
from degsem_core.base.notices import say
from degsem_core.base.rows import Rows
from degsem_core.base.storage import Place
from degsem_core.model.derived import CONVERTED, derive
from degsem_core.model.joined import Joining
from degsem_core.model.layout import Keys, Lexicon, Writer, read_space
from degsem_core.model.sharding import ROWS_A_SHARD, Packer, shard_jobs
from degsem_core.model.tables import copy_vocabulary
from degsem_core.model.vectors import Vectors
from degsem_core.model.vocabulary import Vocabulary

# Format 1 did not record what shaped its joined space.
_SHARES, _NEIGHBOURS, _POOL = {"words": 1.0, "corpus": 0.6, "graph": 0.25}, 100, 20_000


def convert(old: Output) -> Output:
    """A query uploads nothing, so a remote model is converted into the cache."""
    return derive(old, CONVERTED, partial(_convert, old), beside=old.folder.is_local)


def _convert(old: Output, folder: Place) -> dict[str, Any]:
    """Every vector and neighbour is carried over, not worked out again, so the model answers as it did."""
    say(f"This model has format 1. It is converted once, into {folder.parent}, and the original stays as it is.")

    def array(name: str) -> Array:
        return (old / f"arrays/{name}.npy").read_array()

    vocabulary, spaces = Vocabulary.of(old), old.facts["spaces"]
    writer = Writer(folder, Keys(len(vocabulary.lexemes), len(vocabulary.roles)))
    copy_vocabulary(old, folder)
    kept = {name: array(name) for name in Lexicon._fields if name != "borrows"}
    writer.lexicon(Lexicon(**kept, borrows=np.zeros(len(vocabulary.lexemes), bool)))
    role_pairs = array("role_pairs")
    writer.role_pairs(Rows(list(np.nonzero(role_pairs)), role_pairs[role_pairs > 0]))

    writer.words(read_space(old / "arrays/words"))
    if "corpus" in spaces:
        writer.corpus(read_space(old / "arrays/corpus"))
    writer.unit_vectors(Vectors(array("unit_vectors")).blocks())
    writer.event_vectors(Vectors(array("events/vectors")).blocks())
    writer.p_neighbours([array("events/neighbours")], [array("events/cosines")])
    centres = {name: array(f"events/centre-{name}") for name in spaces}
    writer.event_summary(array("events/mass"), array("events/common"), centres)

    packer = Packer(writer, vocabulary, kept["vector_rows"] >= 0, old.settings["export"]["top_k"])
    shards = [shard for job in shard_jobs(old, old, old.facts, ROWS_A_SHARD) for shard in job(packer)]
    joining = Joining({name: _SHARES[name] for name in spaces}, _NEIGHBOURS, _POOL)
    facts = {name: value for name, value in old.facts.items() if name != "spaces"}
    return facts | writer.facts(shards, old.facts["roles"], joining)
