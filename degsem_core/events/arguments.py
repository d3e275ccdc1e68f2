"""Each head's arguments, from the input's enhanced graph where it has one and derived where it has not."""

import numpy as np
import pyarrow as pa

from degsem_core.base.arrays import Array
from degsem_core.base.columns import Coded
from degsem_core.corpus import tags
from degsem_core.corpus.tags import Rel
from degsem_core.corpus.tokens import EnhancedArcs, Tokens, one_of
from degsem_core.events import relatives, sharing, voice
from degsem_core.events.arcs import NO_PREPOSITION, Arcs
from degsem_core.events.prepositions import attach_prepositions


def find_arguments(tokens: Tokens, noun_heads: bool, use_enhanced: bool) -> Arcs:
    """Arcs in the active voice. Pronouns are still among them, and so are heads that make no event."""
    wanted = [Rel.SUBJECT, Rel.PASSIVE_SUBJECT, Rel.FILLER_SUBJECT, Rel.OBJECT, Rel.DATIVE]
    wanted += [Rel.OBLIQUE, Rel.AGENT, Rel.NOMINAL, *([Rel.ADJECTIVAL, Rel.COMPOUND] if noun_heads else [])]
    given = _given_arcs(tokens, tokens.enhanced) if use_enhanced and tokens.enhanced else None
    preposition = attach_prepositions(tokens)
    passive = voice.find_passives(tokens)

    rows = tokens.where(*wanted)
    if given:
        enhanced = np.zeros(tokens.sentence_count, bool)
        enhanced[tokens.sentence[given.dependent]] = True
        rows = rows[~enhanced[tokens.sentence[rows]]]
    arcs = Arcs(tokens.head[rows], rows, tokens.relation[rows], preposition[rows])
    arcs = relatives.resolve_pronouns(tokens, arcs)
    if given:
        given = given[one_of(given.relation, *wanted) & (given.head != given.dependent)]
        arcs = arcs[~enhanced[tokens.sentence[arcs.head]]]

    # Enhanced graphs leave out reduced relatives, and some the gaps, so these two rules see every sentence.
    arcs = arcs + relatives.fill_gaps(tokens, arcs + given if given else arcs, passive)
    arcs = arcs + relatives.reduced_relatives(tokens, passive)
    arcs = sharing.share_complements(tokens, arcs, passive)
    arcs = sharing.share_subjects(tokens, arcs)
    arcs = sharing.add_conjuncts(tokens, arcs, preposition)
    return voice.to_active(tokens, arcs + given if given else arcs, passive)


def _given_arcs(tokens: Tokens, graph: EnhancedArcs) -> Arcs:
    """The enhanced graph, with the prepositions in its labels added to the table's lemmas."""
    named = Coded.of([tags.label_preposition(label) for label in graph.label.values.to_pylist()])
    merged = Coded.of(pa.concat_arrays([tokens.lemma.values, named.values]))
    codes: Array = merged.codes[len(tokens.lemma.values) :][named.codes]
    tokens.lemma = Coded(tokens.lemma.codes, merged.values)
    relation = graph.label.map(tags.relation)
    marked = one_of(relation, Rel.OBLIQUE, Rel.NOMINAL) & ~named.is_in([""])[graph.label.codes]
    return Arcs(graph.head, graph.dependent, relation, np.where(marked, codes[graph.label.codes], NO_PREPOSITION))
