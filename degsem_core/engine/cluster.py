"""Spark, started on first use, and the few ways in which the stages use it.

Tasks work on blocks of arrays and read and write storage themselves. Spark schedules them, retries them
and shuffles their blocks, so no row crosses between Python and the JVM alone.
"""

import os
import re
import shutil
import sys
import tempfile
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from degsem_core.base.errors import DegsemError, require
from degsem_core.engine.progress import showing

if TYPE_CHECKING:
    from pyspark import RDD, SparkContext

T = TypeVar("T")
R = TypeVar("R")

_ENGINE = Path(__file__).resolve().parent
_PACKAGE = _ENGINE.parent
QUIET_JVM = f"-Dlog4j2.configurationFile={(_ENGINE / 'log4j2.properties').as_uri()}"
_WORKER_ENVIRONMENT = {
    # Without these, glibc maps and unmaps every large array, and page faults take a third of the time.
    "MALLOC_MMAP_THRESHOLD_": str(1 << 30),
    "MALLOC_TRIM_THRESHOLD_": str(1 << 30),
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONWARNINGS": "ignore",
}
_LOCAL_SETTINGS = {
    "spark.ui.enabled": "false",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.memory": "2g",
    # The JVM only moves bytes, so it is set to start quickly and leave the cores to Python.
    "spark.driver.extraJavaOptions": f"-XX:TieredStopAtLevel=1 -XX:+UseSerialGC {QUIET_JVM}",
}


class Cluster:
    def __init__(self, master: str | None = None, settings: Mapping[str, str] | None = None) -> None:
        self._master, self._settings, self._cleanup = master, dict(settings or {}), ExitStack()

    def __enter__(self) -> "Cluster":
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @cached_property
    def context(self) -> "SparkContext":
        """The context that is running, or spark-submit's, or a new one."""
        require("pyspark", "build")
        with warnings.catch_warnings(action="ignore"):
            from pyspark import SparkContext

            context = SparkContext._active_spark_context or self._start()
        if not _is_local(context):
            self._ship_package(context)
        return context

    def _start(self) -> "SparkContext":
        from pyspark import SparkConf, SparkContext

        java = Path(os.environ["JAVA_HOME"]) / "bin" if os.environ.get("JAVA_HOME") else None
        if not shutil.which("java", path=java):
            raise DegsemError(
                "Java was not found, and Spark needs version 17 or later. "
                "Run: sudo apt-get install openjdk-17-jre-headless (on macOS: brew install openjdk@17)"
            )
        settings = {f"spark.executorEnv.{name}": value for name, value in _WORKER_ENVIRONMENT.items()}
        settings |= {"spark.app.name": "degsem", "spark.ui.showConsoleProgress": "false"}
        submitted = "PYSPARK_GATEWAY_PORT" in os.environ
        if self._master or not submitted:
            settings["spark.master"] = self._master or "local[*]"
        if not submitted:
            settings |= self._settings
            os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
            if settings["spark.master"].startswith("local"):
                settings = _LOCAL_SETTINGS | settings
        try:
            context = SparkContext(conf=SparkConf().setAll(list(settings.items())))
        except Exception as error:
            raise DegsemError(f"Spark did not start: {_cause(error)}") from error
        self._cleanup.callback(context.stop)
        if submitted:
            context.setLogLevel("WARN")
        return context

    def _ship_package(self, context: "SparkContext") -> None:
        """Executors need this package's dependencies, but get the package itself from the driver."""
        if any(path.endswith("degsem_core.zip") for path in sys.path):
            return
        archive = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory())) / "degsem_core.zip"
        with zipfile.ZipFile(archive, "w") as bundle:
            for file in _PACKAGE.rglob("*.py"):
                bundle.write(file, file.relative_to(_PACKAGE.parent))
        context.addPyFile(str(archive))

    @property
    def is_local(self) -> bool:
        return _is_local(self.context)

    def share(self, value: T) -> Callable[[], T]:
        """Send a value to each executor once. Tasks call the result to get it."""
        broadcast = self.context.broadcast(value)
        return lambda: broadcast.value

    def spread(self, items: Sequence[T]) -> "RDD[T]":
        return self.context.parallelize(items, max(len(items), 1))

    def map(
        self,
        label: str,
        task: Callable[[T], R],
        items: Sequence[T],
        costs: Sequence[float] | None = None,
        tokens: Callable[[R], int] = lambda _: 0,
    ) -> list[R]:
        """One task an item. Results come to the driver, so they are small."""
        if not items:
            return []
        from pyspark.accumulators import AddingAccumulatorParam

        shares = np.ones(len(items)) if costs is None else np.array(costs, float) + 1e-9
        done = self.context.accumulator(np.zeros(2), AddingAccumulatorParam(np.zeros(2)))

        def run(job: tuple[T, float]) -> R:
            result = task(job[0])
            done.add(np.array([job[1], tokens(result)]))
            return result

        with _plain_errors(), showing(label, lambda: (done.value[0], int(done.value[1]))):
            return self.spread(list(zip(items, shares / shares.sum(), strict=True))).map(run).collect()

    def exchange(self, items: Sequence[T], scatter: Callable[[T], Iterable[tuple[int, R]]], buckets: int) -> "RDD[R]":
        """A shuffle: `scatter` gives (bucket, block) pairs, and partition i of the result is bucket i's blocks."""
        return self.spread(items).flatMap(scatter).partitionBy(buckets, int).values()

    @contextmanager
    def running(self, label: str) -> Iterator[None]:
        """Show the progress of the Spark jobs that run inside, and word their failures."""
        tracker = self.context.statusTracker()

        def measure() -> tuple[float, int]:
            stages = [stage for stage in map(tracker.getStageInfo, tracker.getActiveStageIds()) if stage]
            return sum(stage.numCompletedTasks for stage in stages) / max(sum(s.numTasks for s in stages), 1), 0

        with _plain_errors(), showing(label, measure):
            yield


def _is_local(context: "SparkContext") -> bool:
    return str(context.master).startswith("local")


@contextmanager
def _plain_errors() -> Iterator[None]:
    from py4j.protocol import Py4JError
    from pyspark.errors import PySparkException

    try:
        yield
    except (Py4JError, PySparkException, ConnectionError) as error:
        raise DegsemError(_cause(error)) from error


def _cause(error: Exception) -> str:
    """The one line that matters in a trace that crossed the JVM."""
    trace = str(error)
    if ours := re.search(r"DegsemError: (.*)", trace):
        return ours[1]
    if "No space left on device" in trace:
        return "A disk is full. Free some space and run the same command again: finished work is kept."
    lines = re.findall(r"^(?:: |Caused by: )?[\w.]+(?:Error|Exception): .*", trace, re.MULTILINE)
    python = [line for line in lines if not re.match(r": |Caused by|org\.|java\.", line)]
    return f"Spark failed with {(python[-1:] or lines or [trace])[0].removeprefix(': ')[:400]}"
