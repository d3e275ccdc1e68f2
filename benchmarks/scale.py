"""Every stage at several times a corpus: python benchmarks/scale.py CORPUS SCRATCH [--copies N]

Each copy shuffles its nouns among others of like frequency, which makes new hyperedges, and renames a third
of the rarer ones, which makes new lexemes. Verbs and placeholders stay, so the hubs grow with the corpus.
The learned model is left out, since its sample is capped.
"""

import argparse
import re
import shutil
from multiprocessing import Pool
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from common import DEGSEM, print_table, run_measured
from degsem_core.base.columns import Coded, glue
from degsem_core.base.manifest import find_output
from degsem_core.corpus.grid import Grid

COMMON_NOUNS = 2000
STAGES = ("events", "graph", "vectors", "phrases", "neighbors", "model")


def disguises(nouns, copy):
    """`nouns` come most frequent first."""
    random, rank = np.random.default_rng(copy), np.arange(len(nouns))
    order = np.lexsort((random.random(len(nouns)), np.log2(rank + 1).astype(int)))
    renamed = (rank >= COMMON_NOUNS) & (random.random(len(nouns)) < 1 / 3)
    return glue(nouns.take(order), pc.if_else(renamed, "x" + chr(ord("a") + copy), ""), "")


def multiply(path, nouns, folder, copies):
    grid = Grid(path.read_bytes(), 10)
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
    """A column of the table."""
    log = out.with_suffix(".log")
    measured = run_measured([*DEGSEM, "build", corpus, "--out", out, "--set", "learned.enabled=false"], log)
    seconds = dict(re.findall(r"^(\w+): ([\d.]+) s\b", log.read_text(), re.MULTILINE))
    outputs = {stage: find_output(out, stage) for stage in (*STAGES, "lemmas")}
    graph = outputs["graph"].facts
    return {
        "tokens": f"{outputs['events'].facts['tally']['tokens read']:,}",
        "lexemes": f"{graph['lexemes']:,}",
        "rows": f"{sum(table['rows'] for table in graph['tables'].values()):,}",
        **{f"{stage}, seconds": seconds[stage] for stage in STAGES},
        "whole build, seconds": round(measured.seconds),
        "driver's peak MB": round(measured.own_mb),
        "peak MB of all processes": round(measured.all_mb),
        **{f"{stage}, GB": f"{sum(output.files.values()) / 1e9:.2f}" for stage, output in outputs.items()},
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("scratch", type=Path, help="a new folder, with room for twice the corpus for each copy")
    parser.add_argument("--copies", type=int, default=5)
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
    print_table(["", "corpus", f"{arguments.copies} copies"], [(name, small[name], large[name]) for name in small])
    shutil.rmtree(text)


if __name__ == "__main__":
    main()
