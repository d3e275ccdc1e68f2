"""What the benchmark scripts share."""

import contextlib
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

DEGSEM = [sys.executable, "-m", "degsem"]
# The tune sets, with their weights in the objective.
TUNE_FIT = {"relpron-dev": 3, "dtfit-patients": 1.5, "dtfit-locations": 1, "dtfit-verbs": 0.3, "anomalies": 1}
TUNE_FIT |= {"sp10k-subjects": 1.5, "sp10k-objects": 1.5, "events-adapt": 2.5, "pep3k-valid": 0.7}
TUNE_SIMILARITY = {"gs2011": 1, "sick-trial": 1, "hard-similarity": 0.2}


def benchmark_files(folder):
    """The public ones by their checksums, and the related anomalies, which have no public source, by their path."""
    from degsem.evaluation.catalogue import gather

    return gather([folder]) | {"anomalies": ("anomalies", Path(folder) / "anomalies/related.tsv")}


class Measured(NamedTuple):
    seconds: float
    own_mb: float  # the peak resident memory of the command's own process, mapped pages included
    all_mb: float  # and with that of its children


def run_measured(command, log=os.devnull):
    import psutil

    started, own, everything = time.perf_counter(), 0, 0
    with Path(log).open("w") as errors:
        process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=errors)
    while True:
        try:
            process.wait(timeout=0.25)
            break
        except psutil.TimeoutExpired:
            with contextlib.suppress(psutil.NoSuchProcess):
                sizes = [each.memory_info().rss for each in [process, *process.children(recursive=True)]]
                own, everything = max(own, sizes[0]), max(everything, sum(sizes))
    if process.returncode:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return Measured(time.perf_counter() - started, own / 1e6, everything / 1e6)


def print_table(header, rows):
    """As Markdown, the form in which the docs hold it."""

    def cell(value):
        return "–" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)

    print("", "| " + " | ".join(header) + " |", "|" + "---|" * len(header), sep="\n")
    for row in rows:
        print("| " + " | ".join(map(cell, row)) + " |", flush=True)
