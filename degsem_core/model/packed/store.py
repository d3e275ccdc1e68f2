"""A packed model, each part of which is unpacked into memory when it is first needed."""

from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from degsem_core.base import names
from degsem_core.base.arrays import Array, chunks, unit
from degsem_core.base.errors import DegsemError
from degsem_core.base.manifest import Output
from degsem_core.base.storage import Place
from degsem_core.model.edges import table_name
from degsem_core.model.joined import Joining
from degsem_core.model.layout import (
    Counts,
    Embedding,
    EventSummary,
    Keys,
    Learned,
    Lexicon,
    RolePairs,
    ShardedTable,
    Store,
)
from degsem_core.model.network import Weights
from degsem_core.model.packed import hyperedges
from degsem_core.model.packed.container import Container
from degsem_core.model.packed.rounding import from_bytes, restored
from degsem_core.model.space import Space, as_keys
from degsem_core.model.vectors import Vectors

_WORDS_AT_ONCE = 512


def unit_by_rank(words: Array, of_lexemes: Array) -> Array:
    """Each lexeme's row of the `words`, which `of_lexemes` numbers from 1, or zero."""
    return Vectors(words).take(of_lexemes.astype(int) - 1)


class PackedStore(Store):
    """The file orders lexemes by rank, commonest first. As in any model, a node is a place in the alphabet."""

    is_packed = True

    def __init__(self, place: Place) -> None:
        self._file = file = Container(place)
        self.facts, self.settings, self.original = file.manifest["facts"], file.manifest["settings"], None
        self.output = Output("model", file.manifest["fingerprint"], place, self.settings, self.facts, {"": file.size})
        self.roles, self.joining = self.facts["roles"], Joining(**self.facts["joining"])
        self._nodes = file["nodes"]
        self._ranks, self.keys = np.argsort(self._nodes), Keys(len(self._nodes), len(self.roles))
        self.top_lists, self.phrases = ShardedTable([], _no_shard), ShardedTable([], _no_shard)
        sizes = [table["size"] for table in self.facts["packed"]["tables"].values() if table["rows"]]
        self.counts = {size: ShardedTable([0], partial(self._counts, size)) for size in sizes}
        self._pool, self._nearest = cache(self._find_pool), dict[int, tuple[Array, Array]]()

    def require(self, what: str) -> None:
        raise DegsemError(f"{self.output.folder.name} is a packed model, which has no {what}. Use a build's folder.")

    def release(self) -> None:
        """Nothing is mapped."""

    def _counts(self, size: int, _: int) -> Counts:
        return self.keys.counts(hyperedges.directed(table_name(size), self._file, size, self._nodes))

    @cached_property
    def lexicon(self) -> Lexicon:
        file, ranks, lexemes = self._file, self._ranks, self._file.words("lexemes")
        row_of_place = np.append(-1, np.argsort(file["words/places"]))
        return Lexicon(
            lexemes=as_keys(lexemes),
            classes=np.array([names.CLASSES.index(names.class_of(lexeme)) for lexeme in lexemes], np.int8),
            frequency=file["frequency"][ranks].astype(np.int64),
            pair_count=file["pair_count"][ranks].astype(np.int64),
            vector_rows=row_of_place[file["words/of_lexemes"][ranks]],
            borrows=file["borrows"][ranks],
            forms=as_keys(file.words("forms")),
            form_nodes=self._nodes[file["form_ranks"]].astype(int),
        )

    @cached_property
    def role_pairs(self) -> RolePairs:
        return RolePairs(*(self._file[f"role-pairs/{name}"] for name in RolePairs._fields))

    @cached_property
    def words(self) -> Space:
        vectors = Vectors(unit(restored("words", self._file)), self._file["words/lengths"], self._file["words/places"])
        return Space(as_keys(self._file.words("words/keys")), vectors)

    @cached_property
    def corpus(self) -> Space | None:
        if "corpus" not in self.joining.shares:
            return None
        return Space.of(self._file.words("corpus/keys"), restored("corpus", self._file))

    @cached_property
    def unit_vectors(self) -> Vectors:
        return Vectors(unit_by_rank(self.words.vectors.values, self._file["words/of_lexemes"]), places=self._ranks)

    @cached_property
    def _joined(self) -> Array:
        return restored("joined", self._file, self.unit_vectors.values)

    @cached_property
    def event_vectors(self) -> Vectors:
        lengths = np.sqrt(np.einsum("rd,rd->r", self._joined, self._joined))
        # A placeholder has no vector, and rounding must not give it one.
        scales = np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0.5)
        return Vectors(self._joined, scales, self._ranks)

    @cached_property
    def event_summary(self) -> EventSummary:
        file = self._file
        centres = {f"{name}_centre": file[f"centres/{name}"] for name in self.joining.shares}
        return EventSummary(file["mass"][:, :, self._ranks].astype(np.float32) ** 2, file["common"], **centres)

    def p_neighbours(self, nodes: Array, top: int | None) -> tuple[Array, Array]:
        """Sought when they are first asked for, which is quicker than unpacking them all."""
        new = np.array(sorted(set(nodes.tolist()) - self._nearest.keys()), int)
        for word_class in np.unique(self.lexicon.classes[new]).tolist():
            members = new[self.lexicon.classes[new] == word_class]
            for some in (members[rows] for rows in chunks(len(members), _WORDS_AT_ONCE)):
                found = self.joining.nearest(self.event_vectors[some], some, *self._pool(word_class))
                self._nearest.update(zip(some.tolist(), zip(*found, strict=True), strict=True))
        found_nodes, cosines = ([self._nearest[node][part][:top] for node in nodes.tolist()] for part in (0, 1))
        shape = len(nodes), len(range(self.joining.neighbours)[:top])
        return np.array(found_nodes, np.int32).reshape(shape), np.array(cosines, np.float32).reshape(shape)

    def _find_pool(self, word_class: int) -> tuple[Array, Array]:
        assert self.event_vectors.scales is not None
        usable = (self.lexicon.classes == word_class) & (self.event_vectors.scales[self._ranks] > 0)
        pool = self.joining.neighbour_pool(usable, self.lexicon.frequency)
        return pool, self.event_vectors[pool]

    @cached_property
    def learned(self) -> Learned | None:
        file, places = self._file, np.append(self._ranks + 1, 0)
        if not self.facts["learned_roles"]:
            return None

        def array(name: str) -> Array:
            if f"learned/{name}/steps" in file:
                return from_bytes(f"learned/{name}", file)
            return file[f"learned/{name}"].astype(int if name == "kinds" else np.float32)

        given = np.vstack([np.zeros_like(self._joined[:1]), self._joined])
        cues, targets = (Vectors(restored(name, file, given), places=places) for name in ("cues", "targets"))
        embedding = Embedding(*map(array, Embedding._fields[: 3 + ("corpus" in self.joining.shares)]))
        weights = Weights(*map(array, Weights._fields))
        return Learned(self.facts["learned_roles"], weights, embedding, cues, targets, array("frequency")[places])


def _no_shard(number: int) -> Any:
    raise IndexError(number)
