"""The corpus as lemmas, from which vectors, phrase vectors and the table of inflected forms are made."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from degsem_core.base import names
from degsem_core.base.arrays import Array
from degsem_core.base.columns import sum_counts
from degsem_core.base.manifest import Output
from degsem_core.base.storage import Place, part_name
from degsem_core.config import Events
from degsem_core.corpus.blocks import read_shard
from degsem_core.corpus.files import CorpusFile
from degsem_core.corpus.pieces import Shard
from degsem_core.corpus.tags import Rel, Tag
from degsem_core.engine.counts import CountTable
from degsem_core.engine.tables import appending
from degsem_core.engine.workspace import Facts, Workspace
from degsem_core.events import rules
from degsem_core.events.extract import Extraction, extract

# `nsubj` and `obj` give the distance from a verb to that argument, or 0. `gap` is 1 or 2 where the one or
# the other is the antecedent of the verb's relative clause.
_SCHEMA = pa.schema(
    {
        "opens": pa.bool_(),
        "lemma": pa.dictionary(pa.int32(), pa.string()),
        names.SUBJECT: pa.int8(),
        names.OBJECT: pa.int8(),
        "gap": pa.int8(),
    }
)


def write_lemmas(space: Workspace, files: Sequence[CorpusFile]) -> Output:
    """No setting bears on this stage, so changing one never means writing it again.

    The events stage writes each shard's lemmas as it reads the shard, so this reads only what that did not.
    """
    return space.sharded_stage("lemmas", {}, files, _write_shard, _summarise, rules.VERSION)


def pending_lemmas(space: Workspace, files: Sequence[CorpusFile]) -> Callable[[Shard], Place | None]:
    """Tells where a shard's lemmas go, if none of them is written yet."""
    folder = space.sharded_folder("lemmas", {}, rules.VERSION, files)
    shards = space.plan(folder, files)[1]
    pending = {(piece.key, shard.limit) for shard in shards for piece in shard.pieces}
    return lambda shard: folder if all((piece.key, shard.limit) in pending for piece in shard.pieces) else None


class LemmaWriter:
    """One shard's lemmas, from what the default settings extract of each of its blocks."""

    SETTINGS = Events()

    def __init__(self, shard: Shard, folder: Place, open_files: ExitStack) -> None:
        self._folder = folder
        self._files = {table: f"{table}/{part_name(shard.key)}" for table in ("text", "counts", "forms")}
        self._text = open_files.enter_context(appending(folder / self._files["text"], _SCHEMA))
        self._lemmas, self._forms, self._tokens = CountTable("lemma"), CountTable("form", "lexeme"), 0

    def add(self, found: Extraction) -> None:
        kept = np.flatnonzero(found.tokens.tag != Tag.PUNCTUATION)
        self._text.append(_text(found, kept))
        self._lemmas.add(found.lemma[kept].counts("lemma"))
        self._forms.add(_forms(found))
        self._tokens += len(found.tokens)

    def finish(self) -> Facts:
        (self._folder / self._files["counts"]).write_table(self._lemmas.total())
        forms = self._forms.total()
        forms = sum_counts(forms.set_column(0, "form", pc.utf8_lower(forms["form"])))
        (self._folder / self._files["forms"]).write_table(forms)
        groups = {self._files["text"]: self._text.groups}
        return {"files": list(self._files.values()), "groups": groups, "tally": {"tokens read": self._tokens}}


def _write_shard(shard: Shard, folder: Place) -> Facts:
    with ExitStack() as open_files:
        writer = LemmaWriter(shard, folder, open_files)
        for block in read_shard(shard, forms=True):
            writer.add(extract(block.tokens, writer.SETTINGS))
    return writer.finish()


def _summarise(reports: list[Facts]) -> Facts:
    return {"groups": {name: groups for report in reports for name, groups in report["groups"].items()}}


def _text(found: Extraction, kept: Array) -> pa.Table:
    tokens = found.tokens
    row = np.cumsum(tokens.mark(kept)) - 1
    columns = {"opens": np.diff(tokens.sentence[kept], prepend=-1) > 0, "lemma": found.lemma[kept].to_arrow()}
    gap = np.zeros(len(kept), np.int8)
    for code, role in enumerate((names.SUBJECT, names.OBJECT), 1):
        chosen = found.role.is_in([role]) & (tokens.tag[found.token] == Tag.NOUN)
        verb, noun = found.head[chosen], found.token[chosen]
        columns[role] = np.zeros(len(kept), np.int8)
        columns[role][row[verb]] = row[noun] - row[verb]
        gap[row[verb[(tokens.relation[verb] == Rel.RELATIVE) & (tokens.head[verb] == noun)]]] = code
    return pa.table({**columns, "gap": gap})


def _forms(found: Extraction) -> pa.Table:
    """How often each written form stands for each lexeme."""
    assert found.tokens.form is not None
    common = found.tokens.tag[found.words] != Tag.NAME
    form, lexeme = found.tokens.form[found.words[common]], found.word_lexeme[common]
    kinds, counts = np.unique(form.codes * len(lexeme.values) + lexeme.codes, return_counts=True)
    form_codes, lexeme_codes = np.divmod(kinds, max(len(lexeme.values), 1))
    return pa.table({"form": form.values.take(form_codes), "lexeme": lexeme.values.take(lexeme_codes), "count": counts})
