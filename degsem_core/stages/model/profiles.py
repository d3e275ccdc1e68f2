"""Each lexeme's profile in the pair table: the table's marginals, and a low-rank picture of its rows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from degsem_core.base import names
from degsem_core.base.arrays import Array, run_lengths, run_starts
from degsem_core.base.rows import Rows, concatenate
from degsem_core.base.storage import Place
from degsem_core.engine.cluster import Cluster
from degsem_core.engine.factorise import CONTEXT_SMOOTHING, RowBlock, factorise, positive_pmi
from degsem_core.engine.scratch import Scratch
from degsem_core.model.edges import Edges
from degsem_core.model.vocabulary import Vocabulary

_KINDS = len(names.ROLES)  # roles without their prepositions
_CONTEXTS = 40_000


class Marginals(NamedTuple):
    mass: Array  # Σ ln(1 + count), by [cue, cue's kind of role, target's kind of role]
    role_pairs: Rows  # f(r1, r2)


def find_marginals(
    cluster: Cluster, share: float, pairs: list[Place], vocabulary: Callable[[], Vocabulary]
) -> Marginals:
    found = cluster.map("summing pairs", share, lambda part: _marginals(vocabulary(), part), pairs)
    mass = np.zeros((len(vocabulary().lexemes), _KINDS, _KINDS), np.float32)
    for cues, part in found:
        mass[cues] = part.mass
    return Marginals(mass, concatenate([part.role_pairs for _, part in found]).merged())


def factorise_graph(
    cluster: Cluster,
    share: float,
    scratch: Scratch,
    pairs: list[Place],
    vocabulary: Callable[[], Vocabulary],
    mass: Array,
    rank: int,
) -> Array:
    """By node. Lexemes that play like parts in like events lie close."""
    # The table is symmetric, so a context's mass as a target is its mass as a cue.
    cells = np.flatnonzero(mass)
    columns = cells[np.argsort(-mass.ravel()[cells], kind="stable")[:_CONTEXTS]]
    smoothed = mass.ravel()[columns].astype(float) ** CONTEXT_SMOOTHING
    shared = cluster.share((columns, smoothed / smoothed.sum()))
    blocks = cluster.spread(pairs).map(lambda part: _profiles(vocabulary(), part, *shared()))
    return factorise(cluster, share, scratch, blocks, (len(mass), len(columns)), rank, seed=0)


def _kinds(vocabulary: Vocabulary, pairs: Edges) -> list[Array]:
    kind = np.array([names.role_kind(role) for role in vocabulary.roles.to_pylist()])
    return [kind[roles] for roles in pairs.roles]


def _cues(pairs: Edges) -> tuple[Array, Array]:
    """The distinct cues of sorted pairs, and each row's index among them."""
    starts = run_starts(pairs.cues[0])
    return pairs.cues[0][starts], np.repeat(np.arange(len(starts)), run_lengths(starts, len(pairs)))


def _marginals(vocabulary: Vocabulary, part: Place) -> tuple[Array, Marginals]:
    pairs, _ = vocabulary.read(part, 2)
    cues, cue = _cues(pairs)
    shape = (len(cues), _KINDS, _KINDS)
    cell = np.ravel_multi_index((cue, *_kinds(vocabulary, pairs)), shape)
    mass = np.bincount(cell, np.log1p(pairs.count), np.prod(shape)).reshape(shape).astype(np.float32)
    return cues, Marginals(mass, Rows(pairs.roles, pairs.count).merged())


def _profiles(vocabulary: Vocabulary, part: Place, columns: Array, shares: Array) -> RowBlock:
    """Each cue's positive PMI with the contexts (target, its role, the cue's role) that `columns` lists."""
    pairs, _ = vocabulary.read(part, 2)
    cue_kind, target_kind = _kinds(vocabulary, pairs)
    column = np.full(len(vocabulary.lexemes) * _KINDS**2, -1, np.int32)
    column[columns] = np.arange(len(columns))
    column = column[(pairs.target.astype(int) * _KINDS + target_kind) * _KINDS + cue_kind]
    (cues, cue), kept = _cues(pairs), column >= 0
    counts = sparse.csr_array((pairs.count[kept].astype(float), (cue[kept], column[kept])), (len(cues), len(columns)))
    return cues, positive_pmi(counts, counts.sum(axis=1), shares)
