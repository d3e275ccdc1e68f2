"""Which column of a table of stimuli is read as what. Where two readings clash, the user must choose."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from degsem.reading.cells import is_missing
from degsem.reading.headers import header_key, is_number
from degsem.reading.lexicon import log
from degsem.reading.roles import CORE_ROLES, ROLE_NAMES, as_role
from degsem.reading.targets import MARKED
from degsem_core.base.errors import DegsemError, unknown

Cells = Mapping[str, Sequence[str]]
Shape = Literal["pair", "target", "sentence", "roles"]
FIRST = ("sentence1", "sentencea", "text1", "texta", "word1", "a", "first", "s1", "left")
SECOND = ("sentence2", "sentenceb", "text2", "textb", "word2", "b", "second", "s2", "right")
TEXT = ("sentence", "context", "text", "stimulus")
TARGET = ("target", "candidate", "targetword", "criticalword", "filler", "word")
_SLOTS = {"sentence1": FIRST, "sentence2": SECOND, "sentence": TEXT, "target": TARGET}
COLUMN_NAMES = frozenset((*FIRST, *SECOND, *TEXT, *TARGET, *ROLE_NAMES, "item", "condition"))
# These give way to a plainer name.
_VAGUE = {"a", "b", "first", "second", "s1", "s2", "left", "right", "text", "stimulus", "filler", "word"}
# An experiment has its own subjects, times and locations.
_OF_THE_EXPERIMENT = {"subject", "subj", "time", "location"}
_FLAGS = {"yes", "no", "y", "n", "true", "false", "t", "f"}
_POSITIONS = {"left", "right", "l", "r", "top", "bottom", "up", "down", "center", "centre", "middle", "pre", "post"}
_FEW_VALUES, _MANY_EVENTS = 2, 5  # so few times or locations for so many events look like a condition


class Reading(NamedTuple):
    shape: Shape
    columns: dict[str, str]  # by name: a role, or a key of _SLOTS. Of roles, the last is the one that is scored

    def name(self, slot: str) -> str | None:
        return next((name for name, own in self.columns.items() if own == slot), None)

    def __str__(self) -> str:
        read = ", ".join(f"{name!r} as {slot}" for name, slot in self.columns.items())
        scored = {
            "pair": "the similarity of the two",
            "target": "the fit of the target",
            "sentence": "the plausibility of the sentence",
            "roles": f"the fit of {list(self.columns)[-1]!r}",
        }
        return f"Read {read}. The score is {scored[self.shape]}."


def column_slot(name: str) -> str | None:
    key = header_key(name)
    return as_role(name) or ROLE_NAMES.get(key) or next((slot for slot, keys in _SLOTS.items() if key in keys), None)


def find_column(table: Cells, name: str) -> str:
    """As the table spells it."""
    alike = [each for each in table if header_key(each) == header_key(name)]
    if name not in table and len(alike) != 1:
        raise unknown("column", name, table)
    return name if name in table else alike[0]


def read_columns(table: Cells, given: Mapping[str, str], target: str | None = None) -> Reading:
    """`given` names the column of a role or a slot, or "" for none. `target` names the column to score."""
    chosen, settled = _given_columns(table, given)
    target = target and find_column(table, target)
    if target and column_slot(target) in (None, "target") and target not in chosen:
        chosen[target], settled = "target", settled | {"target"}
    found = {name: slot for name in table if name not in chosen and (slot := column_slot(name))}
    found = {name: slot for name, slot in found.items() if _seat(name, slot) not in settled}
    passed_over = {name: kind for name, slot in found.items() if (kind := _no_words(name, slot, table[name]))}
    slots = {name: (chosen | found)[name] for name in table if name in chosen | found and name not in passed_over}

    reading = _choose(_readings(table, slots, chosen), {*chosen, *([target] if target else [])}, table, settled)
    reading = reading._replace(columns=_one_a_seat(reading.columns, chosen))
    if reading.shape == "roles":
        _check_roles(table, reading, slots, settled, chosen, target)
        if target:
            reading.columns[target] = reading.columns.pop(target)
    others = [name for name in slots if name not in reading.columns]
    unread = [f"{name!r}, which holds {kind}" for name, kind in passed_over.items()] + list(map(repr, others))
    log.warning("%s%s", reading, f" Not read: {'; '.join(unread)}." if unread else "")
    return reading


def _given_columns(table: Cells, given: Mapping[str, str]) -> tuple[dict[str, str], set[str]]:
    """By name, the slots that the user chose; and the seats that no other column may take."""
    chosen, settled = dict[str, str](), set[str]()
    for key, name in given.items():
        if not (slot := column_slot(key)):
            raise unknown("kind of column", key, [*_SLOTS, *ROLE_NAMES, "obl:PREP"])
        if name and (name := find_column(table, name)) in chosen:
            raise DegsemError(f"The column {name!r} is given twice.")
        chosen |= {name: slot} if name else {}
        settled.add(_seat(key, slot))
    return chosen, settled


def _seat(name: str, slot: str) -> str:
    """What only one column can be. An event may have both an instrument and a location."""
    return header_key(name) if slot == "obl" else slot


def _no_words(name: str, slot: str, cells: Sequence[str]) -> str | None:
    """What a column holds instead."""
    filled = [cell.lower() for cell in cells if not is_missing(cell)]
    if not filled:
        return None
    if 2 * sum(is_number(cell) or bool(re.fullmatch(r"[^\s:]*\d[^\s]*( ?ms)?", cell)) for cell in filled) > len(filled):
        if slot not in _SLOTS and header_key(name) not in _OF_THE_EXPERIMENT:
            raise DegsemError(f"The column {name!r} holds numbers or ids, not words. {_or_none(name, name)}")
        return "numbers or ids"
    if set(filled) <= _FLAGS:
        return "yes or no"
    return "positions" if header_key(name) in _OF_THE_EXPERIMENT and set(filled) <= _POSITIONS else None


def _readings(table: Cells, slots: dict[str, str], chosen: Mapping[str, str]) -> dict[bool, list[Reading]]:
    """By whether it is plain. A sentence beside other columns, or two columns called a and b, is not."""

    def having(*wanted: str) -> dict[str, str]:
        return {name: slot for name, slot in slots.items() if slot in wanted}

    readings, present = defaultdict(list), set(slots.values())
    if {"sentence1", "sentence2"} <= present:
        pair = having("sentence1", "sentence2")
        readings[not all(header_key(name) in _VAGUE for name in pair)].append(Reading("pair", pair))
    texts = having("sentence")
    if texts and ("target" in present or any(MARKED.search(cell) for name in texts for cell in table[name])):
        readings[True].append(Reading("target", having("sentence", "target")))
    elif whole := {name: slot for name, slot in texts.items() if header_key(name) != "context" or name in chosen}:
        readings[False].append(Reading("sentence", whole))
    if len(roles := {name: slot for name, slot in slots.items() if slot not in _SLOTS}) > 1:
        readings[True].append(Reading("roles", roles))
    return readings


def _choose(readings: dict[bool, list[Reading]], named: set[str], table: Cells, settled: set[str]) -> Reading:
    plain, vague = ([each for each in readings[is_plain] if named <= set(each.columns)] for is_plain in (True, False))
    if len(best := plain or vague) > 1:
        choices = (f"{each} For that, give --column {_option(*next(iter(each.columns.items())))}" for each in best)
        raise DegsemError("These columns can be read in more than one way.\n" + "\n".join(choices))
    if not best:
        _refuse_near_names(table, {column_slot(name) or "" for name in table} | settled, {})
        raise DegsemError(
            "A table of stimuli has the columns sentence and target, or a sentence alone, or sentence1 and sentence2, "
            f"or two or more roles (subject, verb, object, obl:with...). This one has: {', '.join(table)}. "
            "Name yours with --column, as in --column sentence=NAME --column target=NAME."
        )
    return best[0]


def _one_a_seat(columns: dict[str, str], chosen: Mapping[str, str]) -> dict[str, str]:
    keys = set(map(header_key, columns))
    # A `candidate` goes with a `context`, whatever whole sentence stands beside them.
    vague = _VAGUE | ({"sentence"} if "context" in keys and keys & {"candidate", "filler"} else set())
    seats = defaultdict(list)
    for name, slot in columns.items():
        seats[_seat(name, slot)].append(name)
    kept = set()
    for rivals in seats.values():
        first, *others = [name for name in rivals if name in chosen or header_key(name) not in vague] or rivals
        if others:
            raise DegsemError(
                f"The columns {first!r} and {others[0]!r} would both be read as {columns[first]}. "
                f"Choose one, as in --column {_option(first, columns[first])}"
            )
        kept.add(first)
    return {name: slot for name, slot in columns.items() if name in kept}


def _check_roles(
    table: Cells,
    reading: Reading,
    slots: dict[str, str],
    settled: set[str],
    chosen: Mapping[str, str],
    target: str | None,
) -> None:
    """Refuse where the word that the user means to score may lie in another column."""
    _refuse_near_names(table, {*reading.columns.values(), *settled}, slots)
    loose = [name for name, slot in slots.items() if slot == "target" and header_key(name) not in _VAGUE]
    if loose and not (chosen or target):
        raise DegsemError(f"The column {loose[0]!r} has no role. {_or_none('patient', loose[0], 'target')}")
    *others, last = reading.columns
    events = set(zip(*(table[name] for name in others), strict=True))
    varies_little = len(set(table[last])) <= _FEW_VALUES and len(events) >= _MANY_EVENTS
    if header_key(last) in _OF_THE_EXPERIMENT and varies_little and not (last in chosen or target):
        raise DegsemError(f"The column {last!r} has so few values that it may be a condition. {_or_none(last, last)}")


def _refuse_near_names(table: Cells, taken: set[str], slots: Mapping[str, str]) -> None:
    """`good_patient` and `bad_patient`, where no column is the patient."""
    for name in table:
        for part in [] if name in slots or column_slot(name) else re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name):
            role = ROLE_NAMES.get(part.lower())
            if role in CORE_ROLES and role not in taken and not _no_words("", "target", table[name]):
                raise DegsemError(
                    f"No column is the {part.lower()}, but {name!r} may be. {_or_none(part.lower(), name)}"
                )


def _option(name: str, slot: str) -> str:
    return f"{slot}={name}" if re.fullmatch(r"[\w:.-]+", name) else f'"{slot}={name}"'


def _or_none(slot: str, name: str, instead: str = "") -> str:
    return f"To read it, give --column {_option(name, slot)}. To pass it over, give --column {instead or slot}="
