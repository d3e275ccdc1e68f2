"""The classes of names, wherever a CoNLL-U file keeps them."""

import re

import numpy as np

from degsem_core.base.arrays import Array
from degsem_core.base.columns import Coded
from degsem_core.base.names import PLACEHOLDERS

_LABELS = {
    "PERSON": "PERSON PER",
    "ORGANIZATION": "ORGANIZATION ORGANISATION ORG",
    "LOCATION": "LOCATION LOC GPE CITY COUNTRY STATE_OR_PROVINCE PLACE",
}
_ENTITIES = {label: PLACEHOLDERS.index(name) for name, labels in _LABELS.items() for label in labels.split()}
_IN_MISC = re.compile(r"(?:^|\|)(?:(?:NER?|NER_?TAG|NAME|ENT(?:ITY)?|ENT_TYPE|NAMED_?ENTITY)=)?([\w-]+)(?=\||$)", re.I)
_MENTIONS = re.compile(r"(?:^|\|)Entity=([^|]*[()][^|]*)")


def entity(label: str) -> int:
    """An index into PLACEHOLDERS; 0 is the plain NAME."""
    return _ENTITIES.get(re.sub(r"^[BIESLU]-", "", label.upper()), 0)


def misc_entity(misc: str) -> int:
    """`NER=B-PER`, `name=PER`, or a bare `B-PER`."""
    return max(map(entity, _IN_MISC.findall(misc)), default=0)


def has_mentions(misc: Coded) -> bool:
    return any(map(_MENTIONS.search, misc.values.to_pylist()))


def mention_entities(misc: Coded) -> Array:
    """GUM and CorefUD bracket whole mentions: `Entity=(3-place-new` ... `Entity=3)`. Each token gets its innermost."""
    brackets = [_MENTIONS.search(cell) for cell in misc.values.to_pylist()]
    entities, opened, since = np.zeros(len(misc), np.int8), [0], 0
    for row in np.flatnonzero(np.array([bool(each) for each in brackets], bool)[misc.codes]).tolist():
        found = brackets[misc.codes[row]]
        assert found
        entities[since:row], since = opened[-1], row + 1
        entities[row] = opened[-1]
        for mark in re.findall(r"\([^()]*|\)", found[1]):
            if mark != ")":
                opened.append(max(map(entity, mark[1:].split("-")[:2])))
                entities[row] = opened[-1]
            elif opened[1:]:
                opened.pop()
    return entities
