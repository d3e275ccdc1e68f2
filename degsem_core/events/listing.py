"""A file's events, read in this process, without Spark."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, groupby, islice
from typing import Any

from degsem_core import parsers
from degsem_core.base.errors import DegsemError
from degsem_core.config import Config, Source
from degsem_core.corpus.blocks import FAULTS_SHOWN, Block, read_shard
from degsem_core.corpus.discover import list_files, without_doubles
from degsem_core.corpus.files import CorpusFile
from degsem_core.corpus.parsed import LAYOUTS, read_tokens
from degsem_core.corpus.pieces import Piece, Shard
from degsem_core.corpus.raw import prose, read_passages
from degsem_core.corpus.sniff import identify
from degsem_core.events.extract import extract
from degsem_core.events.rules import rule_names

_PASSAGES_AT_ONCE = 200


class Listing:
    """Iterate for the events. `tally` and `faults` are complete once they have all come."""

    def __init__(self, path: str, config: Config) -> None:
        found, _ = list_files(Source(path=path), config.input)
        self._files, self._config = [file for file in map(identify, without_doubles(found)[0]) if file.format], config
        if not self._files:
            raise DegsemError(f"There is no text to read: {path} is empty or no corpus.")
        self.tally: Counter[str] = Counter()
        self.faults: list[str] = []

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for block in self._blocks():
            found = extract(block.tokens, self._config.events).within(self._config.sentences)
            columns = found.table(first_sentence=self.tally["sentences read"]).to_pydict()
            columns["rule"] = list(map(rule_names, found.rules.tolist()))
            self.tally.update(found.tally)
            self.faults += block.describe_faults(FAULTS_SHOWN - len(self.faults))
            for (sentence, _), rows in groupby(zip(*columns.values(), strict=True), key=lambda row: row[:2]):
                participants = [
                    {"lexeme": lexeme, "role": role, "token": token, "rule": rule}
                    for _, _, token, lexeme, role, rule in rows
                ]
                yield {"sentence": sentence, "participants": participants}

    def _blocks(self) -> Iterator[Block]:
        for is_parsed, files in groupby(self._files, key=lambda file: file.format in LAYOUTS):
            yield from (self._read if is_parsed else self._parse)(list(files))

    def _read(self, files: list[CorpusFile]) -> Iterator[Block]:
        return read_shard(Shard(tuple(map(Piece, files)), self._config.input.limit))

    def _parse(self, files: list[CorpusFile]) -> Iterator[Block]:
        passages = islice(
            prose(chain.from_iterable(read_passages(Piece(file)) for file in files)), self._config.input.limit
        )
        while batch := list(islice(passages, _PASSAGES_AT_ONCE)):
            conllu = b"".join(parsers.load(self._config.parser).parse(batch))
            yield Block(read_tokens(conllu, "conllu"), [(files[0], conllu)])
