"""Count and weigh every subset hyperedge of the build's events.

spark-submit jobs/build_graph.py --out DIR
"""

from degsem_core.commands.building import builder
from degsem_core.commands.shell import run_alone

if __name__ == "__main__":
    run_alone(builder("graph"))
