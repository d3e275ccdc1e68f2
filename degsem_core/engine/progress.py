"""Progress on standard error: one line that updates on a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from degsem_core.engine.background import repeating

_LOG_SECONDS = 15


@contextmanager
def showing(label: str, measure: Callable[[], tuple[float, int]]) -> Iterator[None]:
    """`measure` gives the share that is done and the tokens read so far."""
    started, terminal = time.monotonic(), sys.stderr.isatty()

    def show(last: bool) -> None:
        (share, tokens), seconds = measure(), time.monotonic() - started
        parts = [f"{seconds:.1f} s" if last else f"{min(share, 1):.0%}"]
        if tokens:
            parts.append(f"{tokens / seconds:,.0f} tokens/s")
        if 0 < share < 1 and not last:
            parts.append(f"{timedelta(seconds=round(seconds * (1 - share) / share))} left")
        line = f"{label}: {', '.join(parts)}"
        print(f"\r\x1b[K{line}" if terminal else line, end="" if terminal and not last else "\n", file=sys.stderr)

    try:
        with repeating(0.5 if terminal else _LOG_SECONDS, lambda: show(last=False)):
            yield
    finally:
        if terminal:
            print("\r\x1b[K", end="", file=sys.stderr)
    show(last=True)
