"""What `trace` adds to GPT-2's surprisal, length and frequency: python benchmarks/reading_times.py MODEL UCL_CSV

The file is de Varda, Marelli and Amenta's (2023) all_measures.csv, which has a row for each word of the UCL corpus.
"""

import logging
import sys

import numpy as np
import pandas as pd

import degsem
from common import print_table

COVARIATES = ["s_GPT2", "length", "Subtlex_log10"]
MEASURES = ["N400", "self_paced_reading_time", "RTfirstpass"]
OURS = ["score", "association", "verb_fit", "surprisal", "entropy"]


def partial_correlation(table, first, second):
    design = np.column_stack([np.ones(len(table)), table[COVARIATES]])
    values = table[[first, second]].to_numpy(float)
    return np.corrcoef((values - design @ np.linalg.lstsq(design, values)[0]).T)[0, 1]


def main():
    logging.getLogger("degsem").setLevel(logging.ERROR)
    words = pd.read_csv(sys.argv[2])
    number, sentences = pd.factorize(words.sentence)
    words = words.assign(sentence=number + 1, position=words.context_length + 1)
    trace = degsem.load(sys.argv[1]).trace(sentences, regions=True)
    both = words.merge(trace, on=["sentence", "position"], suffixes=("_theirs", ""))
    letters = [both[name].str.lower().str.replace(r"\W", "", regex=True) for name in ("word", "word_theirs")]
    assert letters[0].equals(letters[1]), "the regions and the file's words do not line up"

    rows = []
    for ours in OURS:
        scored = both.dropna(subset=[ours, *MEASURES, *COVARIATES])
        rows.append((ours, len(scored), *(partial_correlation(scored, ours, measure) for measure in MEASURES)))
    print_table(["partial correlation", "words", *MEASURES], rows)


if __name__ == "__main__":
    main()
