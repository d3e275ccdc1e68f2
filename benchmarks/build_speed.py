"""Corpus to weighted graph, beside the plain counting script: python benchmarks/build_speed.py CORPUS plain_count.py"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from common import DEGSEM, print_table, run_measured


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of CoNLL-U files with spaCy's labels")
    parser.add_argument("baseline", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    runs = {"plain_count.py": [], "degsem build --until graph": []}
    for _ in range(arguments.rounds):
        with tempfile.TemporaryDirectory() as out:
            commands = (
                [sys.executable, arguments.baseline, *sorted(arguments.corpus.glob("*.conllu"))],
                [*DEGSEM, "build", arguments.corpus, "--out", out, "--until", "graph"],
            )
            for measured, command in zip(runs.values(), commands, strict=True):
                measured.append(run_measured(command))
    medians = {name: statistics.median(each.seconds for each in measured) for name, measured in runs.items()}
    print_table(
        ["command", "median seconds", "ratio", "peak MB"],
        [
            (
                name,
                round(medians[name]),
                f"{medians[name] / medians['plain_count.py']:.2f}",
                round(max(each.all_mb for each in runs[name])),
            )
            for name in runs
        ],
    )


if __name__ == "__main__":
    main()
