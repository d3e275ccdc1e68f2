"""Parse raw corpora into CoNLL-U with entities.

    spark-submit jobs/parse_corpus.py CORPUS... --out DIR
"""

from degsem.cli.building import run_job

if __name__ == "__main__":
    run_job("parse")
