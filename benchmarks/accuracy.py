"""Every accuracy figure in the docs: python benchmarks/accuracy.py PART BUILD BENCHMARKS

`headline` (beside GPT-2 and all-mpnet-base-v2), `ablation` and `small` (en-small beside it) take the build that
scripts/build-en-small makes.
`reproduction` takes one with --preset thesis --set vocabulary.min_count=20.
"""

import argparse
import logging

import numpy as np

import degsem
from common import TUNE_SIMILARITY, benchmark_files, print_table
from degsem.composers.catalogue import COMPOSERS
from degsem.evaluation.results import Result
from degsem.evaluation.tables import Table
from degsem.evaluation.task import PARTS
from degsem.evaluation.tasks import relpron
from degsem.frames import columns_of
from rivals import Gpt2, Mpnet

HELD_OUT_FIT = ["dtfit-instruments", "dtfit-times", "dtfit-recipients"]
TUNED = ["anomalies", "events-adapt", "sp10k-subjects", "sp10k-objects", "relpron-dev", "hard-similarity"]
HELD_OUT = ["pado", "mcrae", "greenberg", "ferretti-instruments", "ferretti-locations", "relpron-test", *HELD_OUT_FIT]
HELD_OUT += ["bicknell", "pep3k-test", "cloze", "tss", "hard-similarity-extended"]
THESIS_SETS = ["relpron-dev", "relpron-test", "tss"]
NO_LEARNED = dict.fromkeys(["learned", "anomaly", "sentence_contrast", "sentence_role"], 0) | {"lone_scale": 1}
NO_LEARNED |= dict.fromkeys(["lone_learned", "lone_contrast", "lone_role", "lone_frequency"], 0)
ABLATIONS = {
    "everything": {},
    "no learned model": NO_LEARNED,
    "no penalty for anomalies": {"anomaly": 0},
    "no contrast of roles": dict.fromkeys(["lone_contrast", "sentence_contrast", "lone_role", "sentence_role"], 0),
    "no counts": dict.fromkeys(["verb", "noun", "any_role", "same_role", "joint", "lone_verb"], 0),
    "no smoothing": {"narrow": 0, "broad": 0},
    "no competition": {"competition": 0},
}
SIMILARITY_ABLATIONS = {
    "everything": {},
    "no verb senses": {"neighborhood": 0},
    "no learned vectors": {"learned_share": 0},
    "the mean of the roles, not the worst": {"weakest": 0},
    "no negation": {"negation": 0},
    "the joined cosine alone": {"alignment": 0, "conflict": 0},
}


def headline(model, files):
    rivals = [Gpt2(model), Mpnet(model)]

    def rows():
        for name in [*TUNED, *HELD_OUT]:
            task, path = files[name]
            results = [model.evaluate(task, path), model.evaluate(task, path, **NO_LEARNED)]
            if task in ("tss", "hard-similarity", "cloze"):
                results[1] = None
            results += [Result(task, path, rival, dict) if task in rival.TASKS else None for rival in rivals]
            span = "{:.2f} to {:.2f}".format(*results[0].interval)
            yield name, results[0].score, span, *(each and each.score for each in results[1:])
            for group in results[0].outcome.extra.get("groups", ()):
                ours, *others = (each and each.outcome.extra["groups"][group] for each in results)
                yield f"{name}, {group}", ours, None, *others

    print_table(["benchmark", "events", "95% interval", "association alone", "GPT-2", "mpnet"], rows())
    items = [item for item in relpron.read(files["relpron-test"][1]) if not is_attested(model, item)]
    scores = [relpron.run(scorer, items).value() for scorer in (model.scorer(), model.scorer("addition"), rivals[1])]
    print_table(
        ["unattested items of", "items", "events", "addition", "mpnet"], [("relpron-test", len(items), *scores)]
    )


def is_attested(model, item):
    """Whether the corpus has the term, the verb and the argument in one event, in their roles."""
    (_, role), *clause = item.words()
    cues = np.array([[model.lexicon.word(text, "V" if own == "root" else "N").node for text, own in clause]])
    return (
        model.lexicon.word(item.term, "N").node
        in model.graph.joint_links(cues, [own for _, own in clause], role).target
    )


def ablation(model, files):
    fit_sets = ["anomalies", "events-adapt", "sp10k-subjects", "relpron-dev", "dtfit-patients"]
    for sets, variants in ((fit_sets, ABLATIONS), (TUNE_SIMILARITY, SIMILARITY_ABLATIONS)):
        print_table(
            ["events", *sets],
            (
                (name, *(model.evaluate(*files[each], **changes).score for each in sets))
                for name, changes in variants.items()
            ),
        )


def small(model, files):
    packed = degsem.load("en-small")

    def rows():
        for name, (task, path) in files.items():
            ours, whole = (each.evaluate(task, path) for each in (packed, model))
            yield name, ours.score, f"{ours.score - whole.score:+.3f}", ours.coverage, whole.coverage
            for group, score in ours.outcome.extra.get("groups", {}).items():
                yield f"{name}, {group}", score, f"{score - whole.outcome.extra['groups'][group]:+.3f}", None, None

    print_table(["benchmark", "en-small", "less the full model", "coverage", "the full model's"], rows())


def print_beside_thesis(names, rows, source):
    def cell(ours, theirs):
        return f"{ours:.3f} ({theirs:g})" if theirs is not None else ours

    print_table(names, ([cell(*pair) for pair in row] for row in Table("", columns_of(names, rows), source).cells()))


def reproduction(thesis, files):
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
        [
            (name, *(thesis.evaluate(*files[each], name).score for each in sets))
            for name in COMPOSERS
            if name != "events"
        ],
        "6.4",
    )
    words = {name: thesis.evaluate(task, path) for name, (task, path) in files.items() if task == "wordsim"}
    print_beside_thesis(
        ["set", "ρ", "coverage"], [(name, each.score, each.coverage) for name, each in words.items()], "6.7"
    )


def main():
    parts = {part.__name__: part for part in (headline, ablation, small, reproduction)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("build")
    parser.add_argument("benchmarks")
    arguments = parser.parse_args()
    logging.getLogger("degsem").setLevel(logging.ERROR)
    parts[arguments.part](degsem.load(arguments.build), benchmark_files(arguments.benchmarks))


if __name__ == "__main__":
    main()
