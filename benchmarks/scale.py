"""The build at ten times a corpus: python benchmarks/scale.py CORPUS SCRATCH [--vectors-from BUILD]

Each copy shuffles its nouns among others of like frequency, which makes new hyperedges, and renames a third
of the rarer ones, which makes new lexemes. Verbs and placeholders stay, so the hubs grow tenfold.
"""

import argparse
import json
import shutil
from multiprocessing import Pool
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from common import DEGSEM, print_table, run_measured
from degsem_core.base.columns import Coded, glue
from degsem_core.base.manifest import find_output
from degsem_core.base.storage import locate
from degsem_core.config import Config
from degsem_core.corpus.grid import Grid
from degsem_core.engine.cluster import Cluster
from degsem_core.engine.workspace import Workspace
from degsem_core.stages.model.stage import export_model

COMMON_NOUNS = 2000


def disguises(nouns, copy):
    """`nouns` come most frequent first."""
    random, rank = np.random.default_rng(copy), np.arange(len(nouns))
    order = np.lexsort((random.random(len(nouns)), np.log2(rank + 1).astype(int)))
    renamed = (rank >= COMMON_NOUNS) & (random.random(len(nouns)) < 1 / 3)
    return glue(nouns.take(order), pc.if_else(renamed, "x" + chr(ord("a") + copy), ""), "")


def multiply(path, nouns, folder, copies):
    grid = Grid(path.read_bytes())
    lines = np.flatnonzero(grid.width == 10)
    before, lemma, after = grid.column(lines, 0, 1).strings(), grid.column(lines, 2), grid.column(lines, 3, 9).strings()
    after = glue(after, pc.if_else(grid.blank[lines + 1], "\n\n", "\n"), "")
    rank = np.where(grid.column(lines, 3).is_in(["NOUN"]), lemma.index_in(nouns), -1)
    for copy in range(1, copies):
        lemmas = Coded(
            np.where(rank >= 0, rank + len(lemma.values), lemma.codes),
            pa.concat_arrays([lemma.values, disguises(nouns, copy)]),
        )
        text = glue(before, lemmas.strings(), after, "\t")
        (folder / f"{copy}-{path.name}").write_bytes(text.buffers()[2][: pc.sum(pc.binary_length(text)).as_py()])
    (folder / f"0-{path.name}").symlink_to(path.resolve())


def measure(corpus, out):
    log = out.with_suffix(".events")
    log.mkdir()
    options = f"-Dspark.eventLog.enabled=true -Dspark.eventLog.compress=false -Dspark.eventLog.dir={log}"
    seconds, peak = run_measured(
        ["env", f"JAVA_TOOL_OPTIONS={options}", *DEGSEM, "build", corpus, "--out", out, "--until", "graph"]
    )
    graph, tokens = find_output(out, "graph"), find_output(out, "events").facts["tally"]["tokens read"]
    rows = sum(table["rows"] for table in graph.facts["tables"].values())
    return (
        f"{tokens:,}",
        f"{graph.facts['lexemes']:,}",
        f"{rows:,}",
        round(seconds),
        round(peak),
        f"{sum(graph.files.values()) / 1e9:.1f}",
        slowest_task(log),
    )


def slowest_task(log):
    """Of the last stage, in which each task weighs one range of cues."""
    events = [
        json.loads(line)
        for file in log.rglob("*local*")
        if file.is_file() and file.name[0] != "."
        for line in file.read_text().splitlines()
    ]
    tasks = [event for event in events if event["Event"] == "SparkListenerTaskEnd"]
    last = max(task["Stage ID"] for task in tasks)
    seconds = [task["Task Metrics"]["Executor Run Time"] / 1000 for task in tasks if task["Stage ID"] == last]
    return f"{max(seconds):.1f} s (median {np.median(seconds):.1f})"


def export_with_vectors(large, donor):
    """A model of the large graph with a smaller build's vectors, which is enough to time queries on."""
    stages = {name: find_output(large, name) for name in ("inputs", "events", "graph")}
    stages |= {name: find_output(donor, name) for name in ("lemmas", "vectors")}
    with Cluster() as cluster:
        export_model(Workspace(locate(large), Config(), cluster), stages)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("scratch", type=Path, help="a new folder, with room for twenty times the corpus")
    parser.add_argument("--copies", type=int, default=10)
    parser.add_argument("--vectors-from", help="a finished build of the corpus; SCRATCH/large then gets a model")
    arguments = parser.parse_args()
    (text := arguments.scratch / "text").mkdir(parents=True)
    small = measure(arguments.corpus, arguments.scratch / "small")
    lexemes = (
        (find_output(arguments.scratch / "small", "graph") / "lexemes.parquet")
        .read_table()
        .sort_by([("frequency", "descending")])
    )
    nouns = pa.array([word[:-2] for word in lexemes["lexeme"].to_pylist() if word.endswith("/N") and word[0].islower()])
    with Pool(2) as pool:
        pool.starmap(multiply, [(path, nouns, text, arguments.copies) for path in arguments.corpus.glob("*.conllu")], 1)
    large = measure(text, arguments.scratch / "large")
    print_table(
        ["tokens", "lexemes", "rows", "seconds", "peak MB", "graph GB", "slowest weighing task"], [small, large]
    )
    shutil.rmtree(text)
    if arguments.vectors_from:
        export_with_vectors(arguments.scratch / "large", arguments.vectors_from)


if __name__ == "__main__":
    main()
