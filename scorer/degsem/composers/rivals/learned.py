"""The composers of §6.1.2 that are learned: ridge regressions from words' vectors to phrases' vectors."""

from collections.abc import Callable
from functools import cache, cached_property, lru_cache

import numpy as np
from pydantic import Field

from degsem.composers.knowledge import Knowledge
from degsem.composers.rivals.clause import Clause, ClauseComposer
from degsem_core.base import names
from degsem_core.base.arrays import Array, unit
from degsem_core.base.errors import DegsemError
from degsem_core.base.settings import Section

Function = Callable[[Array], Array]
_CLAUSES_LEARNED_FROM = 3000


class LearnedSettings(Section):
    ridge: float = Field(default=3.0, gt=0)


class Phrases:
    """The phrase vectors of a model, centred and of length 1, with the vectors of their words."""

    def __init__(self, knowledge: Knowledge) -> None:
        import pyarrow as pa

        from degsem_core.model.phrases import unpacked

        knowledge.store.require("phrase vectors, from which this composer learns")
        if "phrases" not in knowledge.store.facts:
            raise DegsemError("This composer learns from phrase vectors. Build again with --set phrases.enabled=true.")
        self._space = knowledge.space
        parts = [unpacked(shard) for shard in knowledge.store.phrases]
        table = pa.concat_tables(parts) if parts else None
        self.columns = {
            name: table[name].to_numpy() if table else np.empty(0)
            for name in ("verb", "kind", "argument", "head_noun", "count")
        }
        vectors = table["vector"].combine_chunks().values.to_numpy() if table else np.empty(0, np.float32)
        self._vectors = vectors.reshape(-1, self._space.dimensions)
        # Every context is much like the average one, which would leave the regressions nothing to tell apart.
        self._centre = self._vectors.mean(axis=0) if len(self._vectors) > 1 else 0
        self.verb_function = lru_cache(4096)(self._learn_verb)
        self._rows: dict[tuple[object, object], list[int]] = {}
        for row, key in enumerate(zip(self.columns["verb"], self.columns["kind"], strict=True)):
            self._rows.setdefault(key, []).append(row)

    def clauses(self, argument_role: str) -> Array:
        rows = np.flatnonzero(self.columns["kind"] == f"clause:{argument_role}")
        return rows[np.argsort(-self.columns["count"][rows], kind="stable")[:_CLAUSES_LEARNED_FROM]]

    def nouns(self, column: str, rows: Array) -> Array:
        return unit(self._space.take(self._space.rows([f"{lemma}/N" for lemma in self.columns[column][rows]])))

    def ridge(self, gram: Array, rows: Array, strength: float) -> Array:
        """Dual coefficients. An example weighs as the logarithm of its count."""
        penalty = strength / np.log1p(self.columns["count"][rows])
        return np.linalg.solve(gram + np.diag(penalty), unit(self._vectors[rows] - self._centre)).astype(np.float32)

    def _learn_verb(self, lemma: str, role: str, strength: float) -> Function:
        rows = np.array(self._rows.get((lemma, role), []), int)
        if not len(rows):
            return lambda noun: noun
        nouns = self.nouns("argument", rows)
        coefficients = self.ridge(nouns @ nouns.T, rows, strength)
        return lambda noun: unit(noun @ nouns.T @ coefficients)


_phrases_of = lru_cache(maxsize=1)(Phrases)  # the six composers share one reading, and its verbs' functions


class Learned(ClauseComposer[LearnedSettings]):
    """Where the corpus has nothing to learn a function from, it passes its arguments on unchanged."""

    Settings = LearnedSettings

    def __init__(self, knowledge: Knowledge, settings: LearnedSettings) -> None:
        super().__init__(knowledge, settings)
        self._pronoun = cache(self._learn_pronoun)

    @cached_property
    def _phrases(self) -> Phrases:
        return _phrases_of(self.knowledge)

    def _verb_function(self, lemma: str, role: str) -> Function:
        return self._phrases.verb_function(lemma, role, self.settings.ridge)

    def _present(self, vector: Array | None) -> Array:
        return np.zeros(self.knowledge.space.dimensions, np.float32) if vector is None else vector

    def with_argument(self, clause: Clause) -> Array:
        return self._verb_function(names.lemma_of(clause.verb.lexeme), clause.argument_role)(
            self._present(clause.argument)
        )

    def with_head_noun(self, clause: Clause) -> Array:
        return self._verb_function(names.lemma_of(clause.verb.lexeme), clause.head_role)(
            self._present(clause.head_noun)
        )

    def kernel(self, nouns: Array, predicates: Array) -> Array:
        """How the relative pronoun joins the likeness of head nouns with that of verb-argument phrases."""
        raise NotImplementedError

    def _learn_pronoun(self, argument_role: str) -> Callable[[Array, Array], Array]:
        phrases, rows = self._phrases, self._phrases.clauses(argument_role)
        if not len(rows):
            return np.add
        nouns, arguments = phrases.nouns("head_noun", rows), phrases.nouns("argument", rows)
        verbs = phrases.columns["verb"][rows]
        predicates = np.array(
            [self._verb_function(verb, argument_role)(each) for verb, each in zip(verbs, arguments, strict=True)]
        )
        coefficients = phrases.ridge(self.kernel(nouns @ nouns.T, predicates @ predicates.T), rows, self.settings.ridge)
        return lambda noun, predicate: self.kernel(nouns @ noun, predicates @ predicate) @ coefficients


class Varg(Learned):
    def compose_clause(self, clause: Clause) -> Array:
        return self.with_argument(clause)


class Vhn(Learned):
    def compose_clause(self, clause: Clause) -> Array:
        return self.with_head_noun(clause)


class PLF(Learned):
    """Equations 6.3 and 6.4: Vˢ·subject + Vᵒ·object."""

    def compose_clause(self, clause: Clause) -> Array:
        return self.with_head_noun(clause) + self.with_argument(clause)


class SPLF(Learned):
    """head noun + V·argument."""

    def compose_clause(self, clause: Clause) -> Array:
        return self._present(clause.head_noun) + self.with_argument(clause)


class FPLF(Learned):
    """R₁·head noun + R₂·(V·argument), with two matrices for the relative pronoun."""

    def kernel(self, nouns: Array, predicates: Array) -> Array:
        return nouns + predicates

    def compose_clause(self, clause: Clause) -> Array:
        return self._pronoun(clause.argument_role)(self._present(clause.head_noun), self.with_argument(clause))


class RPTensor(FPLF):
    """R·(head noun ⊗ V·argument). In dual form the third-order tensor is never stored."""

    def kernel(self, nouns: Array, predicates: Array) -> Array:
        return nouns * predicates
