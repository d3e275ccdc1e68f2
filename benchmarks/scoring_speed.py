"""Batch scoring on one core, beside all-MiniLM-L6-v2: python benchmarks/scoring_speed.py MODEL...

Both sides go from strings to the scores of pairs. The sentences are distinct, and drawn from the model's own
commonest words. Each side's best of three rounds counts, on fresh sentences each round.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")

import sys
import time
from pathlib import Path

import numpy as np
from sentence_transformers import SentenceTransformer

import degsem
from common import print_table

NOUNS, VERBS = 5000, 1500


def draw(model, count, seed):
    random = np.random.default_rng(seed)

    def words(word_class, among):
        nodes = model.lexicon.offered(word_class)
        nodes = nodes[model.lexicon.vector_rows[nodes] >= 0]
        return [
            lexeme[:-2]
            for lexeme in model.lexicon.spell(
                random.choice(nodes[np.argsort(-model.lexicon.frequency[nodes])][:among], count)
            )
        ]

    return list(zip(words("N", NOUNS), words("V", VERBS), words("N", NOUNS), strict=True))


def rate(model, count, pattern, score):
    seconds = []
    for seed in range(3):
        sentences = [pattern.format(*words) for words in draw(model, count, seed)]
        started = time.perf_counter()
        score(sentences[::2], sentences[1::2])
        seconds.append(time.perf_counter() - started)
    return count / min(seconds)


def main():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    transformer, rows = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu"), []
    for folder in sys.argv[1:]:
        model = degsem.load(folder)
        baseline = rate(
            model,
            4000,
            "{} {} {}",
            lambda *sides: transformer.similarity_pairwise(
                *(transformer.encode(side, batch_size=128) for side in sides)
            ),
        )
        rates = [
            rate(
                model,
                100_000,
                "{}:nsubj {}:root {}:obj",
                lambda a, b, name=name, model=model: model.similarity(a, b, name),
            )
            for name in ("thesis", "events")
        ]
        rows.append((Path(folder).name, round(baseline), *(f"{each:,.0f} ({each / baseline:.0f}x)" for each in rates)))
    print_table(["model", "MiniLM sentences/s", "thesis", "events"], rows)


if __name__ == "__main__":
    main()
