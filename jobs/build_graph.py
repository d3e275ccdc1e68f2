"""Count and weigh every subset hyperedge of the build's events.

    spark-submit jobs/build_graph.py --out DIR
"""

from degsem.cli.building import run_job

if __name__ == "__main__":
    run_job("graph")
