"""Every accuracy figure in the docs, beside all-mpnet-base-v2:

    python benchmarks/accuracy.py DEFAULT_BUILD THESIS_BUILD BENCHMARKS [--only PART...]

DEFAULT_BUILD has --vectors spacy:en_core_web_lg; THESIS_BUILD has --preset thesis --set vocabulary.min_count=20.
"""

import argparse
import logging

import numpy as np

import degsem
from common import TUNE_FIT, TUNE_SIMILARITY, print_table
from degsem.composers.base import Scores
from degsem.composers.catalogue import COMPOSERS
from degsem.composers.scoring import Scorer
from degsem.evaluation.catalogue import gather
from degsem.evaluation.results import Result
from degsem.evaluation.tables import Table
from degsem.evaluation.task import PARTS
from degsem.evaluation.tasks import relpron
from degsem.frames import columns_of

HELD_OUT_FIT = ["dtfit-instruments", "dtfit-times", "dtfit-recipients"]
HEADLINE = ["relpron-dev", "relpron-test", "tss", "tss-judgements", *HELD_OUT_FIT, "bicknell"]
THESIS_SETS = ["relpron-dev", "relpron-test", "tss"]
ABLATIONS = {
    "everything": {},
    "no verb association": {"verb": 0},
    "no noun association": {"noun": 0},
    "no links through other roles": {"any_role": 0},
    "no same-role association": {"same_role": 0},
    "no joint retrieval": {"joint": 0},
    "no smoothing": {"narrow": 0, "broad": 0},
    "no saturation": {"saturation": 0},
    "no competition": {"competition": 0},
    "the joined cosine alone": dict.fromkeys(
        ["verb", "noun", "any_role", "same_role", "joint", "saturation", "competition"], 0
    ),
}
SIMILARITY_ABLATIONS = {
    "everything": {},
    "no alignment": {"alignment": 0},
    "no neighbourhoods": {"neighborhood": 0},
    "the joined cosine alone": {"alignment": 0, "neighborhood": 0},
}


class Transformer(Scorer):
    """Cosines of sentence embeddings, on the items' words in order. A relative clause keeps its "that"."""

    def __init__(self, model):
        from sentence_transformers import SentenceTransformer

        self.name, self.composer, self.knowledge = "mpnet", None, model.knowledge
        self._encoder = SentenceTransformer("sentence-transformers/all-mpnet-base-v2")

    def _embed(self, sequences, relative=False):
        words = [[word.lexeme[:-2].replace("_", " ") for word in sequence] for sequence in sequences]
        texts = [" ".join([first, *["that"] * relative, *rest]) for first, *rest in words]
        return self._encoder.encode(texts, normalize_embeddings=True).astype(float)

    def similarity(self, first, second):
        return Scores.of(
            (self._embed(each.words for each in first) * self._embed(each.words for each in second)).sum(axis=1)
        )

    def fit(self, contexts, candidates):
        return Scores.of(
            (self._embed(each.words for each in contexts) * self._embed([word] for word in candidates)).sum(axis=1)
        )

    def fit_all(self, contexts, roles, candidates):
        return Scores.of(
            self._embed((each.words for each in contexts), True) @ self._embed([word] for word in candidates).T
        )


def headline(model, thesis, files):
    transformer, rows = Transformer(model), []
    for name in HEADLINE:
        ours = model.evaluate(*files[name])
        others = [
            model.evaluate(*files[name], "addition"),
            Result(*files[name], transformer, dict),
            thesis.evaluate(*files[name]),
        ]
        span = "{:.2f} to {:.2f}".format(*ours.interval)
        rows.append((name, ours.score, span, ours.against_addition["p"], *(each.score for each in others)))
    held_out = [row for row in rows if row[0] in HELD_OUT_FIT]
    rows.append(
        (
            "DTFit, mean of the three",
            *(
                None if column in (2, 3) else float(np.mean([row[column] for row in held_out]))
                for column in range(1, 7)
            ),
        )
    )
    print_table(
        ["benchmark", "events", "95% interval", "p against addition", "addition", "mpnet", "events, thesis build"], rows
    )

    rows = []
    for name in THESIS_SETS[:2]:
        items = [item for item in relpron.read(files[name][1]) if not is_attested(model, item)]
        scorers = (model.scorer(), model.scorer("addition"), transformer)
        rows.append((name, len(items), *(relpron.run(scorer, items).value() for scorer in scorers)))
    print_table(["unattested items of", "items", "events", "addition", "mpnet"], rows)


def is_attested(model, item):
    """Whether the corpus has the term, the verb and the argument in one event, in their roles."""
    (_, role), *clause = item.words()
    cues = np.array([[model.lexicon.word(text, "V" if own == "root" else "N").node for text, own in clause]])
    return (
        model.lexicon.word(item.term, "N").node
        in model.graph.joint_links(cues, [own for _, own in clause], role).target
    )


def ablation(model, thesis, files):
    for sets, variants in (
        ([*list(TUNE_FIT)[:3], "relpron-test"], ABLATIONS),
        ([*TUNE_SIMILARITY, "tss"], SIMILARITY_ABLATIONS),
    ):
        print_table(
            ["events", *sets],
            (
                (name, *(model.evaluate(*files[each], **changes).score for each in sets))
                for name, changes in variants.items()
            ),
        )


def print_beside_thesis(names, rows, source):
    def cell(ours, theirs):
        return f"{ours:.3f} ({theirs:g})" if theirs is not None else ours

    print_table(names, ([cell(*pair) for pair in row] for row in Table("", columns_of(names, rows), source).cells()))


def reproduction(model, thesis, files):
    for name, source in (("relpron-dev", "6.9"), ("tss", "6.10")):
        grid = thesis.evaluate(*files[name], "thesis").grid
        print_beside_thesis(list(grid), zip(*grid.values(), strict=True), source)
    parts = [
        (name, *map(thesis.evaluate(*files[name], "thesis").outcome.value, PARTS.values()))
        for name in files
        if "relpron" in name
    ]
    print_beside_thesis(["set", *PARTS], parts, "8.1")
    sets = [*THESIS_SETS, "gs2011"]
    print_beside_thesis(
        ["composer", *sets],
        [(name, *(thesis.evaluate(*files[each], name).score for each in sets)) for name in COMPOSERS],
        "6.4",
    )
    words = {name: thesis.evaluate(task, path) for name, (task, path) in files.items() if task == "wordsim"}
    print_beside_thesis(
        ["set", "ρ", "coverage"], [(name, each.score, each.coverage) for name, each in words.items()], "6.7"
    )


def main():
    parts = {part.__name__: part for part in (headline, ablation, reproduction)}
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("default_build", "thesis_build", "benchmarks"):
        parser.add_argument(name)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    logging.getLogger("degsem").setLevel(logging.ERROR)
    for name in arguments.only:
        parts[name](
            degsem.load(arguments.default_build), degsem.load(arguments.thesis_build), gather([arguments.benchmarks])
        )


if __name__ == "__main__":
    main()
