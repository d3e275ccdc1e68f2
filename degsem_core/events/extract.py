"""Events from a token table, with the filters of §5.1.1 and a count of what each removes."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from degsem_core.base import limits, names
from degsem_core.base.arrays import Array, rank_in_run, run_starts, sort_order
from degsem_core.base.columns import Coded, glue
from degsem_core.config import Events, Sentences
from degsem_core.corpus.passages import HOLE
from degsem_core.corpus.tags import Rel, Tag
from degsem_core.corpus.tokens import Tokens, one_of
from degsem_core.events import lexemes
from degsem_core.events.arcs import Arcs
from degsem_core.events.rules import find_arguments
from degsem_core.events.tree import NO_MARKER, Tree

_ROLE = {role: code for code, role in enumerate(names.ROLES)}
_NO_ROLE = -1
_ANY_LENGTH = Sentences(min_tokens=1, max_tokens=limits.SENTENCE_TOKENS)


@dataclass(frozen=True)
class Extraction:
    """One row a participant, by event and then by position. `head` and `token` are rows of the token table."""

    tokens: Tokens
    tree: Tree
    head: Array
    token: Array
    lexeme: Coded
    role: Coded
    rules: Array  # for rules.rule_names
    words: Array  # every content word that passes the filters, participant or not
    word_lexeme: Coded
    lemma: Coded  # of every token, phrasal verbs joined
    arguments: Arcs  # all that the rules found, before any filter, such as the subject of `be`
    pronouns: Arcs  # from a verb to a personal pronoun; their relation is an index into names.ROLES
    dropped: dict[str, Array]  # by reason, the rows of the tokens that a filter removed
    sentences: Sentences  # the lengths that give events

    def within(self, sentences: Sentences) -> "Extraction":
        """The events of the sentences of some lengths."""
        kept = _has_length(self.tokens, sentences)
        rows, words = np.flatnonzero(kept[self.head]), np.flatnonzero(kept[self.words])
        return replace(
            self,
            head=self.head[rows],
            token=self.token[rows],
            lexeme=self.lexeme[rows],
            role=self.role[rows],
            rules=self.rules[rows],
            words=self.words[words],
            word_lexeme=self.word_lexeme[words],
            pronouns=self.pronouns[kept[self.pronouns.head]],
            dropped={reason: tokens[kept[tokens]] for reason, tokens in self.dropped.items()},
            sentences=sentences,
        )

    @property
    def tally(self) -> Counter[str]:
        length = self.tokens.sentence_lengths
        holed = _has_hole(self.tokens)
        length = length[(length > 0) & ~holed]
        short, long = int((length < self.sentences.min_tokens).sum()), int((length > self.sentences.max_tokens).sum())
        return Counter(
            {
                "tokens read": len(self.tokens),
                "sentences read": self.tokens.sentence_count,
                "sentences kept": len(length) - short - long,
                "sentences dropped: malformed": len(self.tokens.faults),
                "sentences dropped: markup left a hole": int(holed.sum()),
                "sentences dropped: too short": short,
                "sentences dropped: too long": long,
                **{reason: len(tokens) for reason, tokens in self.dropped.items()},
                "events": len(run_starts(self.head)),
                "participants": len(self.head),
            }
        )

    @property
    def pronoun_role(self) -> Coded:
        return _spell_roles(self.pronouns, self.tree.lemma.values)

    def table(self, first_sentence: int = 0) -> pa.Table:
        return self._table(first_sentence, self.tokens.number[self.head], self.token, self.lexeme, self.role)

    def bystanders(self, first_sentence: int = 0) -> pa.Table:
        """What the graph leaves out: personal pronouns in their roles, and words in no event, whose head is 0."""
        idle = np.flatnonzero(~self.tokens.mark(self.token)[self.words])
        pronouns, roles, words = self.pronouns, self.pronoun_role, self.word_lexeme
        lexeme = np.append(words.codes[idle], np.full(len(pronouns.head), len(words.values)))
        role = np.append(np.full(len(idle), len(roles.values)), roles.codes)
        return self._table(
            first_sentence,
            np.append(np.zeros(len(idle), int), self.tokens.number[pronouns.head]),
            np.append(self.words[idle], pronouns.dependent),
            Coded(lexeme, pa.concat_arrays([words.values, pa.array([names.PRONOUN])])),
            Coded(role, pa.concat_arrays([roles.values, pa.array([""])])),
        )

    def _table(self, first_sentence: int, head: Array, rows: Array, lexeme: Coded, role: Coded) -> pa.Table:
        return pa.table(
            {
                "sentence": self.tokens.sentence[rows] + first_sentence,
                "head": head.astype(np.int32),
                "token": self.tokens.number[rows].astype(np.int32),
                "lexeme": lexeme.to_arrow(),
                "role": role.to_arrow(),
            }
        )


def extract(tokens: Tokens, settings: Events) -> Extraction:
    """The events of sentences of any length."""
    # The rules pair conjuncts with each other, so sentences past the limit must not reach them.
    readable = _has_length(tokens, _ANY_LENGTH) & ~np.repeat(_has_hole(tokens), tokens.sentence_lengths)
    classes = lexemes.word_classes(tokens)
    lemma = lexemes.join_particles(tokens)
    words = np.flatnonzero((classes != lexemes.NO_CLASS) & readable)
    word_lexeme = lexemes.spell_lexemes(tokens, lemma, classes, words)
    usable, dropped = np.ones(len(words), bool), {}
    for reason, bad in lexemes.spelling_faults(word_lexeme, settings).items():
        dropped[f"words dropped: {reason}"] = words[bad & usable]
        usable &= ~bad
    words, word_lexeme = words[usable], word_lexeme[usable]
    lexeme_code = np.full(len(tokens), -1)
    lexeme_code[words] = word_lexeme.codes

    tree, arguments = find_arguments(tokens, readable, settings.noun_heads, settings.use_enhanced)
    is_person = lexemes.stands_for_a_person(tokens)
    roles = _roles(tokens, arguments, np.where(is_person, np.int8(lexemes.NOUN), classes), settings.noun_heads)
    is_participant = (roles != _NO_ROLE) & (lexeme_code[arguments.head] >= 0) & (arguments.head != arguments.dependent)
    arcs = replace(arguments, relation=roles)[is_participant]
    pronouns = _limit(arcs[is_person[arcs.dependent]], settings, {})
    arcs = _limit(arcs[lexeme_code[arcs.dependent] >= 0], settings, dropped)

    heads = arcs.head[run_starts(arcs.head)]
    arcs = arcs + Arcs.given(heads, heads, _ROLE[names.ROOT])
    arcs = arcs[sort_order([arcs.head, arcs.dependent])]
    return Extraction(
        tokens=tokens,
        tree=tree,
        head=arcs.head,
        token=arcs.dependent,
        lexeme=Coded(lexeme_code[arcs.dependent], word_lexeme.values),
        role=_spell_roles(arcs, tree.lemma.values),
        rules=arcs.rules,
        words=words,
        word_lexeme=word_lexeme,
        lemma=lemma,
        arguments=arguments,
        pronouns=pronouns,
        dropped=dropped,
        sentences=_ANY_LENGTH,
    )


def _has_hole(tokens: Tokens) -> Array:
    """For each sentence, whether some of its words were markup that could not be read."""
    has_hole = np.zeros(tokens.sentence_count, bool)
    if (code := pc.index(tokens.lemma.values, HOLE).as_py()) >= 0:
        has_hole[tokens.sentence[tokens.lemma.codes == code]] = True
    return has_hole


def _has_length(tokens: Tokens, sentences: Sentences) -> Array:
    """For each token, whether its sentence is neither too short nor too long."""
    length = tokens.sentence_lengths
    return np.repeat((length >= sentences.min_tokens) & (length <= sentences.max_tokens), length)


def _roles(tokens: Tokens, arcs: Arcs, classes: Array, noun_heads: bool) -> Array:
    """An index into names.ROLES for each arc that makes a participant."""
    relation, is_noun = arcs.relation, classes[arcs.dependent] == lexemes.NOUN
    oblique = one_of(relation, Rel.OBLIQUE, Rel.NOMINAL)
    under_verb = is_noun & (classes[arcs.head] == lexemes.VERB)
    rules = {
        "nsubj": under_verb & (relation == Rel.SUBJECT),
        "obj": under_verb & (relation == Rel.OBJECT),
        "iobj": under_verb & (relation == Rel.DATIVE),
        "obl": under_verb & oblique,
    }
    if noun_heads:
        under_noun = tokens.tag[arcs.head] == Tag.NOUN
        rules["amod"] = under_noun & (relation == Rel.ADJECTIVAL) & (classes[arcs.dependent] == lexemes.ADJECTIVE)
        rules["compound"] = under_noun & is_noun & (relation == Rel.COMPOUND)
        rules["nmod"] = under_noun & is_noun & oblique & (arcs.preposition != NO_MARKER)
    return np.select(list(rules.values()), [_ROLE[role] for role in rules], _NO_ROLE).astype(np.int8)


def _limit(arcs: Arcs, settings: Events, dropped: dict[str, Array]) -> Arcs:
    """One role a token, near enough to the head; past the cap, core roles and then near words stay."""
    arcs = arcs[sort_order([arcs.head, arcs.dependent, arcs.relation])]
    arcs = arcs[run_starts(arcs.head, arcs.dependent)]
    distance = np.abs(arcs.head - arcs.dependent)
    near = distance <= settings.max_distance
    dropped["participants dropped: too distant"] = arcs.dependent[~near]
    arcs, distance = arcs[near], distance[near]

    crowded = np.flatnonzero(np.bincount(arcs.head)[arcs.head] >= settings.max_participants)
    crowded = crowded[sort_order([arcs.head[crowded], distance[crowded]])]
    head, role, turn = arcs.head[crowded], arcs.relation[crowded], np.empty(len(crowded), int)
    # Every role gets its first filler before any gets a second, so 40 subjects cannot crowd out the object.
    by_role = sort_order([head, role])
    turn[by_role] = rank_in_run(head[by_role], role[by_role])
    crowded = crowded[sort_order([head, turn, role])]
    past_cap = crowded[rank_in_run(arcs.head[crowded]) >= settings.max_participants - 1]
    dropped["participants dropped: past the cap"] = arcs.dependent[past_cap]
    return arcs[np.delete(np.arange(len(arcs)), past_cap)]


def _spell_roles(arcs: Arcs, lemmas: pa.Array) -> Coded:
    """`obl:in` where there is a preposition and it is a word."""
    takes_one = one_of(arcs.relation, *(_ROLE[role] for role in names.PREPOSITIONAL_ROLES))
    rows = np.flatnonzero(takes_one & (arcs.preposition != NO_MARKER))
    kinds, kind = np.unique(
        arcs.preposition[rows].astype(np.intp) * len(names.ROLES) + arcs.relation[rows], return_inverse=True
    )
    word, base = lemmas.take(kinds // len(names.ROLES)), pa.array(names.ROLES).take(kinds % len(names.ROLES))
    spelt = pc.if_else(pc.match_substring_regex(word, "^[a-z]{1,20}$"), glue(base, word, ":"), base)
    codes = arcs.relation.astype(np.intp)
    codes[rows] = kind + len(names.ROLES)
    return Coded.of(pa.concat_arrays([pa.array(names.ROLES), spelt]))[codes]
