"""Progress on standard error: one bar a stage on a terminal, and a line now and then in a log.

A stage is made of steps, each worth a share of its bar. Until some work is known to be done, the bar
pulses and shows no figure.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING, TypeVar

from degsem_core.base.background import repeating
from degsem_core.base.notices import say

if TYPE_CHECKING:
    from rich.console import Console

T = TypeVar("T")
Measure = Callable[[], tuple[float, int]]  # the part of a step that is done, and the tokens that it has read
LOG_SECONDS = 15.0
QUIET_SECONDS = 2.0
_REDRAW_SECONDS = 0.2


def unmeasured() -> tuple[float, int]:
    return 0, 0


class Bar:
    def __init__(self, stage: str, started: float | None = None) -> None:
        self.stage, self._started = stage, started or time.monotonic()
        self._done, self._tokens = 0.0, 0
        # Replaced whole, since another thread reads it: the label, the bar before and after, and the measure.
        self._step: tuple[str, float, float, Measure] = ("", 0, 0, unmeasured)

    @contextmanager
    def step(self, label: str, share: float, measure: Measure = unmeasured) -> Iterator[None]:
        start = self._step[2]
        self._step = (label, start, start + share, measure)
        yield
        self._tokens += measure()[1]
        self._step = ("", start + share, start + share, unmeasured)

    def done(self) -> float:
        """From 0 to 1. It never falls, though Spark may run a task twice."""
        _, start, stop, measure = self._step
        self._done = min(max(self._done, start + (stop - start) * min(measure()[0], 1)), 1)
        return self._done

    def status(self, finished: bool = False) -> str:
        (label, *_, measure), done, seconds = self._step, self.done(), time.monotonic() - self._started
        tokens, has_figure = self._tokens + measure()[1], done >= 0.01 and not finished
        parts = [
            label,
            f"{min(done, 0.99):.0%}" if has_figure else f"{seconds:.1f} s",
            f"{tokens / seconds:,.0f} tokens/s" if tokens else "",
            f"{timedelta(seconds=round(seconds * (1 - done) / done))} left" if has_figure else "",
        ]
        return ", ".join(filter(None, parts))


@contextmanager
def showing(stage: str, started: float | None = None) -> Iterator[Bar]:
    from rich.console import Console

    bar, console = Bar(stage, started), Console(stderr=True)
    with _drawing(bar, console) if console.is_interactive else _logging(bar):
        yield bar
    say(f"{stage}: {bar.status(finished=True)}")


def tracked(stage: str, parts: Sequence[T]) -> Iterator[T]:
    """The parts of a job that is usually quick. A bar appears only once it has taken a while."""
    started, bar, done = time.monotonic(), None, [0]
    with ExitStack() as stack:
        for done[0], part in enumerate(parts):
            if not bar and done[0] and time.monotonic() - started > QUIET_SECONDS:
                bar = stack.enter_context(showing(stage, started))
                stack.enter_context(bar.step("", 1, lambda: (done[0] / len(parts), 0)))
            yield part


@contextmanager
def _logging(bar: Bar) -> Iterator[None]:
    with repeating(LOG_SECONDS, lambda: say(f"{bar.stage}: {bar.status()}")):
        yield


@contextmanager
def _drawing(bar: Bar, console: "Console") -> Iterator[None]:
    from rich.progress import BarColumn, Progress, TextColumn

    columns = TextColumn(bar.stage), BarColumn(30), TextColumn("{task.description}")
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as progress:
        task = progress.add_task("", total=None)

        def redraw() -> None:
            progress.update(task, description=bar.status(), completed=bar.done(), total=1 if bar.done() else None)

        with repeating(_REDRAW_SECONDS, redraw):
            yield
