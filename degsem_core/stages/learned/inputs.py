"""The words and roles that the network is trained on, and the static vectors that it starts from."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from degsem_core.base import names
from degsem_core.base.arrays import Array, chunks, commonest, unit
from degsem_core.base.manifest import Output
from degsem_core.model.joined import centre_of
from degsem_core.model.layout import Embedding
from degsem_core.model.network import JUST_BEFORE, NO_ROLE, other_prepositions
from degsem_core.model.predictor import side_by_side
from degsem_core.model.space import Space
from degsem_core.model.vectors import ROWS_AT_ONCE

_TRAINED_WORDS = 60_000  # rarer lexemes are placed by their static vectors alone
_FREE_WORDS = 12_000
_PREPOSITIONS = 30
_DIMENSIONS = 320
_PEOPLE = ("person/N", "man/N", "woman/N", "people/N", "friend/N", "child/N")  # their mean stands for a pronoun


def network_roles(graph: Output) -> list[str]:
    roles = (graph / "roles.parquet").read_table().sort_by([("count", "descending"), ("role", "ascending")])
    names_ = roles["role"].to_pylist()
    with_preposition = [role for role in names_ if ":" in role][:_PREPOSITIONS]
    # A pronoun may bear a role that no noun of the corpus does.
    bare = {names.ROOT, *names.VERB_ROLES, *map(names.base_role, names_)}
    others = map(other_prepositions, bare & set(names.PREPOSITIONAL_ROLES))
    return [NO_ROLE, JUST_BEFORE, *sorted({*bare, *with_preposition, *others})]


class Inputs:
    """Rows are the graph's nodes, and then names.PRONOUN. Training numbers the commonest of them from 1."""

    def __init__(self, graph: Output, words: Space, corpus: Space | None) -> None:
        table = (graph / "lexemes.parquet").read_table()
        self.lexemes: list[str] = [*table["lexeme"].to_pylist(), names.PRONOUN]
        self.pronoun = len(table)
        self.classes = np.array([names.CLASSES.index(names.class_of(lexeme)) for lexeme in self.lexemes], np.int8)
        by_frequency = commonest(np.arange(len(table)), table["frequency"].to_numpy(), _TRAINED_WORDS)
        self.trained = np.append(self.pronoun, by_frequency)
        # A pronoun has no vector of its own, so that what it teaches holds for the nouns that name people.
        self.free = np.zeros(len(self.lexemes), np.int32)
        self.free[by_frequency[:_FREE_WORDS]] = np.arange(len(by_frequency[:_FREE_WORDS])) + 1

        self._spaces = [(space, space.rows(self.lexemes)) for space in (words, corpus) if space]
        self._centres = [centre_of(space.vectors.blocks(rows)) for space, rows in self._spaces]
        frequent = self._joined(by_frequency[:_FREE_WORDS])
        variances, axes = np.linalg.eigh(frequent.T @ frequent / len(frequent))
        axes, variances = axes[:, ::-1][:, :_DIMENSIONS], variances[::-1][:_DIMENSIONS]
        self._basis = (axes / np.sqrt(max(variances.mean(), 1e-9))).astype(np.float32)
        people = self._joined(np.flatnonzero(np.isin(self.lexemes, _PEOPLE)))
        self._person = unit(people.sum(axis=0)) @ self._basis

    def _joined(self, rows: Array) -> Array:
        return side_by_side([space.take(own[rows]) for space, own in self._spaces], self._centres)

    def static(self, rows: Array) -> Iterator[tuple[Array, Array]]:
        """In blocks: some of the rows, and their vectors."""
        for some in (rows[chunk] for chunk in chunks(len(rows), ROWS_AT_ONCE)):
            yield some, np.where((some == self.pronoun)[:, None], self._person, self._joined(some) @ self._basis)

    def by_number(self, by_row: Array) -> Array:
        return np.append(np.zeros(1, by_row.dtype), by_row[self.trained])

    def trained_lexemes(self) -> pa.Array:
        return pa.array(self.lexemes).take(self.trained)

    def embedding(self, projection: Array) -> Embedding:
        return Embedding(self._centres[0], self._basis, projection, *self._centres[1:])
