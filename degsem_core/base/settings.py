"""Strict settings with dotted overrides, for builds and composers alike."""

import tomllib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from degsem_core.base.errors import DegsemError, suggest


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    def updated(self, changes: Mapping[str, Any]) -> Self:
        """A copy with the changes, whose keys may be dotted or nested."""
        values = self.model_dump()
        for key, value in _flatten(changes):
            *sections, name = key.split(".")
            place = values
            for section in sections:
                place = place.setdefault(section, {})
                if not isinstance(place, dict):
                    raise self._unknown(key)
            place[name] = value
        try:
            return self.model_validate(values)
        except ValidationError as error:
            fault = error.errors()[0]
            key = ".".join(map(str, fault["loc"]))
            if fault["type"] == "extra_forbidden":
                raise self._unknown(next(_flatten({key: fault["input"]}), (key,))[0]) from None
            raise DegsemError(f"Bad setting {key} = {fault['input']!r}: {fault['msg']}.") from None

    def flat(self) -> dict[str, Any]:
        return dict(_flatten(self.model_dump()))

    def _unknown(self, key: str) -> DegsemError:
        known = self.flat()
        elsewhere = [name for name in known if name.endswith(f".{key.rpartition('.')[2]}")]
        hint = f" Did you mean {' or '.join(elsewhere)}?" if elsewhere else suggest(key, known)
        return DegsemError(f"Unknown setting {key}.{hint or ' The settings are: ' + (', '.join(known) or 'none')}")


def _flatten(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def parse_value(text: str) -> Any:
    """A number, boolean or list as TOML writes it, else the text itself."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text.strip()


def split_assignment(assignment: str) -> tuple[str, str]:
    key, equals, value = assignment.partition("=")
    if not equals:
        raise DegsemError(f"A setting is written KEY=VALUE, not {assignment!r}.")
    return key.strip(), value


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    return {key: parse_value(value) for key, value in map(split_assignment, assignments)}
