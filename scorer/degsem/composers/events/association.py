"""How much more often a filler, and words like it, meet a context's words than chance would have it.

Evidence is gathered a kind at a time for a whole batch, so that each distinct cue's events are summed once.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from degsem.composers.events.space import EventSpace
from degsem.composers.knowledge import Knowledge
from degsem.reading.lexicon import Word
from degsem_core.base import names
from degsem_core.base.arrays import Array, chunks, join, sort_order
from degsem_core.model.graph import ANY_NOUN_ROLE

_JOINT_NEIGHBOURS = {2: 10, 3: 4}  # of each cue, by the number of cues
_CUES_AT_ONCE, _LINKS_AT_ONCE = 4096, 20_000_000


class Neighbourhoods(NamedTuple):
    """Words, each spread over its p-neighbours: [..., neighbour]."""

    nodes: Array
    weights: Array

    def gather(self, by_node: Array) -> Array:
        return np.einsum("...k,...k->...", by_node.take(self.nodes, mode="clip"), self.weights)

    def receiver(self, size: int) -> Callable[[Array, Array], tuple[Array, Array, Array]]:
        """`gather` turned about, which is quicker where few of the `size` nodes have any evidence.

        It takes contexts and nodes. For each time that one is a neighbour of a candidate of that context, it gives
        its index, the candidate's, and its weight there.
        """
        contexts, candidates, neighbours = self.nodes.shape
        keys = (np.arange(contexts)[:, None, None] * size + self.nodes).ravel()
        order = sort_order([keys])
        keys, weights = keys[order], self.weights.ravel()

        def receive(context: Array, nodes: Array) -> tuple[Array, Array, Array]:
            index, entry = join(context * size * (contexts > 1) + nodes, keys)
            return index, order[entry] // neighbours % candidates, weights[order[entry]]

        return receive

    def at(self, rows: Array) -> "Neighbourhoods":
        """Candidates have a row for each context, or one row for them all."""
        return self if len(self.nodes) == 1 else Neighbourhoods(self.nodes[rows], self.weights[rows])


def kernel(cosines: Array, width: float) -> Array:
    """A p-neighbour's weight. Width 0 leaves the word alone."""
    return np.exp((cosines - 1) / np.float32(max(width, 1e-6))) * (cosines > 0)


class Associations:
    def __init__(self, knowledge: Knowledge, space: EventSpace, floor: float) -> None:
        self._graph, self._space, self.size, self._floor = knowledge.graph, space, len(knowledge.lexicon), floor
        self._mass = knowledge.store.event_summary.mass
        # The p-neighbours of many cues have most of the graph's links, so in a large graph they are taken by fewer.
        links, joining = knowledge.store.facts["graph"]["tables"]["pairs"]["rows"], knowledge.store.joining
        links_a_cue = links * joining.neighbours / joining.pool
        self._cues_at_once = _CUES_AT_ONCE if links <= _LINKS_AT_ONCE else int(_LINKS_AT_ONCE / links_a_cue) + 1
        self.shares = cache(self._find_shares)

    def strength(self, observed: Array, total: Array | float, shares: Array) -> Array:
        """ln(observed / expected). With no evidence either way it is 0, so joint cues back off to their pairs."""
        return np.log((observed + np.float32(self._floor)) / (total * shares + np.float32(self._floor)))

    def _find_shares(self, cue_role: str, role: str) -> Array:
        """By node: its share of all the fillers of a role, beside cues in another."""
        mass = self._mass[_kinds(role), _kinds(cue_role)].sum(axis=(0, 1))
        return mass / max(mass.sum(), 1)

    def by_node(self, cues: Sequence[Word], cue_role: str, role: str, width: float) -> Iterator[Array]:
        """For each cue, by node: Σ ln(1 + count) of the events that it fills with the cue or the cue's p-neighbours."""
        for some in chunks(len(cues), self._cues_at_once):
            nodes, cosines = self._space.neighbours_of(cues[some])
            weights = kernel(cosines, width)
            distinct, numbers = np.unique(np.where(weights > 0, nodes, -1), return_inverse=True)
            links = self._graph.links(distinct, cue_role, role)
            starts = np.searchsorted(links.cue, np.arange(len(distinct) + 1))
            lists = [slice(*ends) for ends in pairwise(starts.tolist())]
            evidence, lengths = np.log1p(links.counts, dtype=np.float32), np.diff(starts)
            targets, evidences = ([column[each] for each in lists] for column in (links.target, evidence))
            for own, weight in zip(numbers.reshape(nodes.shape), weights, strict=True):
                observed, chosen = np.zeros(self.size, np.float32), own.tolist()
                weighted = np.concatenate([evidences[each] for each in chosen]) * weight.repeat(lengths[own])
                np.add.at(observed, np.concatenate([targets[each] for each in chosen]), weighted)
                yield observed

    def joint(self, cues: Sequence[Sequence[Word]], role: str, width: float) -> tuple[Array, Array, Array]:
        """For groups of cues in the same roles, the links that they or their p-neighbours have together.

        Each link has its group's number, its target, and its weighted ln(1 + count).
        """
        size = len(cues[0])
        nodes, cosines = self._space.neighbours_of([word for group in cues for word in group], _JOINT_NEIGHBOURS[size])
        nodes, kernels = nodes.reshape(len(cues), size, -1), kernel(cosines, width).reshape(len(cues), size, -1)
        picks = np.indices([_JOINT_NEIGHBOURS[size]] * size).reshape(size, -1)
        weights = np.prod([kernels[:, place, pick] for place, pick in enumerate(picks)], axis=0)
        group, combination = np.nonzero(weights)
        asked = nodes[group[:, None], np.arange(size), picks.T[combination]]
        links = self._graph.joint_links(asked, [word.role for word in cues[0]], role)
        evidence = weights[group, combination][links.cue] * np.log1p(links.counts, dtype=np.float32)
        return group[links.cue], links.target, evidence


def _kinds(role: str) -> slice:
    if role == ANY_NOUN_ROLE:
        return slice(1, None)  # `root` is the first kind
    kind = names.role_kind(role)
    return slice(kind, kind + 1)
