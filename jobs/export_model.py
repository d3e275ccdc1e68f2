"""Write the model that the scorer loads.

    spark-submit jobs/export_model.py --out DIR
"""

from degsem.cli.building import run_job

if __name__ == "__main__":
    run_job("model")
