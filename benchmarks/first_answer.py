"""The command line's first answer, beside a bare import: python benchmarks/first_answer.py MODEL..."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

from common import DEGSEM, print_table

CONTEXT, SENTENCE = "student:nsubj read:root", "teacher:nsubj write:root book:obj"
QUERIES = {
    "neighbors": ["book/N", "--role", "obj", "--target", "root"],
    "similarity": [CONTEXT, SENTENCE],
    "fit": [CONTEXT, "book:obj"],
    "expect": [CONTEXT, "--role", "obj"],
    "explain": [SENTENCE],
}


def measure(command):
    """The median seconds of seven runs, and the peak resident MB, mapped pages included."""
    seconds = []
    for _ in range(7):
        started = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
        seconds.append(time.perf_counter() - started)
        if status:
            sys.exit(f"failed: {' '.join(command)}")
    return statistics.median(seconds), usage.ru_maxrss / 1e3


def main():
    baseline, _ = measure([sys.executable, "-c", "import numpy, pyarrow.parquet"])
    print(f"The bare import takes {baseline:.2f} s.")
    rows = []
    for name, query in QUERIES.items():
        measured = [measure([*DEGSEM, name, folder, *query]) for folder in sys.argv[1:]]
        rows.append((name, *(f"{seconds:.1f} s, {peak:.0f} MB" for seconds, peak in measured)))
    print_table(["command", *(Path(folder).name for folder in sys.argv[1:])], rows)


if __name__ == "__main__":
    main()
