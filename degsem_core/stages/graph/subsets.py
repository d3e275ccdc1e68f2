"""How events explode into hyperedges."""

from itertools import combinations

import numpy as np

from degsem_core.base.arrays import Array, run_lengths, run_starts
from degsem_core.model.edges import Edges


def subsets(event: Array, lexeme: Array, role: Array, size: int) -> Edges:
    """Every subset of each event's participants (Table 5.1), once for each member as the target.

    Participants come sorted by event, lexeme and role, without repeats.
    """
    starts = run_starts(event)
    lengths = run_lengths(starts, len(event))
    chosen: list[list[Array]] = [[np.empty(0, np.intp)] for _ in range(size)]
    for length in range(size, int(lengths.max(initial=0)) + 1):
        offsets = np.array(list(combinations(range(length), size)))
        first = starts[lengths == length]
        for place in range(size):
            chosen[place].append((first[:, None] + offsets[:, place]).ravel())
    members = [np.concatenate(rows) for rows in chosen]
    lexemes, roles = [lexeme[rows] for rows in members], [role[rows] for rows in members]

    turns = []
    for target in range(size):
        cue = [place for place in range(size) if place != target]
        turns.append(
            [*(lexemes[place] for place in cue), *(roles[place] for place in cue), roles[target], lexemes[target]]
        )
    return Edges(
        [np.concatenate(parts) for parts in zip(*turns, strict=True)], np.ones(size * len(members[0]), np.uint8)
    )
