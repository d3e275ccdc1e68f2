"""Vectors in word2vec's text and binary formats."""

from pathlib import Path

import numpy as np

from degsem.composers.knowledge import Knowledge
from degsem_core.base.storage import writing


def write_word2vec(knowledge: Knowledge, path: str | Path, binary: bool = False) -> None:
    space = knowledge.space
    # Both formats end a word at white space, which some imported keys consist of.
    rows = np.flatnonzero([len(key.split()) == 1 and key == key.strip() for key in space.keys.tolist()])
    numbers = b" ".join([b"%.9g"] * space.dimensions)
    with writing(path) as file:
        file.write(b"%d %d\n" % (len(rows), space.dimensions))
        for row in rows:
            vector = space.vectors[row]
            file.write(
                b"%s %s\n"
                % (space.keys[row], vector.astype("<f4").tobytes() if binary else numbers % tuple(vector.tolist()))
            )
