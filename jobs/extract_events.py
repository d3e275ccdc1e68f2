"""Extract events from parsed corpora, or from those that the build already has.

spark-submit jobs/extract_events.py [CORPUS...] --out DIR
"""

from degsem_core.commands.building import builder
from degsem_core.commands.shell import run_alone

if __name__ == "__main__":
    run_alone(builder("events"))
