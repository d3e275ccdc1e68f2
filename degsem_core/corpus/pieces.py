"""Cutting files into byte ranges, and packing ranges into shards of about one size."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise

from degsem_core.base.storage import fingerprint
from degsem_core.corpus.files import ZIP, CorpusFile
from degsem_core.corpus.parsed import LAYOUTS

_COMPRESSION_RATIO = 5
_COST_OF_OPENING = 1 << 14  # in bytes read, so that tiny files also fill a shard


@dataclass(frozen=True)
class Piece:
    """The records of a file that begin in a range of its bytes. `end` is None for the last piece."""

    file: CorpusFile
    start: int = 0
    end: int | None = None

    @cached_property
    def key(self) -> str:
        file = self.file
        return fingerprint(
            file.first_url or file.url, file.size, file.stamp, file.format, file.encoding, self.start, self.end
        )

    @property
    def cost(self) -> int:
        size = (self.file.size if self.end is None else self.end) - self.start
        return size * (_COMPRESSION_RATIO if self.file.compression else 1) + _COST_OF_OPENING


@dataclass(frozen=True)
class Shard:
    """One task's work."""

    pieces: tuple[Piece, ...]
    limit: int | None = None

    @cached_property
    def key(self) -> str:
        return fingerprint([piece.key for piece in self.pieces], self.limit)

    @property
    def cost(self) -> int:
        return sum(piece.cost for piece in self.pieces)


def cut(file: CorpusFile, shard_bytes: int) -> list[Piece]:
    seekable = file.is_utf8 and not file.url.startswith(ZIP)
    if file.format == "wikipedia":
        seekable &= file.compression in (None, "bz2")
    else:
        seekable &= file.compression is None and file.format in LAYOUTS
    wanted = math.ceil((Piece(file).cost - _COST_OF_OPENING) / shard_bytes)
    count = max(min(wanted, file.size), 1) if seekable else 1
    starts = [file.size * index // count for index in range(count)]
    return [*(Piece(file, start, end) for start, end in pairwise(starts)), Piece(file, starts[-1])]


def pack(pieces: Iterable[Piece], shard_bytes: int) -> Iterator[Shard]:
    held: list[Piece] = []
    cost = 0
    for piece in pieces:
        if held and cost + piece.cost > shard_bytes:
            yield Shard(tuple(held))
            held, cost = [], 0
        held.append(piece)
        cost += piece.cost
    if held:
        yield Shard(tuple(held))


def trial_shards(files: Iterable[CorpusFile]) -> list[Shard]:
    """One shard a source, read from its beginning and only as far as the limit."""
    by_source = groupby(files, key=lambda file: (file.source, file.limit))
    return [Shard(tuple(map(Piece, group)), limit) for (_, limit), group in by_source]
