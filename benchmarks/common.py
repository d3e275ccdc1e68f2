"""What the benchmark scripts share."""

import subprocess
import sys
import time

DEGSEM = [sys.executable, "-m", "degsem"]
# The tune sets, with their weights in the objective.
TUNE_FIT = {"relpron-dev": 2, "dtfit-patients": 1, "dtfit-locations": 1, "dtfit-verbs": 0.3}
TUNE_SIMILARITY = {"gs2011": 1, "sick-trial": 1}


def run_measured(command):
    """Seconds, and the peak in MB of the memory that a command and all its children hold."""
    import psutil

    started, peak = time.perf_counter(), 0
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while True:
        try:
            process.wait(timeout=0.5)
            break
        except psutil.TimeoutExpired:
            try:
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
            except psutil.NoSuchProcess:
                continue
    if process.returncode:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return time.perf_counter() - started, peak / 1e6


def print_table(header, rows):
    """As Markdown, the form in which the docs hold it."""

    def cell(value):
        return "–" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)

    print("", "| " + " | ".join(header) + " |", "|" + "---|" * len(header), sep="\n")
    for row in rows:
        print("| " + " | ".join(map(cell, row)) + " |", flush=True)
