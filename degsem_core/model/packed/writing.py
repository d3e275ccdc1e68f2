"""Choosing what a packed model keeps."""

from collections.abc import Iterator
from copy import deepcopy
from functools import reduce
from pathlib import PurePath
from typing import Any

import numpy as np
import pyarrow as pa

from degsem_core.base import names
from degsem_core.base.arrays import Array, commonest, narrowed, unit
from degsem_core.base.columns import sum_counts
from degsem_core.base.manifest import stage_beside
from degsem_core.base.rows import Rows, concatenate
from degsem_core.base.storage import Place, fingerprint
from degsem_core.model.edges import table_name
from degsem_core.model.graph import Graph
from degsem_core.model.layout import Learned, Store
from degsem_core.model.packed import hyperedges
from degsem_core.model.packed.container import as_bytes, file_bytes
from degsem_core.model.packed.rounding import in_bytes, restored, rounded
from degsem_core.model.packed.store import unit_by_rank
from degsem_core.model.space import Space

# These bring en-small just under 32 MB. They were chosen on the tune sets.
LEXEMES = 50_000
LEMMAS, RARE_LEXEMES = 3_000, 22_000  # known by their vectors alone: the first are mostly names and function words
ROWS = {2: 7_000_000, 3: 1_500_000}  # hyperedges, by size
COARSENESS = {"words": 1.0, "corpus": 3.0, "joined": 1.5, "cues": 1.0, "targets": 0.6}
_FACTS = ("graph", "imported", "vectors", "learned", "roles", "joining", "versions")
_TRANSITIVE = (names.SUBJECT, names.ROOT, names.OBJECT)
_COUNTS_TOLD_APART, _WORDS_CONSIDERED = 1000, 300_000


def pack(store: Store, about: str = "") -> bytes:
    store.require("exact numbers to pack again")
    lexicon = store.lexicon
    by_rank = commonest(np.arange(len(lexicon.lexemes)), lexicon.frequency, LEXEMES)
    ranks = np.full(len(lexicon.lexemes), -1)
    ranks[by_rank] = np.arange(len(by_rank))

    arrays = _lexicon(store, by_rank, ranks) | _words(store, by_rank)
    given = unit_by_rank(unit(restored("words", arrays)), arrays["words/of_lexemes"])
    arrays |= rounded("joined", store.event_vectors[by_rank], COARSENESS["joined"], given)
    if store.learned:
        arrays |= _learned(store.learned, by_rank, restored("joined", arrays, given))
    arrays |= {f"centres/{name}": centre for name, centre in store.event_summary.centres.items()}
    arrays |= {
        "common": store.event_summary.common,
        **{f"role-pairs/{n}": a for n, a in store.role_pairs._asdict().items()},
    }

    kept = {size: _hyperedges(store, size, ranks) for size in ROWS if size in store.counts}
    for size, (rows, _) in kept.items():
        arrays |= hyperedges.compressed(table_name(size), rows)
    arrays["mass"] = np.sqrt(_mass(kept[2][0], store.roles, len(by_rank))).astype(np.float16)
    tables = {
        table_name(size): {"size": size, "rows": size * len(rows), "min_count": least}
        for size, (rows, least) in kept.items()
    }
    return file_bytes(_manifest(store, by_rank, {"about": about, "tables": tables}), arrays)


def _lexicon(store: Store, by_rank: Array, ranks: Array) -> dict[str, Array]:
    lexicon = store.lexicon
    # A form that is spelt as its lexeme finds it anyway.
    forms = (ranks[lexicon.form_nodes] >= 0) & (lexicon.forms != lexicon.lexemes[lexicon.form_nodes])
    return {
        "lexemes": as_bytes(np.sort(lexicon.lexemes[by_rank])),
        "nodes": narrowed(np.argsort(np.argsort(by_rank))),
        "frequency": narrowed(lexicon.frequency[by_rank]),
        "pair_count": narrowed(lexicon.pair_count[by_rank]),
        "borrows": lexicon.borrows[by_rank],
        "forms": as_bytes(lexicon.forms[forms]),
        "form_ranks": narrowed(ranks[lexicon.form_nodes[forms]]),
    }


def _words(store: Store, by_rank: Array) -> dict[str, Array]:
    """The vectors of the lexemes, and then of the other words."""
    own = store.lexicon.vector_rows[by_rank]
    rows = _distinct(own)
    first_other = len(rows)
    for others, most in _other_words(store):
        rows = _distinct(np.append(rows, others))[: len(rows) + most]
    places = np.full(len(store.words.keys) + 1, -1)
    places[rows] = np.arange(len(rows))
    vectors, alphabetical = store.words.take(rows), np.sort(rows)
    return {
        "words/keys": as_bytes(store.words.keys[alphabetical]),
        "words/places": narrowed(places[alphabetical]),
        "words/of_lexemes": narrowed(places[own] + 1),
        "words/lengths": np.linalg.norm(vectors, axis=1).astype(np.float32),
        **rounded("words", unit(vectors), COARSENESS["words"]),
        **(_corpus(store.corpus, store.words.keys[rows[first_other:][:LEMMAS]]) if store.corpus else {}),
    }


def _corpus(space: Space, keys: Array) -> dict[str, Array]:
    """The second space, for common words that the graph lacks. The lexemes have theirs in the joined space."""
    rows = space.rows_of_words(np.char.decode(keys).tolist())
    rows = _distinct(np.append(rows, 0))  # with the first word's, so that the table is never empty
    return {
        "corpus/keys": as_bytes(space.keys[rows]),
        **rounded("corpus", unit(space.take(rows)), COARSENESS["corpus"]),
    }


def _distinct(rows: Array) -> Array:
    """In their order, without -1."""
    return np.array(list(dict.fromkeys(rows[rows >= 0].tolist())), int)


def _other_words(store: Store) -> Iterator[tuple[Array, int]]:
    """Their vectors' rows, and how many may be kept. Only a build knows which are the commonest."""
    if len(store.words.keys) <= LEMMAS + RARE_LEXEMES:
        yield np.arange(len(store.words.keys)), LEMMAS + RARE_LEXEMES
        return
    model = store.original or store.output
    if lemmas := stage_beside(model, "lemmas"):
        yield store.words.rows_of_lemmas(_commonest_words(lemmas.table("counts"), "lemma")), LEMMAS
    if events := stage_beside(model, "events"):
        yield store.words.rows(_commonest_words(events.table("lexemes"), "lexeme")), RARE_LEXEMES


def _commonest_words(parts: list[Place], column: str) -> list[str]:
    def top(counts: pa.Table) -> pa.Table:
        return counts.sort_by([("count", "descending"), (column, "ascending")]).slice(0, _WORDS_CONSIDERED)

    counts = reduce(lambda total, part: top(sum_counts(total, part)), (top(part.read_table()) for part in parts))
    return [word for word in counts[column].to_pylist() if word.partition("/")[0].isalpha()]


def _learned(learned: Learned, by_rank: Array, joined: Array) -> dict[str, Array]:
    """Its tables' last row is the pronoun's, which is the commonest of all here."""
    rows, given = np.append(len(learned.frequency) - 1, by_rank), np.vstack([np.zeros_like(joined[:1]), joined])
    arrays = {"learned/frequency": learned.frequency[rows]}
    for name, table in (("cues", learned.cue_vectors), ("targets", learned.target_vectors)):
        arrays |= rounded(name, table[rows], COARSENESS[name], given)
    for name, array in (learned.weights._asdict() | learned.embedding._asdict()).items():
        if name in ("hidden", "basis", "projection"):
            arrays |= in_bytes(f"learned/{name}", array)
        elif array is not None:
            arrays[f"learned/{name}"] = array if name == "kinds" else array.astype(np.float16)
    return arrays


def _hyperedges(store: Store, size: int, ranks: Array) -> tuple[Rows, int]:
    """The commonest that fit, and their least count. Of three participants, only a transitive verb's, without names."""
    ranks = np.where(Graph(store).is_placeholder, -1, ranks) if size > 2 else ranks
    wanted = np.isin(store.roles, _TRANSITIVE) | (size == 2)

    def parts(least: int) -> Iterator[Rows]:
        for shard in store.counts[size]:
            edges = store.keys.edges(shard)
            kept = wanted[np.stack(edges.roles)].all(axis=0) & (edges.count >= least)
            yield hyperedges.undirected(edges[kept], ranks)

    by_count = sum(
        np.bincount(np.minimum(rows.count, _COUNTS_TOLD_APART), minlength=_COUNTS_TOLD_APART + 1) for rows in parts(1)
    )
    least = max(int((np.cumsum(np.asarray(by_count)[::-1]) > ROWS[size]).sum()), 1)
    return concatenate(list(parts(least))), least


def _mass(pairs: Rows, roles: list[str], lexemes: int) -> Array:
    """As EventSummary has it, but by rank, and of the pairs that are kept."""
    kinds = np.array([names.role_kind(role) for role in roles])
    mass, (first_role, second_role, first, second) = (
        np.zeros((len(names.ROLES), len(names.ROLES), lexemes)),
        pairs.columns,
    )
    np.add.at(mass, (kinds[first_role], kinds[second_role], first), np.log1p(pairs.count))
    np.add.at(mass, (kinds[second_role], kinds[first_role], second), np.log1p(pairs.count))
    return mass


def _manifest(store: Store, by_rank: Array, packed: dict[str, Any]) -> dict[str, Any]:
    """Without the corpus's paths and malformed lines, and with only the last part of any other path."""
    facts = deepcopy({name: store.facts[name] for name in _FACTS if name in store.facts})
    facts |= {"events": {"tally": store.facts["events"]["tally"], "faults": []}, "packed": packed}
    facts["graph"]["lexemes"], facts["learned_roles"] = len(by_rank), store.learned and store.learned.roles
    settings = deepcopy(store.settings)
    if len(by_rank) < len(store.lexicon.lexemes):
        settings["vocabulary"]["min_count"] = int(store.lexicon.frequency[by_rank[-1]]) + 1
    for section, key in (("vectors", "source"), ("parser", "model")):
        if value := settings[section][key]:
            settings[section][key] = PurePath(value.partition("?")[0].replace("\\", "/")).name
    identity = fingerprint(store.output.fingerprint, packed["tables"], LEXEMES, LEMMAS, RARE_LEXEMES, COARSENESS)
    return {"fingerprint": identity, "settings": settings, "facts": facts}
