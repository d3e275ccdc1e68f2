"""How much more often a filler, and words like it, meet a context's words than chance would have it."""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from degsem.composers.base import Words
from degsem.composers.events.space import EventSpace
from degsem.composers.knowledge import Knowledge
from degsem.reading.lexicon import Word
from degsem_core.base import names
from degsem_core.base.arrays import Array
from degsem_core.model.graph import ANY_NOUN_ROLE

_JOINT_NEIGHBOURS = {2: 10, 3: 4}  # of each cue, by the number of cues
_CACHED_CELLS = 1 << 24


class Neighbourhoods:
    """Candidates, each spread over its p-neighbours."""

    def __init__(self, nodes: Array, weights: Array) -> None:
        self._nodes, self._weights = nodes.astype(np.intp), weights
        self.shares: dict[tuple[str, str], Array] = {}  # by pair of roles; they do not depend on the context

    def gather(self, by_node: Array) -> Array:
        return np.einsum("ck,ck->c", by_node.take(self._nodes, mode="clip"), self._weights)


def kernel(cosines: Array, width: float) -> Array:
    """A p-neighbour's weight. Width 0 leaves the word alone."""
    return np.exp((cosines - 1) / np.float32(max(width, 1e-6))) * (cosines > 0)


class Associations:
    def __init__(self, knowledge: Knowledge, space: EventSpace) -> None:
        self._graph, self._space, self._size = knowledge.graph, space, len(knowledge.lexicon)
        self._mass = knowledge.store.event_summary.mass
        self._shares = cache(self._find_shares)
        self.observed = lru_cache(max(_CACHED_CELLS // self._size, 16))(self._observed)
        self._around = lru_cache(4096)(self._neighbours)

    def _neighbours(self, word: Word) -> tuple[Array, Array]:
        nodes, cosines = self._space.neighbours(Words.of([word]), names.class_of(word.lexeme))
        return nodes[0], cosines[0]

    def _observed(self, cues: tuple[Word, ...], role: str, width: float) -> Array:
        """By node: Σ ln(1 + count) of the events that it fills with the cues, or with their p-neighbours."""
        around = [self._around(cue._replace(role="")) for cue in cues]
        if len(cues) == 1:
            nodes, weights = around[0][0], kernel(around[0][1], width)
            links = self._graph.links(np.where(weights > 0, nodes, -1), cues[0].role, role)
        else:
            picks = np.indices([_JOINT_NEIGHBOURS[len(cues)]] * len(cues)).reshape(len(cues), -1)
            nodes = np.column_stack([each[pick] for (each, _), pick in zip(around, picks, strict=True)]).astype(int)
            weights = np.prod(
                [kernel(each[pick], width) for (_, each), pick in zip(around, picks, strict=True)], axis=0
            )
            links = self._graph.joint_links(nodes, [word.role for word in cues], role)
        evidence = weights[links.cue] * np.log1p(links.counts, dtype=np.float32)
        return np.bincount(links.target, evidence, self._size).astype(np.float32)

    def _find_shares(self, cue_role: str, role: str) -> Array:
        """By node: its share of all the fillers of a role, beside cues in another."""
        mass = self._mass[_kinds(role), _kinds(cue_role)].sum(axis=(0, 1))
        return mass / max(mass.sum(), 1)

    def strength(
        self, cues: Sequence[Word], role: str, width: float, candidates: Neighbourhoods, floor: float
    ) -> Array:
        """ln(observed / expected). With no evidence either way it is 0, so joint cues back off to their pairs."""
        observed = self.observed(tuple(cues), role, width)
        roles, total = (cues[0].role, role), observed.sum()
        if not total:
            return np.zeros(1)
        if roles not in candidates.shares:
            candidates.shares[roles] = candidates.gather(self._shares(*roles))
        return np.log((candidates.gather(observed) + floor) / (total * candidates.shares[roles] + floor))


def _kinds(role: str) -> slice:
    if role == ANY_NOUN_ROLE:
        return slice(1, None)  # `root` is the first kind
    kind = names.ROLES.index(names.base_role(role))
    return slice(kind, kind + 1)
