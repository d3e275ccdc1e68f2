"""The one error that users see, and helpers that word it."""

from collections.abc import Callable, Iterable
from difflib import get_close_matches
from importlib.util import find_spec


class DegsemError(Exception):
    """Bad input or a missing piece. The message gives the cause and the next step."""


class SparkFailed(DegsemError):
    """A fault that no input explains. Its cause has the whole traceback."""


def suggest(wrong: str, choices: Iterable[str], spell: Callable[[str], str] = str) -> str:
    """A sentence that offers the nearest choices, with a leading space; empty if none is near."""
    near = get_close_matches(wrong, list(choices), n=3)
    return f" Did you mean {' or '.join(map(spell, near))}?" if near else ""


def unknown(kind: str, wrong: str, choices: Iterable[str]) -> DegsemError:
    names = list(choices)
    return DegsemError(f"Unknown {kind} {wrong!r}.{suggest(wrong, names)} The choices are: {', '.join(names)}.")


def require(module: str, extra: str) -> None:
    if find_spec(module) is None:
        advice = f'Install degsem again with its {extra} extra. In a clone: pip install ".[{extra}]"'
        raise DegsemError(f"{module} is not installed. {advice}")
