"""Write the model that the scorer loads.

spark-submit jobs/export_model.py --out DIR
"""

from degsem_core.commands.building import builder
from degsem_core.commands.shell import run_alone

if __name__ == "__main__":
    run_alone(builder("model"))
