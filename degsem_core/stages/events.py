"""Parsed sentences to events in Parquet, in the one pass over the text, which gives the lemmas too."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial

import numpy as np
import pyarrow as pa

from degsem_core.base.arrays import run_lengths, run_starts
from degsem_core.base.errors import DegsemError
from degsem_core.base.manifest import Output
from degsem_core.base.storage import Place, part_name
from degsem_core.config import Config
from degsem_core.corpus.blocks import FAULTS_SHOWN, Block, read_shard
from degsem_core.corpus.files import CorpusFile
from degsem_core.corpus.pieces import Shard
from degsem_core.engine.counts import CountTable
from degsem_core.engine.tables import appending
from degsem_core.engine.workspace import Facts, Workspace, mark_done
from degsem_core.events import rules
from degsem_core.events.extract import Extraction, extract
from degsem_core.model import sentences
from degsem_core.stages.lemmas import LemmaWriter, pending_lemmas

_TABLES = ("participants", "bystanders", "sentences", "lexemes", "roles")
_WORD = pa.dictionary(pa.int32(), pa.string())
_SCHEMA = pa.schema({"sentence": pa.int64(), "head": pa.int32(), "token": pa.int32(), "lexeme": _WORD, "role": _WORD})


def extract_events(space: Workspace, files: Sequence[CorpusFile]) -> Output:
    config = space.config
    settings = config.model_dump(include={"sentences", "events"})
    work = partial(_extract_shard, config, pending_lemmas(space, files))
    return space.sharded_stage("events", settings, files, work, partial(_summarise, config), rules.VERSION)


class _EventWriter:
    def __init__(self, shard: Shard, folder: Place, open_files: ExitStack, max_participants: int) -> None:
        self._folder = folder
        self._files = {table: f"{table}/{part_name(shard.key)}" for table in _TABLES}
        self._participants = open_files.enter_context(appending(folder / self._files["participants"], _SCHEMA))
        self._bystanders = open_files.enter_context(appending(folder / self._files["bystanders"], _SCHEMA))
        self._sentences = open_files.enter_context(appending(folder / self._files["sentences"], sentences.SCHEMA))
        self._lexemes, self._roles = CountTable("lexeme"), CountTable("role")
        self._sizes = np.zeros(max_participants + 1, int)
        self._tally: Counter[str] = Counter()
        self._faults: list[str] = []

    def add(self, block: Block, found: Extraction) -> None:
        self._participants.append(found.table(first_sentence=self._tally["sentences read"]))
        self._bystanders.append(found.bystanders(first_sentence=self._tally["sentences read"]))
        if len(found.head):  # so that each row group of the participants has one of the sentences
            self._sentences.append(sentences.table(block, found, self._tally["sentences read"]))
        self._lexemes.add(found.word_lexeme.counts("lexeme"))
        self._roles.add(found.role.counts("role"))
        self._sizes += np.bincount(run_lengths(run_starts(found.head), len(found.head)), minlength=len(self._sizes))
        self._tally.update(found.tally)
        self._faults += block.describe_faults(FAULTS_SHOWN - len(self._faults))

    def finish(self) -> Facts:
        (self._folder / self._files["lexemes"]).write_table(self._lexemes.total())
        (self._folder / self._files["roles"]).write_table(self._roles.total())
        return {
            "files": list(self._files.values()),
            "tally": self._tally,
            "sizes": self._sizes.tolist(),
            "faults": self._faults,
            "groups": {self._files["participants"]: self._participants.groups},
        }


def _extract_shard(config: Config, lemmas_of: Callable[[Shard], Place | None], shard: Shard, folder: Place) -> Facts:
    lemma_folder = lemmas_of(shard)
    with ExitStack() as open_files:
        events = _EventWriter(shard, folder, open_files, config.events.max_participants)
        lemmas = lemma_folder and LemmaWriter(shard, lemma_folder, open_files)
        for block in read_shard(shard, forms=True):
            found = extract(block.tokens, config.events)
            events.add(block, found.within(config.sentences))
            if lemmas:
                lemmas.add(found if config.events == lemmas.SETTINGS else extract(block.tokens, lemmas.SETTINGS))
    if lemmas and lemma_folder:
        mark_done(shard, lemma_folder, lemmas.finish())
    return events.finish()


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
