"""Skip-gram with negative sampling, by gensim, on one machine."""

import os
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from degsem_core.config import Vectors
from degsem_core.engine.tables import Slice
from degsem_core.model.space import Space


def train_sgns(
    text: Sequence[Slice], lemmas: pa.Table, settings: Vectors, on_epoch: Callable[[], object] = lambda: None
) -> Space:
    from gensim.models import Word2Vec
    from gensim.models.callbacks import CallbackAny2Vec

    class Reporter(CallbackAny2Vec):
        def on_epoch_end(self, model: Word2Vec) -> None:
            on_epoch()

    model = Word2Vec(
        sg=1,
        vector_size=settings.dimensions,
        window=settings.window,
        negative=settings.negative,
        sample=settings.sample,
        seed=settings.seed,
        min_count=1,
        workers=os.cpu_count() or 1,
    )
    # The counts are known, which saves gensim its single-core pass over the text.
    model.build_vocab_from_freq(dict(zip(lemmas["lemma"].to_pylist(), lemmas["count"].to_pylist(), strict=True)))
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "lemmas.txt"
        words = _write_text(text, path)
        # Given a file rather than an iterator, gensim trains on every core without the interpreter's lock.
        model.train(corpus_file=str(path), total_words=words, epochs=settings.epochs, callbacks=[Reporter()])
    return Space.of(model.wv.index_to_key, model.wv.vectors)


def _write_text(text: Sequence[Slice], path: Path) -> int:
    """One sentence a line. Gives the number of words."""
    words = 0
    with path.open("wb") as file:
        for part in text:
            table = part.read(words=[], columns=["opens", "lemma"])
            offsets = np.append(np.flatnonzero(table["opens"].to_numpy()), len(table)).astype(np.int32)
            lines = pc.binary_join(pa.ListArray.from_arrays(offsets, table["lemma"].combine_chunks()), " ")
            file.write(b"\n".join(lines.cast(pa.binary()).to_pylist()) + b"\n")
            words += len(table)
    return words
