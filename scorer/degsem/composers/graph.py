"""Queries on the event graph's arrays: s-neighbours of a lexeme, and the fillers that several cue together."""

from collections.abc import Sequence
from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from degsem.reading.lexicon import Lexicon
from degsem_core.base import names
from degsem_core.base.arrays import Array, ranges
from degsem_core.model import weights
from degsem_core.model.store import Store

Weighting = Literal["lmi", "z", "pmi"]
ANY_ROLE, ANY_NOUN_ROLE = "any", "any but root"


class Fillers(NamedTuple):
    nodes: Array
    counts: Array
    lmi: Array
    z: Array
    pmi: Array

    def best(self, keep: Array, by: Weighting = "lmi") -> "Fillers":
        """Those of positive weight, heaviest first, ties by lexeme."""
        weight = getattr(self, by)
        rows = np.flatnonzero(keep & (weight > 0) & (self.lmi > 0))
        rows = rows[np.lexsort((self.nodes[rows], -weight[rows]))]
        return Fillers(*(column[rows] for column in self))


class Graph:
    def __init__(self, store: Store, lexicon: Lexicon) -> None:
        self._store, self._lexicon = store, lexicon
        self.roles: list[str] = store.facts["roles"]
        self.role_pairs = store["role_pairs"]
        self._key, self._target = store["pairs/key"], store["pairs/target"]
        self._count, self._weight = store["pairs/count"], store["pairs/weight"]
        self._tables = store.facts["graph"]["tables"]
        self.span = cache(self._span)

    def _span(self, role: str) -> slice:
        """The ids that a role stands for. They are alphabetical, so `obl` and every `obl:*` lie together."""
        if role in (ANY_ROLE, ANY_NOUN_ROLE):
            return slice(0, len(self.roles) - (role == ANY_NOUN_ROLE))  # `root` sorts last
        ids = [index for index, name in enumerate(self.roles) if role in (name, names.base_role(name))]
        return slice(ids[0], ids[-1] + 1) if ids else slice(0, 0)

    def _first_row(self, cues: Array, cue_role: int, target_role: int) -> Array:
        return np.searchsorted(
            self._key, (cues.astype(np.int64) * len(self.roles) + cue_role) * len(self.roles) + target_role
        )

    def links(self, cues: Array, cue_role: str, target_role: str) -> tuple[Array, Array, Array, Array]:
        """The pairs of some cues: each one's index among the cues, target, count and target role's id."""
        own, wanted = self.span(cue_role), self.span(target_role)
        starts = self._first_row(cues, own.start, wanted.start)
        lengths = np.maximum(self._first_row(cues, own.stop - 1, wanted.stop) - starts, 0) * (cues >= 0)
        rows, cue = ranges(starts, lengths), np.repeat(np.arange(len(cues)), lengths)
        role = self._key[rows] % len(self.roles)
        if own.stop - own.start > 1:
            kept = (role >= wanted.start) & (role < wanted.stop)
            rows, cue, role = rows[kept], cue[kept], role[kept]
        return cue, self._target[rows].astype(np.intp), self._count[rows].astype(np.int64), role

    def fillers(self, cue: int, cue_role: str, target_role: str) -> Fillers:
        """Every target of a cue. Where a role stands for several, their counts are summed before weighting."""
        _, targets, counts, _ = self.links(np.array([cue]), cue_role, target_role)
        nodes, count = _summed(targets, counts)
        pmi = self._pmi(cue, nodes, count, self.role_pairs[self.span(cue_role), self.span(target_role)].sum())
        return Fillers(nodes, count, count * pmi, weights.z_scores(count * pmi, np.zeros(1, int)), pmi)

    def pairs(self, cue: int) -> dict[str, Array]:
        """A cue's rows of the pair table, with ids for words."""
        rows = slice(*self._first_row(np.array([cue, cue + 1]), 0, 0))
        cue_role, target_role = np.divmod(self._key[rows] % len(self.roles) ** 2, len(self.roles))
        target, count = self._target[rows].astype(np.intp), self._count[rows].astype(np.int64)
        lmi = count * self._pmi(cue, target, count, self.role_pairs[cue_role, target_role])
        return {"cue_role": cue_role, "target_role": target_role, "target": target, "count": count, "lmi": lmi}

    def _pmi(self, cue: int, targets: Array, count: Array, role_sum: Array) -> Array:
        sums, table, alpha = self._store["pair_count"], self._tables["pairs"], self._store.settings["graph"]["alpha"]
        return weights.pmi(count, sums[cue], sums[targets], role_sum, table["total"], table["smoothed_total"], alpha)

    def top_lists(self, cues: Array, cue_role: str, target_role: str, size: int, by: Weighting) -> tuple[Array, Array]:
        """Each cue's best fillers that have vectors, and their weights. Short lists are padded with weight 0."""
        own, wanted = self.span(cue_role), self.span(target_role)
        if by == "lmi" and own.stop - own.start == wanted.stop - wanted.start == 1:
            # The export stores each list in this very order, so its head is a slice.
            starts = self._first_row(cues, own.start, wanted.start)
            stops = self._first_row(cues, own.start, wanted.stop)
            rows = starts[:, None] + np.arange(size)
            inside = rows < stops[:, None]
            rows *= inside
            return self._target[rows].astype(np.intp), self._weight[rows] * inside
        nodes, weight = np.zeros((len(cues), size), np.intp), np.zeros((len(cues), size), np.float32)
        for index, cue in enumerate(cues):
            found = self.fillers(cue, cue_role, target_role)
            usable = (self._lexicon.vector_rows[found.nodes] >= 0) & ~self._lexicon.is_placeholder[found.nodes]
            found = found.best(usable, by)
            nodes[index, : len(found.nodes)], weight[index, : len(found.nodes)] = (
                found.nodes[:size],
                getattr(found, by)[:size],
            )
        return nodes, weight

    @property
    def max_cues(self) -> int:
        return max(table["size"] for table in self._tables.values() if table["rows"]) - 1

    def joint_links(self, cues: Array, cue_roles: Sequence[str], target_role: str) -> tuple[Array, Array, Array, Array]:
        """As `links`, for rows of two or more cues that were all in one event, in those roles."""
        width = len(cue_roles)
        if width > self.max_cues:
            return np.empty(0, int), np.empty(0, int), np.empty(0, int), np.empty(0, int)
        key, rest = self._store[f"hyperedges-{width + 1}/key"], self._store[f"hyperedges-{width + 1}/rest"]
        spans = np.array([(span.start, span.stop) for span in map(self.span, cue_roles)])
        order = np.argsort(cues * len(self.roles) + spans[:, 0], axis=1)
        cues, spans = np.take_along_axis(cues, order, axis=1), spans[order]
        wanted = (np.maximum(cues[:, 0], 0) * len(self._lexicon) + np.maximum(cues[:, 1], 0)).astype(key.dtype)
        starts = np.searchsorted(key, wanted)
        lengths = (np.searchsorted(key, wanted, side="right") - starts) * (cues[:, 0] >= 0)
        rows, cue = ranges(starts, lengths), np.repeat(np.arange(len(cues)), lengths)

        found = rest[rows].astype(np.intp)
        more_cues, roles, role, target = found[:, : width - 2], found[:, width - 2 : -2], found[:, -2], found[:, -1]
        matches = (more_cues == cues[cue, 2:]).all(axis=1) & (role >= self.span(target_role).start)
        matches &= ((roles >= spans[cue, :, 0]) & (roles < spans[cue, :, 1])).all(axis=1)
        matches &= role < self.span(target_role).stop
        counts = self._store[f"hyperedges-{width + 1}/count"][rows[matches]]
        return cue[matches], target[matches], counts.astype(np.int64), role[matches]


def _summed(nodes: Array, counts: Array) -> tuple[Array, Array]:
    distinct, index = np.unique(nodes, return_inverse=True)
    return distinct, np.bincount(index, counts, len(distinct)).astype(np.int64)
