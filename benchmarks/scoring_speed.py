"""Batch scoring on one core, beside all-MiniLM-L6-v2 and GPT-2: python benchmarks/scoring_speed.py MODEL

Both sides go from strings to scores. The sentences are distinct, and drawn from the model's own
commonest words. Each side's best of two rounds counts, on fresh sentences each round.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")

import sys
import time
from functools import partial

import numpy as np
from sentence_transformers import SentenceTransformer

import degsem
from common import print_table
from rivals import Gpt2

NOUNS, VERBS = 5000, 1500
ROUNDS = 2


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


def rate(model, count, score):
    """`score` takes triples of a subject, a verb and an object."""
    seconds = []
    for seed in range(ROUNDS):
        triples = draw(model, count, seed)
        started = time.perf_counter()
        score(triples)
        seconds.append(time.perf_counter() - started)
    return count / min(seconds)


def main():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    model = degsem.load(sys.argv[1])
    encoder, gpt2 = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu"), Gpt2(model)

    def halves(pattern, triples):
        sentences = [pattern.format(*words) for words in triples]
        return sentences[::2], sentences[1::2]

    def minilm(triples):
        encoder.similarity_pairwise(*(encoder.encode(side, batch_size=128) for side in halves("{} {} {}", triples)))

    def similarity(composer):
        return lambda triples: model.similarity(*halves("{}:nsubj {}:root {}:obj", triples), composer)

    def fit(triples):
        model.fit(
            [f"{subject}:nsubj {verb}:root" for subject, verb, _ in triples], [f"{each[2]}:obj" for each in triples]
        )

    def sentences(triples):
        gpt2.log_probabilities(["The {} {} the {}.".format(*words) for words in triples])

    rows = []
    for rival, baseline, runs in (
        (
            "all-MiniLM-L6-v2",
            partial(rate, model, 2000, minilm),
            [(f"similarity, {name}", 100_000, similarity(name)) for name in ("events", "thesis")],
        ),
        ("GPT-2", partial(rate, model, 256, sentences), [("fit, events", count, fit) for count in (1000, 50_000)]),
    ):
        theirs = baseline()
        for name, count, score in runs:
            ours = rate(model, count, score)
            rows.append((name, f"{count:,}", f"{ours:,.0f}", f"{rival}: {theirs:.0f}", f"{ours / theirs:.0f}x"))
    print_table(["task", "batch", "a second", "beside", "ratio"], rows)


if __name__ == "__main__":
    main()
