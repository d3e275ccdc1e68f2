"""Write the graph's degrees, hubs, components, communities and role motifs to Parquet.

spark-submit jobs/graph_stats.py DIR
"""

from degsem_core.commands.building import stats
from degsem_core.commands.shell import run_alone

if __name__ == "__main__":
    run_alone(stats)
