"""Look for better `events` settings on the tune sets alone: python benchmarks/tune.py MODEL... --data BENCHMARKS

Coordinate ascent over coarse grids, on the mean over the models given. It prints the settings that it ends on.
"""

import argparse
import logging

import numpy as np

import degsem
from common import TUNE_FIT, TUNE_SIMILARITY, benchmark_files
from degsem.composers.events.settings import EventsSettings

WEIGHTS = [0, 0.01, 0.02, 0.03, 0.05, 0.08]
FIT_GRID = {
    "learned": WEIGHTS,
    "anomaly": [0, 0.3, 0.5, 0.7, 0.9],
    "tolerance": [0, 0.25, 0.5, 1],
    "lone_learned": [0.1, 0.2, 0.3, 0.4],
    **dict.fromkeys(["lone_contrast", "lone_role", "lone_frequency"], (0, 0.05, 0.1, 0.15, 0.2)),
    **dict.fromkeys(["sentence_contrast", "sentence_role"], (0, 0.25, 0.5, 1)),
    "competition": [0, 0.3, 0.6, 0.9],
    "saturation": [0, 0.15, 0.3, 0.45, 0.6],
    **dict.fromkeys(["verb", "noun", "any_role", "same_role", "joint"], WEIGHTS),
    "floor": [0.003, 0.01, 0.03],
    "narrow": [0.08, 0.1, 0.13],
    "broad": [0.15, 0.2, 0.3],
}
SIMILARITY_GRID = {
    "alignment": [2, 3, 4],
    "weakest": [0.5, 0.7, 0.85, 1],
    "learned_share": [0.3, 0.5, 0.7, 0.85],
    "neighborhood": [0, 0.5, 0.7, 1],
}
SMALLEST_GAIN = 0.001  # less than this is noise on sets so small


def ascend(models, files, sets, grid, settings):
    def objective(trial):
        scores = np.array([[m.evaluate(*files[name], **trial).score for name in sets] for m in models])
        return np.average(scores.mean(axis=0), weights=list(sets.values())), scores

    best, scores = objective(settings)
    print(f"start {best:.4f} {scores.round(3).tolist()}")
    for key, values in grid.items():
        for direction in (1, -1):
            for value in [value for value in values if (value - settings[key]) * direction > 0][::direction]:
                found, scores = objective(settings | {key: value})
                if found < best + SMALLEST_GAIN:
                    break
                best, settings = found, settings | {key: value}
                print(f"{key}={value} {best:.4f} {scores.round(3).tolist()}", flush=True)
    return settings


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+")
    parser.add_argument("--data", required=True)
    arguments = parser.parse_args()
    logging.getLogger("degsem").setLevel(logging.ERROR)
    models, files = list(map(degsem.load, arguments.models)), benchmark_files(arguments.data)
    settings = EventsSettings().model_dump()
    for sets, grid in ((TUNE_FIT, FIT_GRID), (TUNE_SIMILARITY, SIMILARITY_GRID)):
        settings = ascend(models, files, sets, grid, settings)
    print(settings)


if __name__ == "__main__":
    main()
