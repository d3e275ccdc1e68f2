"""Parsed sentences to events in Parquet, in one pass over the text."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from degsem_core.base.arrays import run_lengths, run_starts
from degsem_core.base.errors import DegsemError
from degsem_core.base.manifest import Output
from degsem_core.base.storage import Place, part_name
from degsem_core.config import Config
from degsem_core.corpus.blocks import FAULTS_SHOWN, read_shard
from degsem_core.corpus.files import CorpusFile
from degsem_core.corpus.pieces import Shard
from degsem_core.engine.tables import CountTable, appending
from degsem_core.engine.workspace import Facts, Workspace
from degsem_core.events.extract import extract

_WORD = pa.dictionary(pa.int32(), pa.string())
_SCHEMA = pa.schema({"sentence": pa.int64(), "head": pa.int32(), "token": pa.int32(), "lexeme": _WORD, "role": _WORD})


def extract_events(space: Workspace, files: Sequence[CorpusFile]) -> Output:
    config = space.config
    settings = config.model_dump(include={"sentences", "events"})
    return space.sharded_stage("events", settings, files, partial(_extract_shard, config), partial(_summarise, config))


def _extract_shard(config: Config, shard: Shard, folder: Place) -> Facts:
    names = {table: f"{table}/{part_name(shard.key)}" for table in ("participants", "lexemes", "roles")}
    tally: Counter[str] = Counter()
    sizes: Counter[int] = Counter()
    faults: list[str] = []
    lexemes, roles = CountTable("lexeme"), CountTable("role")
    with appending(folder / names["participants"], _SCHEMA) as participants:
        for block in read_shard(shard):
            found = extract(block.tokens, config.sentences, config.events)
            participants.append(found.table(first_sentence=tally["sentences read"]))
            lexemes.add(found.word_lexeme.counts("lexeme"))
            roles.add(found.role.counts("role"))
            sizes.update(dict(enumerate(np.bincount(run_lengths(run_starts(found.head), len(found.head))).tolist())))
            tally.update(found.tally)
            faults += block.describe_faults(FAULTS_SHOWN - len(faults))
    (folder / names["lexemes"]).write_table(lexemes.total())
    (folder / names["roles"]).write_table(roles.total())
    return {
        "files": list(names.values()),
        "tally": tally,
        "sizes": [sizes[size] for size in range(config.events.max_participants + 1)],
        "faults": faults,
        "groups": {names["participants"]: participants.groups},
    }


def _summarise(config: Config, reports: list[Facts]) -> Facts:
    tally: Counter[str] = Counter()
    for report in reports:
        tally.update(report["tally"])
    faults = [fault for report in reports for fault in report["faults"]][:FAULTS_SHOWN]
    read, malformed = tally["sentences read"], tally["sentences dropped: malformed"]
    if malformed > config.input.max_malformed * read:
        raise DegsemError(
            f"{malformed:,} of {read:,} sentences are malformed, more than input.max_malformed = "
            f"{config.input.max_malformed} allows. The first are:\n  " + "\n  ".join(faults)
        )
    if not tally["events"]:
        dropped = [f"{count:,} {name}" for name, count in tally.items() if "dropped" in name and count]
        raise DegsemError(
            f"No event survives the filters. {read:,} sentences were read ({'; '.join(dropped) or 'none dropped'}). "
            "An event needs a verb with a noun argument (or, with events.noun_heads=true, a modified noun), "
            "in a sentence of sentences.min_tokens to sentences.max_tokens tokens."
        )
    return {
        "tally": tally,
        "faults": faults,
        "sizes": np.sum([report["sizes"] for report in reports], axis=0).tolist(),
        "groups": {name: groups for report in reports for name, groups in report["groups"].items()},
    }
