"""What the network learns from: each participant, and some nouns that are in no event, with their cues."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from degsem_core.base import names
from degsem_core.base.arrays import Array, find, ranges, rank_in_run, run_lengths, run_starts, sort_order
from degsem_core.base.columns import ids_in
from degsem_core.base.storage import Place
from degsem_core.model.network import EARLIER, JUST_BEFORE, NO_ROLE, OTHERS, other_prepositions, role_number
from degsem_core.stages.graph.roles import without_preposition

_IDLE_SHARE = 0.3  # of the nouns that are in no event, which teach only what earlier words foretell
_TOKEN_BITS = 10  # holds limits.SENTENCE_TOKENS


class Examples(NamedTuple):
    """Words are numbered by frequency from 1, and 0 is no word."""

    target: Array
    role: Array
    verb: Array
    others: Array  # [example, OTHERS]; the last is the word just before
    other_roles: Array
    earlier: Array  # [example, EARLIER]

    def at(self, rows: Any) -> "Examples":
        return Examples(*(column[rows] for column in self))


def concatenate(parts: list[Examples]) -> Examples:
    return Examples(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass(frozen=True)
class Plan:
    lexemes: pa.Array  # a word's number is its position plus one
    is_noun: Array  # by number
    may_repeat: Array  # two names or pronouns are two people, where a word said twice is one thing
    roles: list[str]
    sentence_share: float


class Sentences:
    """The content words of a part of the corpus, and their events."""

    def __init__(self, plan: Plan, files: list[Place], random: np.random.Generator) -> None:
        self._plan = plan
        table = pa.concat_tables(
            [file.read_table(words=["lexeme", "role"]) for file in files], promote_options="default"
        )
        sentence, head, token = (table[name].to_numpy().astype(np.int64) for name in ("sentence", "head", "token"))
        word = (ids_in(table["lexeme"], plan.lexemes) + 1).astype(np.uint16)
        spelt = [other_prepositions(name) if name in names.PREPOSITIONAL_ROLES else name for name in plan.roles]
        role = ids_in(table["role"], pa.array(plan.roles), otherwise=without_preposition)
        role = np.array([role_number(name, plan.roles) for name in spelt], np.uint8)[role]
        kept = (word > 0) & (random.random(sentence.max(initial=0) + 1) < plan.sentence_share)[sentence]
        place, event = ((sentence << _TOKEN_BITS) + number for number in (token, head))

        self._places, first = np.unique(place[kept], return_index=True)
        self._words = word[kept][first]
        self._idle = np.flatnonzero((head[kept][first] == 0) & plan.is_noun[self._words])
        # A verb whose participants are all pronouns heads no event of the graph, so heads are found by their place.
        dependent = kept & (head > 0) & (token != head)
        heads = np.unique(event[dependent])
        heads = heads[find(self._places, heads) >= 0]
        event, place = np.append(heads, event[dependent]), np.append(heads, place[dependent])
        role = np.append(np.full(len(heads), plan.roles.index(names.ROOT), np.uint8), role[dependent])
        order = sort_order([event, place != event])
        self._event, self._member, self._role = event[order], find(self._places, place[order]), role[order]

    def targets(self, random: np.random.Generator) -> tuple[Array, Array]:
        """Each one's index among the words, and its index among the events' members or -1."""
        idle = self._idle[random.random(len(self._idle)) < (_IDLE_SHARE if len(self._member) else 0)]
        return np.append(self._member, idle), np.append(np.arange(len(self._member)), np.full(len(idle), -1))

    def words(self, positions: Array) -> Array:
        return self._words[positions]

    def sentences(self, positions: Array) -> Array:
        return self._places[positions] >> _TOKEN_BITS

    def examples(self, target: Array, member: Array, hindsight: Array) -> Examples:
        """For some of the `targets`, less those that repeat a word of their own event.

        An example without `hindsight` lacks the participants that come after its target.
        """
        roles, word = self._plan.roles, self._words[target]
        verb, others, other_roles = self._fellows(member)
        others[(others > target[:, None]) & ~hindsight[:, None]] = -1
        earlier = target[:, None] - np.arange(1, EARLIER + 1)
        usable = (earlier >= 0) & (self.sentences(np.maximum(earlier, 0)) == self.sentences(target)[:, None])
        for fellow in (verb, *others.T):
            usable &= earlier != fellow[:, None]

        def spell(positions: Array) -> Array:
            return self._words[positions] * (positions >= 0)

        earlier_words = spell(np.where(usable, earlier, -1))
        earlier_words[earlier_words == word[:, None]] = 0
        found = Examples(
            target=word,
            role=np.where(member >= 0, self._role[member], np.uint8(roles.index(NO_ROLE))),
            verb=spell(verb),
            others=np.column_stack([spell(others), earlier_words[:, 0]]),
            other_roles=np.column_stack([other_roles, np.full(len(word), roles.index(JUST_BEFORE), np.uint8)]),
            earlier=earlier_words,
        )
        return found.at(self._plan.may_repeat[word] | (found.others != word[:, None]).all(axis=1))

    def _fellows(self, member: Array) -> tuple[Array, Array, Array]:
        """The positions of each one's verb and of its other fellow participants, or -1, and the roles of those."""
        starts = run_starts(self._event)
        lengths = run_lengths(starts, len(self._event))
        event = np.repeat(np.arange(len(starts)), lengths)[member]
        sizes = lengths[event] * (member >= 0)
        owner, fellow = np.repeat(np.arange(len(member)), sizes), ranges(starts[event], sizes)
        owner, fellow = owner[fellow != member[owner]], fellow[fellow != member[owner]]

        is_verb = self._role[fellow] == self._plan.roles.index(names.ROOT)
        verb = np.full(len(member), -1)
        verb[owner[is_verb]] = self._member[fellow[is_verb]]
        owner, fellow = owner[~is_verb], fellow[~is_verb]
        slot = rank_in_run(owner)
        owner, fellow, slot = owner[slot < OTHERS - 1], fellow[slot < OTHERS - 1], slot[slot < OTHERS - 1]
        others, roles = np.full((len(member), OTHERS - 1), -1), np.zeros((len(member), OTHERS - 1), np.uint8)
        others[owner, slot], roles[owner, slot] = self._member[fellow], self._role[fellow]
        return verb, others, roles
