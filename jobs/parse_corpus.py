"""Parse raw corpora into CoNLL-U with entities.

spark-submit jobs/parse_corpus.py CORPUS... --out DIR
"""

from degsem_core.commands.building import builder
from degsem_core.commands.shell import run_alone

if __name__ == "__main__":
    run_alone(builder("parse"))
