"""A candidate's support in a context: its cosine with the words, and its associations with them in the counts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from degsem.composers.base import Words, add_rows, batches
from degsem.composers.events.association import Associations, Neighbourhoods, kernel
from degsem.composers.events.settings import EventsSettings
from degsem.composers.events.space import EventSpace
from degsem.composers.knowledge import Knowledge
from degsem.reading.lexicon import Word
from degsem.reading.sentences import Sentence
from degsem_core.base import names
from degsem_core.base.arrays import Array, chunks, commonest
from degsem_core.model.graph import ANY_NOUN_ROLE

_RIVALS, _STRONGEST_RIVALS = 1000, 20
_GROUPS_AT_ONCE = 1024
_CONTEXTS_AT_ONCE = 256
_COSINES_KEPT = 1 << 24


class Evidence(NamedTuple):
    """One kind of association between a cue and the candidate."""

    cue_role: str
    role: str
    cue_width: float
    candidate_width: float


class Parts(NamedTuple):
    """[context, candidate]"""

    lm: Array
    ac: Array
    verb: Array  # the association with the verb alone, before it is weighted into `ac`


class Candidates:
    """Words in the shape [context or 1, candidate], and what is worked out of them once."""

    def __init__(self, space: EventSpace, associations: Associations, words: Words, word_class: str) -> None:
        self.words, self.shape = words, words.nodes.shape
        nodes, cosines = space.neighbours(Words(words.nodes.ravel(), words.rows.ravel()), word_class)
        nodes, cosines = (each.reshape(*self.shape, each.shape[1]) for each in (nodes, cosines))
        self.spread = cache(lambda width: Neighbourhoods(nodes, kernel(cosines, width)))
        self.receiver = cache(lambda width: self.spread(width).receiver(associations.size))
        self.shares = cache(
            lambda cue_role, role, width: self.spread(width).gather(associations.shares(cue_role, role))
        )
        self._space, self._shared = space, space.vectors(words)[0] if len(words.nodes) == 1 else None
        self._cosines: dict[tuple[int, int], Array] = {}

    def cosines(self, contexts: Array, words: Words, vectors: Array) -> Array:
        """[context, word, candidate], for some contexts' words. With shared candidates, each word is done once."""
        if self._shared is None:
            return vectors @ self._space.vectors(self.words.at(contexts)).transpose(0, 2, 1)
        keys = list(zip(words.nodes.ravel().tolist(), words.rows.ravel().tolist(), strict=True))
        if len(self._cosines) * self.shape[1] > _COSINES_KEPT:
            self._cosines.clear()
        new = {key: place for place, key in enumerate(keys) if key not in self._cosines}
        self._cosines.update(zip(new, vectors.reshape(len(keys), -1)[list(new.values())] @ self._shared.T, strict=True))
        return np.array([self._cosines[key] for key in keys]).reshape(*words.nodes.shape, -1)


class Support:
    def __init__(self, knowledge: Knowledge, space: EventSpace, settings: EventsSettings) -> None:
        self._knowledge, self._space, self._settings = knowledge, space, settings
        self.associations = Associations(knowledge, space, settings.floor)
        self._rivals = cache(self._find_rivals)

    def candidates(self, words: Words, word_class: str) -> Candidates:
        return Candidates(self._space, self.associations, words, word_class)

    def competing(
        self, contexts: Sequence[Sentence], cues: Sequence[Sequence[Word]], role: str, word_class: str, own: Candidates
    ) -> Parts:
        """LM and AC lose part of those of the strongest rivals, so that contexts can be compared."""
        if not self._settings.competition or not (rivals := self._rivals(word_class)).shape[1]:
            return self.of(contexts, cues, role, [own])[0]
        parts, theirs = self.of(contexts, cues, role, [own, rivals])
        count = min(_STRONGEST_RIVALS, rivals.shape[1])
        strongest = np.argpartition(theirs.lm + theirs.ac, -count, axis=1)[:, -count:]

        def handicap(part: Array) -> Array:
            return self._settings.competition * np.take_along_axis(part, strongest, 1).mean(axis=1, keepdims=True)

        return parts._replace(lm=parts.lm - handicap(theirs.lm), ac=parts.ac - handicap(theirs.ac))

    def of(
        self, contexts: Sequence[Sentence], cues: Sequence[Sequence[Word]], role: str, sets: Sequence[Candidates]
    ) -> list[Parts]:
        """For each set of candidates. Only the first set's association with the verb is kept apart."""
        totals = [np.zeros((len(contexts), each.shape[1]), np.float32) for each in sets]
        with_verb = np.zeros_like(totals[0])
        alone: dict[tuple[Evidence, float], dict[Word, list[int]]] = defaultdict(lambda: defaultdict(list))
        together: dict[tuple[str, ...], list[tuple[int, tuple[Word, ...]]]] = defaultdict(list)
        kinds = cache(lambda cue_role, is_lone: self._evidence(cue_role, role, is_lone))
        for row, words in enumerate(cues if role else ()):
            for word in words:
                for kind in kinds(word.role, len(words) == 1):
                    alone[kind][word].append(row)
            others = [word for word in words if word.role != role]
            for group in (*combinations(others, 2), *combinations(others, 3)) if self._settings.joint else ():
                together[tuple([word.role for word in group])].append((row, group))
        for (evidence, weight), rows in alone.items():
            for owners, strengths in self._strengths(evidence, rows, sets):
                for total, strength in zip(totals, strengths, strict=True):
                    add_rows(total, owners, weight * strength)
                if evidence == self._with_verb(role):
                    with_verb[owners] = strengths[0]
        for groups in together.values():
            self._add_joint(totals, sets, role, groups)
        return [
            Parts(self._lexical(contexts, each), total, with_verb) for each, total in zip(sets, totals, strict=True)
        ]

    def with_verb(self, verbs: Sequence[Word | None], role: str, candidates: Candidates) -> Array:
        """`Parts.verb` alone, given each context's verb."""
        rows, found = defaultdict(list), np.zeros((len(verbs), candidates.shape[1]), np.float32)
        for row, verb in enumerate(verbs):
            if verb:
                rows[verb].append(row)
        for owners, [strength] in self._strengths(self._with_verb(role), rows, [candidates]) if rows else ():
            found[owners] = strength
        return found

    def _with_verb(self, role: str) -> Evidence:
        return Evidence(names.ROOT, role, self._settings.narrow, self._settings.narrow)

    def _evidence(self, cue_role: str, role: str, is_lone: bool) -> list[tuple[Evidence, float]]:
        """What a cue in some role is asked, and the weight of each answer."""
        settings, narrow, broad = self._settings, self._settings.narrow, self._settings.broad
        if cue_role == role:
            return [(Evidence(role, role, broad, broad), settings.same_role)]
        if cue_role != names.ROOT:
            anywhere = Evidence(ANY_NOUN_ROLE, role if role == names.ROOT else ANY_NOUN_ROLE, broad, broad)
            return [(Evidence(cue_role, role, broad, narrow), settings.noun), (anywhere, settings.any_role)]
        if is_lone:
            widely = Evidence(cue_role, role, broad, broad)
            return [(self._with_verb(role), settings.lone_verb), (widely, settings.lone_verb)]
        return [(self._with_verb(role), settings.verb)]

    def _strengths(
        self, evidence: Evidence, rows: dict[Word, list[int]], sets: Sequence[Candidates]
    ) -> Iterator[tuple[Array, list[Array]]]:
        """Cue by cue: the contexts that have it, and its association there with each set of candidates."""
        cue_role, role, cue_width, width = evidence
        observations = self.associations.by_node(list(rows), cue_role, role, cue_width)
        spreads, shares = [each.spread(width) for each in sets], [each.shares(cue_role, role, width) for each in sets]
        for observed, owners in zip(observations, map(np.array, rows.values()), strict=True):
            mass = observed.sum()
            yield (
                owners,
                [
                    self.associations.strength(spread.at(owners).gather(observed), mass, _rows(share, owners))
                    for spread, share in zip(spreads, shares, strict=True)
                ],
            )

    def _add_joint(
        self, totals: Sequence[Array], sets: Sequence[Candidates], role: str, groups: list[tuple[int, tuple[Word, ...]]]
    ) -> None:
        width, weight = self._settings.narrow, np.float32(self._settings.joint)
        for some in (groups[chunk] for chunk in chunks(len(groups), _GROUPS_AT_ONCE)):
            cues = [group for _, group in some]
            group, targets, evidence = self.associations.joint(cues, role, width)
            attested, group = np.unique(group, return_inverse=True)
            contexts = np.array([row for row, _ in some])[attested]
            mass = np.bincount(group, evidence).astype(np.float32)[:, None]
            for total, each in zip(totals, sets, strict=True):
                link, candidate, share = each.receiver(width)(contexts[group], targets)
                found = np.zeros((len(contexts), each.shape[1]), np.float32)
                np.add.at(found.ravel(), group[link] * each.shape[1] + candidate, evidence[link] * share)
                shares = _rows(each.shares(cues[0][0].role, role, width), contexts)
                add_rows(total, contexts, weight * self.associations.strength(found, mass, shares))

    def _lexical(self, contexts: Sequence[Sentence], candidates: Candidates) -> Array:
        """A candidate should suit every word: closeness to just one of them counts for less and less."""
        lm = np.full((len(contexts), candidates.shape[1]), np.nan, np.float32)
        for owners, _, words in batches([context.words for context in contexts], size=_CONTEXTS_AT_ONCE):
            heard = self._space.vectors(words)
            cosines = candidates.cosines(owners, words, heard)
            length = np.maximum(np.linalg.norm(heard.sum(axis=1), axis=1, keepdims=True), np.float32(1e-9))
            closeness = (np.maximum(cosines, 0) ** 2).sum(axis=1)
            lm[owners] = cosines.sum(axis=1) / length - self._settings.saturation * closeness
        return lm

    def _find_rivals(self, word_class: str) -> Candidates:
        """An even sample of the commonest words of the class."""
        lexicon = self._knowledge.lexicon
        nodes = commonest(lexicon.offered(word_class), lexicon.frequency, 4 * _RIVALS)
        return self.scattered(nodes[:: max(len(nodes) // _RIVALS, 1)], word_class)

    def scattered(self, nodes: Array, word_class: str) -> Candidates:
        """Candidates whose rows lie all over the tables, so the pages that they touch are not kept."""
        self._knowledge.store.release()
        candidates = self.candidates(Words(nodes[None], self._knowledge.lexicon.vector_rows[nodes][None]), word_class)
        self._knowledge.store.release()
        return candidates


def _rows(by_context: Array, contexts: Array) -> Array:
    return by_context if len(by_context) == 1 else by_context[contexts]
