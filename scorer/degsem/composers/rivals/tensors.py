"""The composers of §6.2.2, and the Frobenius algebra of equations 6.1 and 6.2, on relational verb matrices."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from degsem.composers.knowledge import Knowledge
from degsem.composers.rivals.clause import Clause, ClauseComposer
from degsem_core.base import names
from degsem_core.base.arrays import Array, unit
from degsem_core.base.settings import Section


@lru_cache(512)  # the eight composers share them
def relational_matrix(knowledge: Knowledge, verb: int) -> Array:
    """Σ subject ⊗ object over the verb's events. Where none has both, the two are taken as independent."""
    from scipy import sparse

    graph, vectors = knowledge.graph, knowledge.unit_vectors
    subjects = graph.links(np.array([verb]), names.ROOT, names.SUBJECT)
    cues = np.column_stack([np.full(len(subjects.target), verb), subjects.target])
    both = graph.joint_links(cues, [names.ROOT, names.SUBJECT], names.OBJECT)
    if len(both.counts):
        nouns, column = np.unique(both.target, return_inverse=True)
        counts = sparse.csr_array((both.counts.astype(np.float32), (both.cue, column)), (len(cues), len(nouns)))
        return vectors[subjects.target].T @ (counts @ vectors[nouns])
    objects = graph.links(np.array([verb]), names.ROOT, names.OBJECT)
    return np.outer(subjects.counts @ vectors[subjects.target], objects.counts @ vectors[objects.target])


class _Terms(NamedTuple):
    """A missing argument is a vector of ones, which leaves a product as it is."""

    s: Array
    o: Array
    verb: Array
    matrix: Array
    head_role: str

    @property
    def copy_subject(self) -> Array:
        return self.s * (self.matrix @ self.o)

    @property
    def copy_object(self) -> Array:
        return self.o * (self.matrix.T @ self.s)


def _composer(formula: Callable[[_Terms], Array]) -> type[ClauseComposer]:
    class Tensor(ClauseComposer[Section]):
        def compose_clause(self, clause: Clause) -> Array:
            verb = unit(self.knowledge.space.vectors[clause.verb.row])
            s, o = (np.ones_like(verb) if noun is None else noun for noun in (clause.subject, clause.object))
            matrix = relational_matrix(self.knowledge, clause.verb.node).astype(float)
            return formula(_Terms(s, o, verb, matrix, clause.head_role))

    return Tensor


COMPOSERS = {
    "frobenius": _composer(lambda t: t.copy_subject if t.head_role == names.SUBJECT else t.copy_object),
    "relational": _composer(lambda t: t.matrix * np.outer(t.s, t.o)),
    "kronecker": _composer(lambda t: np.outer(t.verb * t.s, t.verb * t.o)),
    "copy-subject": _composer(lambda t: t.copy_subject),
    "copy-object": _composer(lambda t: t.copy_object),
    "frobenius-add": _composer(lambda t: t.copy_subject + t.copy_object),
    "frobenius-multiply": _composer(lambda t: t.copy_subject * t.copy_object),
    "frobenius-outer": _composer(lambda t: np.outer(t.copy_subject, t.copy_object)),
}
