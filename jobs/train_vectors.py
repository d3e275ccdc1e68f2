"""Train word vectors on the build's lemmas, and import others if asked.

spark-submit jobs/train_vectors.py --out DIR [--vectors SOURCE]
"""

from degsem_core.commands.building import builder
from degsem_core.commands.shell import run_alone

if __name__ == "__main__":
    run_alone(builder("vectors"))
