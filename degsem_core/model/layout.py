"""The model on disk, in format 2. Every array is named, typed, written and read here, and nowhere else.

    lexicon.npy, role-pairs.npy  Lexicon and RolePairs
    words/, corpus/              a Space each: the model's own vectors, and those trained beside imported ones
    unit/                        by node, its vector at length 1
    pairs/, hyperedges-3/...     shards of Counts
    top/                         shards of TopLists
    phrases/                     shards of Phrases
    events/                      the `events` composer's joined space
    learned/                     its network, if the model has one

A node is a lexeme's position in alphabetical order, and a role's id is its position likewise. Each of the
records below is one .npy file, whose fields are its arrays.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from degsem_core.base.arrays import Array, narrowed, run_starts
from degsem_core.base.errors import DegsemError
from degsem_core.base.manifest import Output
from degsem_core.base.rows import Rows
from degsem_core.base.storage import Place, part_name, release
from degsem_core.model.edges import Edges, table_name
from degsem_core.model.joined import Joining
from degsem_core.model.network import Weights
from degsem_core.model.space import Space
from degsem_core.model.vectors import Vectors, quantised

EXACT_BYTES = 64 << 20  # a table of vectors up to this size keeps its 32-bit floats
_LARGE_COUNT = 255
_SHARDS_MAPPED = 32  # of each table; every mapped file holds one of the few descriptors that a process gets


class Lexicon(NamedTuple):
    """By node, but for the forms."""

    lexemes: Array  # fixed-width bytes
    classes: Array  # an index into names.CLASSES
    frequency: Array
    pair_count: Array  # f(w) of equation 5.4
    vector_rows: Array  # in `words`, or -1
    borrows: Array  # whether that vector is another word's
    forms: Array  # sorted: each written form with its class, such as mice/N
    form_nodes: Array


class RolePairs(NamedTuple):
    """f(r1, r2) of equation 5.4, for the pairs of roles that occur."""

    keys: Array  # sorted; see Keys.role_pair
    counts: Array


class Counts(NamedTuple):
    """Directed hyperedges of one size. Rows that share a key lie together, from its start to the next one's."""

    keys: Array  # sorted; see Keys.of
    starts: Array
    target: Array
    # Nearly every count fits a byte. One that does not is stored there as 255, and whole beside its row's number.
    small_counts: Array
    large_rows: Array
    large_counts: Array
    # What the key leaves out of a hyperedge of three or more, with a row for each column.
    later_cues: Array | None = None
    roles: Array | None = None
    # Weights follow from the counts, unless some rows were pruned.
    lmi: Array | None = None
    z: Array | None = None

    def counts(self, rows: Array) -> Array:
        counts = self.small_counts[rows].astype(np.int64)
        large = np.flatnonzero(counts == _LARGE_COUNT)
        counts[large] = self.large_counts[np.searchsorted(self.large_rows, rows[large])]
        return counts


class TopLists(NamedTuple):
    """The top-k table: for a cue and two roles, the targets of greatest LMI, without placeholders.

    A list holds its best k targets that have vectors, in order, and then any of its best k that have none.
    """

    keys: Array  # as those of the pairs
    starts: Array
    target: Array
    counts: Array
    lmi: Array
    z: Array


class Phrases(NamedTuple):
    lemmas: Array  # UTF-8 bytes, into which the three columns of words point; the first is empty, for no word
    verb: Array
    kind: Array  # an index into names.PHRASE_KINDS
    argument: Array
    head_noun: Array
    counts: Array
    values: Array
    scales: Array | None = None


class EventSummary(NamedTuple):
    mass: Array  # Σ ln(1 + count), by [own kind of role, other's kind of role, node]; kinds are names.ROLES
    common: Array  # the two directions along which frequent words vary most
    words_centre: Array
    graph_centre: Array
    corpus_centre: Array | None = None

    @property
    def centres(self) -> dict[str, Array]:
        """Of the spaces that are joined, in their order."""
        centres = {"words": self.words_centre, "corpus": self.corpus_centre, "graph": self.graph_centre}
        return {name: centre for name, centre in centres.items() if centre is not None}


class Embedding(NamedTuple):
    """How the learned model takes a word of any frequency from its static vectors."""

    words_centre: Array
    basis: Array  # from the spaces side by side to a cue vector
    projection: Array  # from that to a target vector
    corpus_centre: Array | None = None


class Learned(NamedTuple):
    """Its tables have a row for each node, and a last one for names.PRONOUN."""

    roles: list[str]
    weights: Weights
    embedding: Embedding
    cue_vectors: Vectors
    target_vectors: Vectors
    frequency: Array  # as a target in the text that it was trained on


@dataclass(frozen=True)
class Keys:
    """Packs the columns by which a table is searched into one 64-bit number, which sorts as they do."""

    lexemes: int
    roles: int

    def role_pair(self, cue_role: Any, target_role: Any) -> Array:
        return np.asarray(cue_role, np.int64) * self.roles + target_role

    def pair(self, cue: Any, cue_role: Any, target_role: Any) -> Array:
        return np.asarray(cue, np.int64) * self.roles**2 + self.role_pair(cue_role, target_role)

    def joint(self, first_cue: Array, second_cue: Array) -> Array:
        return first_cue.astype(np.int64) * self.lexemes + second_cue

    def of(self, edges: Edges) -> Array:
        return self.pair(*edges.columns[:3]) if edges.size == 2 else self.joint(*edges.columns[:2])

    def roles_of(self, keys: Array) -> tuple[Array, Array]:
        """The cue's role and the target's, from the key of a pair or of two roles."""
        return np.divmod(keys % self.roles**2, self.roles)

    def grouped(self, edges: Edges) -> tuple[Array, Array]:
        """The distinct keys of sorted rows, and where each one's rows start."""
        keys = self.of(edges)
        starts = run_starts(keys)
        return keys[starts], np.append(starts, len(keys)).astype(np.int32)

    def counts(self, edges: Edges) -> Counts:
        """From sorted rows."""
        small, large = (
            np.minimum(edges.count, _LARGE_COUNT).astype(np.uint8),
            np.flatnonzero(edges.count >= _LARGE_COUNT),
        )
        later_cues = np.stack(edges.cues[2:]) if edges.size > 3 else None
        roles = np.stack(edges.roles) if edges.size > 2 else None
        return Counts(*self.grouped(edges), edges.target, small, large, edges.count[large], later_cues, roles)

    def edges(self, shard: Counts) -> Edges:
        """All the rows of a shard, as they were before they were packed."""
        keys = np.repeat(shard.keys, np.diff(shard.starts))
        if shard.roles is None:
            columns = [keys // self.roles**2, *self.roles_of(keys)]
        else:
            columns = [*np.divmod(keys, self.lexemes), *(() if shard.later_cues is None else shard.later_cues)]
            columns += list(shard.roles)
        return Edges([*columns, shard.target], shard.counts(np.arange(len(keys))))


class Shard(NamedTuple):
    """What the manifest says of a shard, so that a search opens only the one that it needs."""

    table: str
    file: str
    first_key: int


R = TypeVar("R", bound=tuple[Any, ...])
_TOP, _PHRASES = "top", "phrases"


def _write(place: Place, record: Any) -> None:
    place.write_arrays({name: array for name, array in record._asdict().items() if array is not None})


def _read(place: Place, record: Callable[..., R]) -> R:
    try:
        return record(**place.read_arrays())
    except TypeError:
        raise DegsemError(f"{place} is damaged: it does not hold the arrays that it should.") from None


def _write_vectors(
    folder: Place, blocks: Iterable[Array], rows: int, dtype: type[np.signedinteger] | None, always: bool = False
) -> None:
    """Quantised to `dtype` if the table is large, or `always`."""
    scales = []

    def stored(block: Array) -> Array:
        if dtype is None or (rows * block.shape[1] * 4 <= EXACT_BYTES and not always):
            return block
        values, block_scales = quantised(block, dtype)
        scales.append(block_scales)
        return values

    (folder / "vectors.npy").write_blocks(map(stored, blocks), rows)
    if scales:
        (folder / "scales.npy").write_array(np.concatenate(scales))


def _read_vectors(folder: Place, rows: range | None = None) -> Vectors:
    files = [folder / f"{name}.npy" for name in ("vectors", "scales", "places")]
    arrays = [(file.read_rows(rows) if rows else file.read_array()) if file.exists() else None for file in files[1:]]
    return Vectors(files[0].read_rows(rows) if rows else files[0].read_array(), *arrays)


def write_space(space: Space, folder: Place) -> None:
    """At full precision, as the stages that train and import vectors keep them."""
    (folder / "keys.npy").write_array(space.keys)
    _write_vectors(folder, space.vectors.blocks(), len(space.keys), None)


def read_space(folder: Place) -> Space:
    return Space((folder / "keys.npy").read_array(), _read_vectors(folder))


def write_learned(
    folder: Place,
    roles: Sequence[str],
    weights: Weights,
    embedding: Embedding,
    vectors: tuple[Iterable[Array], Iterable[Array]],
    frequency: Array,
) -> None:
    """`vectors` are blocks of the cue vectors and of the target vectors."""
    write_weights(folder, weights)
    _write(folder / "embedding.npy", embedding)
    (folder / "roles.npy").write_array(np.array(roles))
    (folder / "frequency.npy").write_array(frequency)
    for name, blocks in zip(("cues", "targets"), vectors, strict=True):
        _write_vectors(folder / name, blocks, len(frequency), np.int16, always=True)


def write_weights(folder: Place, weights: Weights) -> None:
    _write(folder / "weights.npy", weights)


def read_learned(folder: Place) -> Learned:
    return Learned(
        (folder / "roles.npy").read_array().tolist(),
        _read(folder / "weights.npy", Weights),
        _read(folder / "embedding.npy", Embedding),
        _read_vectors(folder / "cues"),
        _read_vectors(folder / "targets"),
        (folder / "frequency.npy").read_array(),
    )


@dataclass(frozen=True)
class Writer:
    """Each method writes files of its own, so tasks can call them side by side."""

    folder: Place
    keys: Keys

    def lexicon(self, lexicon: Lexicon) -> None:
        _write(self.folder / "lexicon.npy", lexicon)

    def role_pairs(self, rows: Rows) -> None:
        """Sorted rows of the cue's role and the target's."""
        _write(self.folder / "role-pairs.npy", RolePairs(self.keys.role_pair(*rows.columns), rows.count))

    def words(self, space: Space) -> None:
        self._space("words", space, np.int16)

    def corpus(self, space: Space) -> None:
        """These only help to place words that the graph lacks, so they need less precision."""
        self._space("corpus", space, np.int8)

    def _space(self, name: str, space: Space, dtype: type[np.signedinteger]) -> None:
        """Words that share a vector, as most of spaCy's medium model do, share its bytes."""
        hashes = np.array([hash(row.tobytes()) for block in space.vectors.blocks() for row in block])
        _, first, group = np.unique(hashes, return_index=True, return_inverse=True)
        distinct = np.sort(first)
        (self.folder / name / "keys.npy").write_array(space.keys)
        (self.folder / name / "places.npy").write_array(narrowed(np.searchsorted(distinct, first[group])))
        _write_vectors(self.folder / name, space.vectors.blocks(distinct), len(distinct), dtype)

    def unit_vectors(self, blocks: Iterable[Array]) -> None:
        _write_vectors(self.folder / "unit", blocks, self.keys.lexemes, np.int16)

    def counts(self, number: int, edges: Edges, weights: Mapping[str, Array]) -> Shard:
        """`edges` are sorted. `weights` are empty unless the table was pruned."""
        shard = self.keys.counts(edges)._replace(lmi=weights.get("lmi"), z=weights.get("z"))
        return self._shard(table_name(edges.size), number, shard, int(shard.keys[0]))

    def top_lists(self, number: int, edges: Edges, lmi: Array, z: Array) -> Shard:
        weights = lmi.astype(np.float32), z.astype(np.float32)
        shard = TopLists(*self.keys.grouped(edges), edges.target, narrowed(edges.count), *weights)
        return self._shard(_TOP, number, shard, int(shard.keys[0]))

    def phrases(self, number: int, phrases: Phrases, phrases_in_all: int) -> Shard:
        if phrases_in_all * phrases.values[0].nbytes > EXACT_BYTES:
            values, scales = quantised(phrases.values, np.int16)
            phrases = phrases._replace(values=values, scales=scales)
        return self._shard(_PHRASES, number, phrases, number)

    def _shard(self, table: str, number: int, record: Any, first_key: int) -> Shard:
        file = f"{table}/{part_name(number, 'npy')}"
        _write(self.folder / file, record)
        return Shard(table, file, first_key)

    def event_vectors(self, blocks: Iterable[Array]) -> None:
        """By node, in the joined space."""
        _write_vectors(self.folder / "events", blocks, self.keys.lexemes, np.int16)

    def written_event_vectors(self, nodes: range | None = None) -> Vectors:
        """A range of nodes is fetched alone."""
        return _read_vectors(self.folder / "events", nodes)

    def p_neighbours(self, nodes: Iterable[Array], cosines: Iterable[Array]) -> None:
        """Blocks of rows, by node."""
        node_type = np.min_scalar_type(self.keys.lexemes)
        narrow = (block.astype(node_type) for block in nodes)
        (self.folder / "events/neighbours.npy").write_blocks(narrow, self.keys.lexemes)
        (self.folder / "events/cosines.npy").write_blocks(cosines, self.keys.lexemes)

    def event_summary(self, mass: Array, common: Array, centres: Mapping[str, Array]) -> None:
        summary = EventSummary(mass, common, centres["words"], centres["graph"], centres.get("corpus"))
        _write(self.folder / "events/summary.npy", summary)

    def learned(self, stage: Output) -> None:
        for name in stage.files:
            (stage / name).copy_to(self.folder / "learned" / name)

    def facts(self, shards: Iterable[Shard], roles: Sequence[str], joining: Joining) -> dict[str, Any]:
        """What the manifest must say for the arrays to be read."""
        return {"roles": list(roles), "shards": sorted(shards), "joining": asdict(joining)}


class ShardedTable(Generic[R]):
    def __init__(self, first_keys: Sequence[int], read: Callable[[int], R]) -> None:
        self._first_keys, self.shard = np.array(first_keys, np.int64), lru_cache(_SHARDS_MAPPED)(read)

    def __len__(self) -> int:
        return len(self._first_keys)

    def __iter__(self) -> Iterator[R]:
        return map(self.shard, range(len(self)))

    def holding(self, keys: Array) -> Iterator[tuple[R, Array]]:
        """Each shard in which some of the keys would lie, and which keys those are. Negative keys lie in none.

        No cue is split between shards, so a key also finds all the lower keys of its cue.
        """
        numbers = np.searchsorted(self._first_keys, keys, side="right") - 1
        for number in sorted(set(numbers.tolist()) - {-1}):
            yield self.shard(number), np.flatnonzero(numbers == number)


class Store:
    """A model's arrays, mapped from disk so that a query reads only the pages that it needs."""

    is_packed = False

    def __init__(self, output: Output, original: Output | None = None) -> None:
        """`original` is the model in an older format from which this one was converted."""
        self.output, self.original = output, original
        self.facts, self.settings = output.facts, output.settings
        self.roles: list[str] = self.facts["roles"]
        self.joining = Joining(**self.facts["joining"])
        self.keys = Keys(self.facts["graph"]["lexemes"], len(self.roles))
        self.top_lists, self.phrases = self._table(_TOP, TopLists), self._table(_PHRASES, Phrases)
        sizes = [table["size"] for table in self.facts["graph"]["tables"].values() if table["rows"]]
        self.counts = {size: self._table(table_name(size), Counts) for size in sizes}
        if output.folder.is_local:
            self._mapped()  # mapped now, the arrays outlive a rebuild that deletes their files

    def _table(self, name: str, record: Callable[..., R]) -> ShardedTable[R]:
        shards = [Shard(*shard) for shard in self.facts["shards"] if shard[0] == name]
        first_keys = [shard.first_key for shard in shards]
        return ShardedTable(first_keys, lambda number: _read(self.output / shards[number].file, record))

    def require(self, what: str) -> None:
        """A packed model refuses here."""

    @cached_property
    def lexicon(self) -> Lexicon:
        return _read(self.output / "lexicon.npy", Lexicon)

    @cached_property
    def role_pairs(self) -> RolePairs:
        return _read(self.output / "role-pairs.npy", RolePairs)

    @cached_property
    def words(self) -> Space:
        return read_space(self.output / "words")

    @cached_property
    def corpus(self) -> Space | None:
        return read_space(self.output / "corpus") if "corpus" in self.joining.shares else None

    @cached_property
    def unit_vectors(self) -> Vectors:
        """By node; zero where a lexeme has no vector."""
        return _read_vectors(self.output / "unit")

    @cached_property
    def event_vectors(self) -> Vectors:
        return _read_vectors(self.output / "events")

    @cached_property
    def event_summary(self) -> EventSummary:
        return _read(self.output / "events/summary.npy", EventSummary)

    def p_neighbours(self, nodes: Array, top: int | None) -> tuple[Array, Array]:
        """For each node, in the joined space: its nearest nodes, itself first, and their cosines."""
        return self._p_neighbours[0][nodes, :top], self._p_neighbours[1][nodes, :top]

    @cached_property
    def _p_neighbours(self) -> tuple[Array, Array]:
        return (self.output / "events/neighbours.npy").read_array(), (self.output / "events/cosines.npy").read_array()

    @cached_property
    def learned(self) -> Learned | None:
        return read_learned(self.output / "learned") if "learned" in self.facts else None

    def _mapped(self) -> list[Array]:
        """One array of each large file. Of a table of very many shards, only those that are in use stay mapped."""
        tables: list[ShardedTable[Any]] = [self.top_lists, self.phrases, *self.counts.values()]
        records: list[Any] = [self.lexicon, self.role_pairs, self.event_summary]
        records += [shard for table in tables if len(table) <= _SHARDS_MAPPED for shard in table]
        spaces = [space.vectors for space in (self.words, self.corpus) if space]
        vectors = [self.unit_vectors, self.event_vectors, *spaces]
        vectors += [self.learned.cue_vectors, self.learned.target_vectors] if self.learned else []
        return [*(record[0] for record in records), *(each.values for each in vectors), *self._p_neighbours]

    def release(self) -> None:
        """Let go of the pages that scattered reads have left in memory."""
        for array in self._mapped() if self.output.folder.is_local else ():
            release(array)
