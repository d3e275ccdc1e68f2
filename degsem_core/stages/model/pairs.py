"""What is made from each part of the pair table: its top-k lists, its marginals and its rows to factorise."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from degsem_core.base import names
from degsem_core.base.arrays import Array, rank_in_run, run_starts
from degsem_core.base.storage import Place
from degsem_core.engine.factorise import RowBlock, positive_pmi
from degsem_core.model.edges import Edges
from degsem_core.model.vocabulary import Vocabulary
from degsem_core.model.weights import z_scores
from degsem_core.stages.model.arrays import list_order

KINDS = len(names.ROLES)  # roles without their prepositions


@dataclass(frozen=True)
class Marginals:
    cues: Array
    mass: Array  # Σ ln(1 + count), by [cue, cue's kind of role, target's kind of role]
    role_pairs: sparse.coo_array  # f(r1, r2)


def _kinds(vocabulary: Vocabulary, edges: Edges) -> list[Array]:
    kind = np.array([names.ROLES.index(names.base_role(role)) for role in vocabulary.roles.to_pylist()])
    return [kind[roles] for roles in edges.roles]


def survey_part(vocabulary: Vocabulary, part: Place, offered: Array, top_k: int, neighbors: Place) -> Marginals:
    """Write the part's top-k table on the way."""
    edges, lmi = vocabulary.read(part, 2)
    z = z_scores(lmi, run_starts(*edges.columns[:-1]))
    order = list_order(edges, lmi)
    order = order[(lmi[order] > 0) & offered[edges.target[order]]]
    rank = rank_in_run(*edges[order].columns[:-1]) + 1
    top = order[rank <= top_k]
    neighbors.write_table(vocabulary.spell(edges[top], lmi=lmi[top], z=z[top], rank=rank[rank <= top_k]))

    cues, cue = np.unique(edges.cues[0], return_inverse=True)
    shape = (len(cues), KINDS, KINDS)
    cell = np.ravel_multi_index((cue, *_kinds(vocabulary, edges)), shape)
    mass = np.bincount(cell, np.log1p(edges.count), np.prod(shape)).reshape(shape).astype(np.float32)
    role_pairs = sparse.csr_array((edges.count, tuple(edges.roles)), (len(vocabulary.roles),) * 2).tocoo()
    return Marginals(cues, mass, role_pairs)


def profile_rows(vocabulary: Vocabulary, part: Place, columns: Array, shares: Array) -> RowBlock:
    """Each cue's positive PMI with the contexts (target, its role, the cue's role) that `columns` lists."""
    edges, _ = vocabulary.read(part, 2)
    cue_kind, target_kind = _kinds(vocabulary, edges)
    column = np.full(len(vocabulary.lexemes) * KINDS**2, -1, np.int32)
    column[columns] = np.arange(len(columns))
    column = column[(edges.target.astype(int) * KINDS + target_kind) * KINDS + cue_kind]
    cues, cue = np.unique(edges.cues[0], return_inverse=True)
    kept = column >= 0
    counts = sparse.csr_array((edges.count[kept].astype(float), (cue[kept], column[kept])), (len(cues), len(columns)))
    return cues, positive_pmi(counts, counts.sum(axis=1), shares)
