"""The active context of §5.2.2, for one role of many sentences at once.

Its three operations are the thesis's: `RoleContext(...)` initialises, and `add` retrieves and merges.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import Field, NonNegativeFloat, field_validator

from degsem.composers.base import Words
from degsem.composers.knowledge import Knowledge
from degsem.composers.sums import LISTS_AT_ONCE, weighted_sums
from degsem.reading.roles import read_role
from degsem_core.base import names
from degsem_core.base.arrays import Array, unit
from degsem_core.base.settings import Section
from degsem_core.model.graph import Weighting


class ThesisSettings(Section):
    """The defaults are §6.3.2."""

    reweight: Literal["forward", "backward", "both", "none"] = "forward"
    list_size: int = Field(default=50, ge=1, le=10_000)
    centroid_size: int = Field(default=20, ge=1)
    weight: Weighting = "lmi"
    own_neighbors: int = Field(default=0, ge=0, le=1000)
    query_neighbors: int = Field(default=0, ge=0, le=1000)
    decay: float = Field(default=1.0, ge=0, le=1)
    max_distance: int | None = Field(default=None, ge=0)
    strength: dict[str, NonNegativeFloat] = Field(default_factory=dict)  # "nsubj>obj": how far one re-weights the other
    prior: str = ""
    order: Literal["heard", "reversed"] = "heard"
    lm: Literal["sum", "product"] = "sum"

    @field_validator("strength")
    @classmethod
    def _pairs_of_roles(cls, strength: dict[str, float]) -> dict[str, float]:
        if any(key.count(">") != 1 for key in strength):
            raise ValueError("each key is a pair of roles, such as nsubj>obj")
        return {">".join(map(read_role, key.split(">"))): value for key, value in strength.items()}


@dataclass
class Block:
    """What one word expects of the role. Rows are sentences."""

    position: int
    source_role: str
    nodes: Array | None  # None where the word bears the role, and so stands for itself
    weights: Array
    centroid: Array | None = None  # worked out when first needed


class RoleContext:
    def __init__(self, knowledge: Knowledge, settings: ThesisSettings, role: str) -> None:
        self._knowledge, self._settings, self.role = knowledge, settings, role
        self.blocks: list[Block] = []

    def add(self, words: Words, role: str) -> None:
        bears_role = self.role in (role, names.base_role(role))
        self._merge(self._own_block(words, role) if bears_role else self._retrieve(words, role))

    def vector(self) -> Array:
        """The sum of the centroids."""
        return np.sum([self._centroid(block) for block in self.blocks], axis=0)

    def _own_block(self, words: Words, role: str) -> Block:
        centroid, total = unit(self._knowledge.space.take(words.rows)), np.ones(len(words.rows), np.float32)
        for index in range(len(total)) if self._settings.own_neighbors else ():
            nodes, cosines = self._p_neighbours(words.at(index), self._settings.own_neighbors)
            centroid[index] += cosines @ self._knowledge.unit_vectors[nodes]
            total[index] += cosines.sum()
        return Block(len(self.blocks), role, None, total, centroid / total[:, None])

    def _p_neighbours(self, word: Words, top: int) -> tuple[Array, Array]:
        """Of the word's own class, where the graph knows it."""
        lexicon = self._knowledge.lexicon
        word_class = names.class_of(lexicon.spell(word.nodes[None])[0]) if word.nodes >= 0 else None
        if word.rows < 0:
            return np.empty(0, int), np.empty(0, np.float32)
        nodes, cosines = self._knowledge.similar(int(word.rows), top, lexicon.offered(word_class))
        return nodes, np.maximum(cosines, 0)

    def _retrieve(self, words: Words, role: str) -> Block:
        settings = self._settings
        if settings.query_neighbors:
            pooled = [self._pooled_list(words.at(index), role) for index in range(len(words.nodes))]
            return Block(len(self.blocks), role, *map(np.stack, zip(*pooled, strict=True)))
        cues, index = np.unique(words.nodes, return_inverse=True)
        nodes, weights = self._knowledge.graph.top_lists(cues, role, self.role, settings.list_size, settings.weight)
        block = Block(len(self.blocks), role, nodes[index], weights[index])
        if not self.blocks:
            block.centroid = self._centroid(Block(0, role, nodes, weights))[index]
        return block

    def _pooled_list(self, word: Words, role: str) -> tuple[Array, Array]:
        """The lists of a word and of its p-neighbours, added up in proportion to their cosines."""
        size, graph = self._settings.list_size, self._knowledge.graph
        neighbours, cosines = self._p_neighbours(word, self._settings.query_neighbors)
        nodes, weights = graph.top_lists(
            np.append(word.nodes, neighbours), role, self.role, size, self._settings.weight
        )
        weights = weights * np.append(1, cosines)[:, None]
        pooled = np.bincount(nodes.ravel(), weights.ravel(), size).astype(np.float32)
        best = np.argsort(-pooled, kind="stable")[:size]
        return best * (pooled[best] > 0), pooled[best]

    def _merge(self, new: Block) -> None:
        """In two-way re-weighting each side is judged by the other as it stood before."""
        earlier, mode = list(self.blocks), self._settings.reweight
        self.blocks.append(new)
        incoming = self._centroid(new) if mode in ("backward", "both") else None
        strengths = [self._strength(old, new) for old in earlier]
        if mode in ("forward", "both") and any(strengths) and new.nodes is not None:
            context = sum(strength * self._centroid(old) for strength, old in zip(strengths, earlier, strict=True))
            self._reweight(new, np.asarray(context), max(strengths))
        for old in earlier:
            if incoming is not None and old.nodes is not None and (strength := self._strength(new, old)):
                self._reweight(old, incoming, strength)

    def _strength(self, source: Block, target: Block) -> float:
        distance, settings = abs(source.position - target.position), self._settings
        if settings.max_distance is not None and distance > settings.max_distance:
            return 0.0
        general = settings.strength.get(
            f"{names.base_role(source.source_role)}>{names.base_role(target.source_role)}", 1
        )
        return settings.decay ** (distance - 1) * settings.strength.get(
            f"{source.source_role}>{target.source_role}", general
        )

    def _reweight(self, block: Block, context: Array, strength: float) -> None:
        """Cosines with the context replace the weights: wholly at strength 1, and in part below it."""
        assert block.nodes is not None
        context, share = unit(context), np.float32(min(strength, 1))
        has_context = context.any(axis=1, keepdims=True)
        cosines = np.empty(block.weights.shape, np.float32)
        for start in range(0, len(context), LISTS_AT_ONCE):
            rows = slice(start, start + LISTS_AT_ONCE)
            vectors = self._knowledge.unit_vectors[block.nodes[rows]]
            np.matmul(vectors, context[rows, :, None], out=cosines[rows, :, None])
        weights = np.maximum(cosines, 0) * (block.weights > 0)
        if share < 1:
            weights = share * weights + (1 - share) * block.weights / np.maximum(
                block.weights.max(axis=1)[:, None], 1e-30
            )
        block.weights, block.centroid = np.where(has_context, weights, block.weights), None

    def _centroid(self, block: Block) -> Array:
        """The weighted mean of a list's top."""
        if block.centroid is None:
            assert block.nodes is not None
            top = top_of_lists(block.weights, self._settings.centroid_size)
            weights, nodes = np.take_along_axis(block.weights, top, 1), np.take_along_axis(block.nodes, top, 1)
            weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-30)
            block.centroid = weighted_sums(weights, nodes, self._knowledge.unit_vectors)
        return block.centroid


def top_of_lists(weights: Array, size: int) -> Array:
    """The places of each row's greatest weights, in order; ties keep their order.

    Non-negative floats sort as their bits do, so weight and place sort together as one integer.
    """
    keys = (weights.astype(np.float32).view(np.int32).astype(np.int64) << 16) - np.arange(weights.shape[1])
    np.negative(keys, out=keys)
    keys.sort(axis=1)
    return keys[:, :size] & 0xFFFF
