"""How fast each reader is on one core: python benchmarks/reader_speed.py FILE...

A parsed file is read as far as its events, and a raw one as far as the text that the parser would get.
"""

import sys
import time

from common import print_table
from degsem_core.config import Config, Source
from degsem_core.corpus.blocks import read_shard
from degsem_core.corpus.discover import list_files
from degsem_core.corpus.parsed import LAYOUTS
from degsem_core.corpus.pieces import Piece, Shard
from degsem_core.corpus.raw import prose, read_passages
from degsem_core.corpus.sniff import identify
from degsem_core.events.extract import extract


def measure(path):
    config = Config()
    [file], _ = list_files(Source(path=path), config.input)
    piece, started = Piece(identify(file)), time.process_time()
    if piece.file.format in LAYOUTS:
        blocks = read_shard(Shard((piece,)))
        words = sum(
            extract(block.tokens, config.events).within(config.sentences).tally["tokens read"] for block in blocks
        )
    else:
        words = sum(passage.text.count(" ") + 1 for passage in prose(read_passages(piece)))
    return piece.file.format, f"{words:,}", f"{words / (time.process_time() - started):,.0f}"


if __name__ == "__main__":
    print_table(["format", "words", "words a second"], map(measure, sys.argv[1:]))
