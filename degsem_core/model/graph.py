"""Queries on the event graph's arrays: s-neighbours of a lexeme, and the fillers that several cue together."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache
from typing import Literal, NamedTuple

import numpy as np

from degsem_core.base import names
from degsem_core.base.arrays import Array, find, ranges
from degsem_core.model import weights
from degsem_core.model.layout import Store, TopLists
from degsem_core.model.space import as_keys

Weighting = Literal["lmi", "z", "pmi"]
ANY_ROLE, ANY_NOUN_ROLE = "any", "any but root"
_LISTS_KEPT = 1 << 16  # of those that no top-k table has


class Fillers(NamedTuple):
    nodes: Array
    counts: Array
    lmi: Array
    z: Array

    @property
    def pmi(self) -> Array:
        return self.lmi / self.counts

    def best(self, keep: Array | bool, top: int, by: Weighting = "lmi") -> "Fillers":
        """Those of positive weight, heaviest first, ties by lexeme."""
        weight = getattr(self, by)
        rows = np.flatnonzero(keep & (weight > 0) & (self.lmi > 0))
        rows = rows[np.lexsort((self.nodes[rows], -weight[rows]))][:top]
        return Fillers(*(column[rows] for column in self))


class Links(NamedTuple):
    """Rows of the graph that some cues have."""

    cue: Array  # an index into the cues that were asked about
    target: Array
    counts: Array
    target_role: Array
    cue_role: Array  # of the first cue, where there are several

    @classmethod
    def joined(cls, parts: Sequence["Links"]) -> "Links":
        if len(parts) == 1:
            return parts[0]
        return cls(*map(np.concatenate, zip(*parts, strict=True) if parts else [[np.empty(0, int)]] * len(cls._fields)))


class Graph:
    def __init__(self, store: Store) -> None:
        self._store, self._keys, self.roles = store, store.keys, store.roles
        self._top_k = store.settings["export"]["top_k"] if len(store.top_lists) else 0
        self.has_every_hyperedge = not store.is_packed
        self.span, self._role_sum = cache(self._span), cache(self._find_role_sum)
        self._counted_list = lru_cache(_LISTS_KEPT)(self._count_list)

    @cached_property
    def is_placeholder(self) -> Array:
        """By node."""
        nodes = find(self._store.lexicon.lexemes, as_keys(names.PLACEHOLDER_LEXEMES))
        marked = np.zeros(self._keys.lexemes, bool)
        marked[nodes[nodes >= 0]] = True
        return marked

    @property
    def max_cues(self) -> int:
        return max(self._store.counts) - 1

    def _span(self, role: str) -> range:
        """The ids that a role stands for. They are alphabetical, so `obl` and every `obl:*` lie together."""
        if role in (ANY_ROLE, ANY_NOUN_ROLE):
            return range(len(self.roles) - (role == ANY_NOUN_ROLE))  # `root` sorts last
        ids = [index for index, name in enumerate(self.roles) if role in (name, names.base_role(name))]
        return range(ids[0], ids[-1] + 1) if ids else range(0)

    def links(self, cues: Array, cue_role: str, target_role: str) -> Links:
        """The pairs of some cues. A negative cue has none."""
        own, wanted, found = self.span(cue_role), self.span(target_role), []
        if not (own and wanted):
            return Links.joined([])
        first, last = self._keys.pair(cues, own[0], wanted[0]), self._keys.pair(cues, own[-1], wanted[-1])
        for shard, asked in self._store.counts[2].holding(last):
            cue, lists = _keys_between(shard.keys, first[asked], last[asked])
            cue_roles, roles = self._keys.roles_of(shard.keys[lists])
            kept = np.flatnonzero(_within(roles, wanted))
            starts, lengths = shard.starts[lists[kept]], shard.starts[lists[kept] + 1] - shard.starts[lists[kept]]
            cue, roles, cue_roles = (
                each[kept].astype(np.int32).repeat(lengths) for each in (asked[cue], roles, cue_roles)
            )
            rows = ranges(starts, lengths)
            found.append(Links(cue, shard.target[rows].astype(np.intp), shard.counts(rows), roles, cue_roles))
        return Links.joined(found)

    def joint_links(self, cues: Array, cue_roles: Sequence[str], target_role: str) -> Links:
        """As `links`, for rows of two or more cues that were all in one event, in those roles."""
        if len(cue_roles) > self.max_cues:
            return Links.joined([])
        spans = np.array([(span.start, span.stop) for span in map(self.span, cue_roles)])
        order = np.argsort(cues * len(self.roles) + spans[:, 0], axis=1)
        cues, spans = np.take_along_axis(cues, order, axis=1), spans[order]
        keys, found = np.where(cues[:, 0] >= 0, self._keys.joint(cues[:, 0], cues[:, 1]), -1), []
        for shard, asked in self._store.counts[len(cue_roles) + 1].holding(keys):
            assert shard.roles is not None
            asked = asked[np.argsort(keys[asked])]  # a search for keys in order stays in the processor's cache
            groups = find(shard.keys, keys[asked])
            cue = np.flatnonzero(groups >= 0)
            owner, rows = _rows_of(shard.starts, groups[cue])
            wanted = _within(shard.roles[-1][rows], self.span(target_role))
            cue, rows = asked[cue[owner[wanted]]], rows[wanted]
            roles = shard.roles[:, rows].T
            matches = ((roles[:, :-1] >= spans[cue, :, 0]) & (roles[:, :-1] < spans[cue, :, 1])).all(axis=1)
            if shard.later_cues is not None:
                matches &= (cues[cue, 2:] == shard.later_cues[:, rows].T).all(axis=1)
            rows, roles = rows[matches], roles[matches]
            target, roles = shard.target[rows].astype(np.intp), roles.astype(np.int32)
            found.append(Links(cue[matches], target, shard.counts(rows), roles[:, -1], roles[:, 0]))
        return Links.joined(found)

    def pairs(self, cue: int) -> tuple[Links, Array]:
        """All a cue's rows of the pair table, and their LMI."""
        links, role_pairs = self.links(np.array([cue]), ANY_ROLE, ANY_ROLE), self._store.role_pairs
        role_sums = role_pairs.counts[find(role_pairs.keys, self._keys.role_pair(links.cue_role, links.target_role))]
        return links, links.counts * self._pmi(cue, links.target, links.counts, role_sums)

    def best_fillers(self, cue: int, cue_role: str, target_role: str, top: int, placeholders: bool = False) -> Fillers:
        """A cue's s-neighbours by LMI: from the top-k table if it has the list, and else from the counts."""
        if placeholders or not self._is_tabled(cue_role, target_role, top):
            found = self._fillers(cue, cue_role, target_role)
            return found.best(~self.is_placeholder[found.nodes] | placeholders, top)
        for shard, _, lists in self._tabled(np.array([cue]), cue_role, target_role):
            rows = _rows_of(shard.starts, lists)[1]
            nodes, counts = shard.target[rows].astype(np.intp), shard.counts[rows].astype(np.int64)
            # The table keeps its weights to seven digits; the LMI that orders the list is cheap to have whole.
            lmi = counts * self._pmi(cue, nodes, counts, self._role_sum(cue_role, target_role))
            return Fillers(nodes, counts, lmi, shard.z[rows].astype(float)).best(True, top)
        return Fillers(*np.empty((2, 0), np.int64), *np.empty((2, 0)))

    def top_lists(self, cues: Array, cue_role: str, target_role: str, size: int, by: Weighting) -> tuple[Array, Array]:
        """Each cue's best fillers that have vectors, and their weights. Short lists are padded with weight 0."""
        nodes, weight = np.zeros((len(cues), size), np.intp), np.zeros((len(cues), size), np.float32)
        vector_rows = self._store.lexicon.vector_rows
        if by == "lmi" and self._is_tabled(cue_role, target_role, size):
            for shard, asked, lists in self._tabled(cues, cue_role, target_role):
                rows = shard.starts[lists][:, None] + np.arange(size)
                inside = rows < shard.starts[lists + 1][:, None]
                targets = shard.target[rows * inside]
                nodes[asked], weight[asked] = targets, shard.lmi[rows * inside] * (inside & (vector_rows[targets] >= 0))
            return nodes, weight
        for index, cue in enumerate(cues.tolist()):
            fillers, own = self._counted_list(cue, cue_role, target_role, size, by)
            nodes[index, : len(fillers)], weight[index, : len(fillers)] = fillers, own
        return nodes, weight

    def _count_list(self, cue: int, cue_role: str, target_role: str, size: int, by: Weighting) -> tuple[Array, Array]:
        found, vector_rows = self._fillers(cue, cue_role, target_role), self._store.lexicon.vector_rows
        found = found.best((vector_rows[found.nodes] >= 0) & ~self.is_placeholder[found.nodes], size, by)
        return found.nodes, getattr(found, by).astype(np.float32)

    def _is_tabled(self, cue_role: str, target_role: str, size: int) -> bool:
        """The top-k table has no longer list, and none that merges several roles."""
        return size <= self._top_k and len(self.span(cue_role)) == len(self.span(target_role)) == 1

    def _tabled(self, cues: Array, cue_role: str, target_role: str) -> Iterator[tuple[TopLists, Array, Array]]:
        """Shard by shard: which of the cues have a list there, and the numbers of those lists."""
        keys = self._keys.pair(cues, self.span(cue_role)[0], self.span(target_role)[0])
        for shard, asked in self._store.top_lists.holding(keys):
            lists = find(shard.keys, keys[asked])
            yield shard, asked[lists >= 0], lists[lists >= 0]

    def _fillers(self, cue: int, cue_role: str, target_role: str) -> Fillers:
        """Every target of a cue. Where a role stands for several, their counts are summed before weighting."""
        links = self.links(np.array([cue]), cue_role, target_role)
        nodes, index = np.unique(links.target, return_inverse=True)
        counts = np.bincount(index, links.counts, len(nodes)).astype(np.int64)
        lmi = counts * self._pmi(cue, nodes, counts, self._role_sum(cue_role, target_role))
        return Fillers(nodes, counts, lmi, weights.z_scores(lmi, np.zeros(1, int)))

    def _find_role_sum(self, cue_role: str, target_role: str) -> Array:
        keys, counts = self._store.role_pairs
        own, wanted = self._keys.roles_of(keys)
        return counts[_within(own, self.span(cue_role)) & _within(wanted, self.span(target_role))].sum()

    def _pmi(self, cue: int, targets: Array, count: Array, role_sum: Array) -> Array:
        sums, alpha = self._store.lexicon.pair_count, self._store.settings["graph"]["alpha"]
        table = self._store.facts["graph"]["tables"]["pairs"]
        return weights.pmi(count, sums[cue], sums[targets], role_sum, table["total"], table["smoothed_total"], alpha)


def _within(ids: Array, span: range) -> Array:
    return (ids >= span.start) & (ids < span.stop)


def _keys_between(keys: Array, first: Array, last: Array) -> tuple[Array, Array]:
    """For every key from some `first` to its `last`: which range it is in, and its position."""
    starts = np.searchsorted(keys, first)
    return _spread(starts, np.searchsorted(keys, last, side="right") - starts)


def _rows_of(starts: Array, keys: Array) -> tuple[Array, Array]:
    """For every row of the keys at some positions: which of them it has, and its number."""
    return _spread(starts[keys], starts[keys + 1] - starts[keys])


def _spread(starts: Array, lengths: Array) -> tuple[Array, Array]:
    return np.repeat(np.arange(len(starts)), lengths), ranges(starts, lengths)
