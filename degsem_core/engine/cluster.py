"""Spark, started on first use, and the few ways in which the stages use it.

Tasks work on blocks of arrays and read and write storage themselves. Spark schedules them, retries them
and shuffles their blocks, so no row crosses between Python and the JVM alone.
"""

import atexit
import gc
import os
import re
import shutil
import signal
import sys
import tempfile
import threading
import uuid
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from degsem_core.base.errors import DegsemError, SparkFailed, require
from degsem_core.base.progress import Bar, Measure, showing
from degsem_core.engine.partitioning import Partitioning

if TYPE_CHECKING:
    from pyspark import RDD, SparkContext
    from pyspark.sql import SparkSession

T = TypeVar("T")
R = TypeVar("R")
Tick = Callable[..., None]

_ENGINE = Path(__file__).resolve().parent
_PACKAGE = _ENGINE.parent
QUIET_JVM = f"-Dlog4j2.configurationFile={(_ENGINE / 'log4j2.properties').as_uri()}"
_OWNER = "spark.degsem.owner"  # marks a context as ours to stop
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
    def __init__(
        self,
        master: str | None = None,
        settings: Mapping[str, str] | None = None,
        spark: "SparkSession | None" = None,
        partitioning: Partitioning | None = None,
    ) -> None:
        if master and spark:
            raise DegsemError("Give either a master or a SparkSession, which has its own.")
        self._master, self._settings, self._spark, self._cleanup = master, dict(settings or {}), spark, ExitStack()
        self.partitioning = partitioning or Partitioning()
        self.bar = Bar("")

    def __enter__(self) -> "Cluster":
        if _is_submitted():
            self.context  # noqa: B018 - YARN fails a driver that makes no context, or makes it late
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @cached_property
    def context(self) -> "SparkContext":
        """That of the caller's session; else the one that is running, or spark-submit's, or a new one."""
        require("pyspark", "build")
        with warnings.catch_warnings(action="ignore"):
            context = _context_of(self._spark) if self._spark else self._find_or_start()
        if not _is_local(context):
            _ship_package(context)
        return context

    def _find_or_start(self) -> "SparkContext":
        from pyspark import SparkConf, SparkContext

        java = Path(os.environ["JAVA_HOME"]) / "bin" if os.environ.get("JAVA_HOME") else None
        if not shutil.which("java", path=java):
            raise DegsemError(
                "Java was not found, and Spark needs version 17 or later. "
                "Run: sudo apt-get install openjdk-17-jre-headless (on macOS: brew install openjdk@17)"
            )
        settings = {f"spark.executorEnv.{name}": value for name, value in _WORKER_ENVIRONMENT.items()}
        settings |= {"spark.app.name": "degsem", "spark.ui.showConsoleProgress": "false", _OWNER: uuid.uuid4().hex}
        submitted, on_interrupt = _is_submitted(), signal.getsignal(signal.SIGINT)
        if self._master or not submitted:
            settings["spark.master"] = self._master or "local[*]"
        if not submitted:
            settings |= self._settings
            os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
            if settings["spark.master"].startswith("local"):
                settings = _LOCAL_SETTINGS | settings
        try:
            context = SparkContext.getOrCreate(SparkConf().setAll(list(settings.items())))
        except Exception as error:
            raise SparkFailed(f"Spark did not start: {_explained(error)}") from error
        if context.getConf().get(_OWNER) == settings[_OWNER]:
            self._cleanup.callback(context.stop)
            if threading.current_thread() is threading.main_thread():
                # PySpark's own handler calls the JVM from inside another call. Stopping the context cancels the jobs.
                signal.signal(signal.SIGINT, on_interrupt)
            if submitted:
                context.setLogLevel("WARN")
        return context

    @property
    def is_local(self) -> bool:
        return _is_local(self.context)

    def share(self, value: T) -> Callable[[], T]:
        """Send a value to each executor once. Tasks call the result to get it."""
        broadcast = self.context.broadcast(value)
        return lambda: broadcast.value

    def spread(self, items: Sequence[T]) -> "RDD[T]":
        return self.context.parallelize(items, max(len(items), 1))

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """The steps that run inside share one progress bar."""
        with showing(name) as self.bar:
            yield

    @contextmanager
    def step(self, label: str, share: float, work: float) -> Iterator[Tick]:
        """A share of the stage. Its tasks call what this gives with each amount of the `work` that they finish."""
        from pyspark.accumulators import AddingAccumulatorParam

        done = self.context.accumulator(np.zeros(2), AddingAccumulatorParam(np.zeros(2)))
        with _plain_errors(), self.bar.step(label, share, lambda: (done.value[0] / work, int(done.value[1]))):

            def tick(amount: float = 1, tokens: int = 0) -> None:
                done.add(np.array([amount, tokens], float))
                spare_from_collection(len(sys.modules))

            yield tick

    def map(
        self,
        label: str,
        share: float,
        task: Callable[[T], R],
        items: Sequence[T],
        costs: Sequence[float] | None = None,
        tokens: Callable[[R], int] = lambda _: 0,
    ) -> list[R]:
        """A step of one task an item. Results come to the driver, so they are small."""
        if not items:
            return []
        amounts = np.ones(len(items)) if costs is None else np.array(costs, float) + 1e-9
        with self.step(label, share, amounts.sum()) as tick:

            def run(job: tuple[T, float]) -> R:
                result = task(job[0])
                tick(job[1], tokens(result))
                return result

            return self.spread(list(zip(items, amounts, strict=True))).map(run).collect()

    def lanes(
        self, share: float, task: Callable[[int, T], object], items: Sequence[T], count: int, measure: Measure
    ) -> None:
        """A step that has only so many tasks. Each gets its own number, with each of its items in turn."""

        def run(lane: int) -> None:
            for item in items[lane::count]:
                task(lane, item)

        with _plain_errors(), self.bar.step("", share, measure):
            self.spread(range(count)).foreach(run)

    def scatter(
        self, label: str, share: float, task: Callable[[T], Iterable[tuple[int, R]]], items: Sequence[T], buckets: int
    ) -> "RDD[R]":
        """The first half of a shuffle. Tasks give (bucket, block) pairs; partition i then has bucket i's blocks."""
        with self.step(label, share, len(items)) as tick:

            def run(item: T) -> Iterator[tuple[int, R]]:
                yield from task(item)
                tick()

            # Asking for one more bucket, which is empty, runs the tasks now.
            shuffled = self.spread(items).flatMap(run).partitionBy(buckets + 1, int).values()
            self.context.runJob(shuffled, list, [buckets])
            return shuffled

    def gather(
        self, label: str, share: float, task: Callable[[int, Iterator[T]], R], shuffled: "RDD[T]", buckets: range
    ) -> list[R]:
        """The second half: a task for each of some buckets, which gets its number and its blocks."""
        with self.step(label, share, len(buckets)) as tick:

            def run(bucket: int, blocks: Iterable[T]) -> list[R]:
                result = task(bucket, iter(blocks))
                tick()
                return [result]

            return self.context.runJob(shuffled.mapPartitionsWithIndex(run), list, buckets)


@cache
def spare_from_collection(_modules_loaded: int) -> None:
    """Spark collects garbage after every task, and looking through the libraries' objects took a sixth of a build."""
    gc.collect()
    gc.freeze()


def _is_submitted() -> bool:
    return "PYSPARK_GATEWAY_PORT" in os.environ


@cache
def _ship_package(context: "SparkContext") -> None:
    """Executors need this package's dependencies, but get the package itself from the driver."""
    if not _PACKAGE.is_dir():
        return  # it came in a zip, by --py-files
    # Spark serves the file from here to every executor that ever joins, so it stays as long as this process does.
    atexit.register(shutil.rmtree, folder := tempfile.mkdtemp(), ignore_errors=True)
    with zipfile.ZipFile(archive := Path(folder) / "degsem_core.zip", "w") as bundle:
        for file in _PACKAGE.rglob("*.py"):
            bundle.write(file, file.relative_to(_PACKAGE.parent))
    context.addPyFile(str(archive))


def _context_of(spark: "SparkSession") -> "SparkContext":
    try:
        return spark.sparkContext
    except (AttributeError, NotImplementedError):
        raise DegsemError("degsem needs a classic SparkSession. Spark Connect has no RDDs to build with.") from None


def _is_local(context: "SparkContext") -> bool:
    return str(context.master).startswith("local")


@contextmanager
def _plain_errors() -> Iterator[None]:
    from py4j.protocol import Py4JError
    from pyspark.errors import PySparkException

    try:
        yield
    except (Py4JError, PySparkException, ConnectionError) as error:
        raise _explained(error) from error


def _explained(error: Exception) -> DegsemError:
    """The one line that matters in a trace that crossed the JVM."""
    trace = str(error)
    if ours := re.search(r"DegsemError: (.*)", trace):
        return DegsemError(ours[1])
    if "No space left on device" in trace:
        return DegsemError("A disk is full. Free some space and run the same command again: finished work is kept.")
    lines = re.findall(r"^(?:: |Caused by: )?[\w.]+(?:Error|Exception): .*", trace, re.MULTILINE)
    python = [line for line in lines if not re.match(r": |Caused by|org\.|java\.", line)]
    return SparkFailed(f"Spark failed with {(python[-1:] or lines or [trace])[0].removeprefix(': ')[:400]}")
