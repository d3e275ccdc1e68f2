"""Fillers for an experiment's conditions: typical, atypical and anomalous ones, matched on frequency and length."""

import math

import numpy as np

from degsem.composers.base import Words
from degsem.composers.scoring import Scorer
from degsem.frames import Columns
from degsem.reading.lexicon import log
from degsem.reading.sentences import Sentence
from degsem.reading.usable import usable_words
from degsem_core.base import names
from degsem_core.base.arrays import Array, commonest
from degsem_core.base.errors import DegsemError

_KINDS = ("typical", "atypical", "anomalous")
_POSSIBLE, _IMPOSSIBLE = 0.5, -1.0  # of verb_fit
_FEWEST_TIMES = 2  # that the corpus has an atypical word in this role of the verb
_SHORTLIST = 3  # so many words are considered for each that is wanted
_FEWEST_CONSIDERED = 15  # or, asked for one set, the second best filler would count as atypical
_LETTERS_A_TENFOLD = 4  # a tenfold difference in frequency is as bad a match as so many letters


def suggestions(scorer: Scorer, context: Sentence, role: str, top: int, offensive: bool) -> Columns:
    knowledge, lexicon = scorer.knowledge, scorer.knowledge.lexicon
    [context] = scorer.known([context])
    nodes = usable_words(lexicon, knowledge.graph, context.class_of(role), offensive)
    nodes = nodes[~np.isin(nodes, [word.node for word in context.words])]
    fit = (
        scorer.composer.fit([context], role, Words(nodes[None], lexicon.vector_rows[nodes][None])).at(0)
        if len(nodes)
        else None
    )
    if not fit or fit.surprisal is None or np.isnan(fit.surprisal).all():
        raise DegsemError("Suggestions need the events composer, a learned model, and a known word beside the blank.")
    assert fit.verb_fit is not None and fit.association is not None
    # Where the blank is the verb, or has none, all the cues together say what is possible.
    shares = lexicon.frequency[nodes] / lexicon.frequency[lexicon.offered(context.class_of(role))].sum()
    possible = np.where(np.isnan(fit.verb_fit), -fit.surprisal * math.log(2) - np.log(shares), fit.verb_fit)
    times, everyone = _times_seen(scorer, context, role)[nodes], np.arange(len(nodes))

    considered = max(_SHORTLIST * top, _FEWEST_CONSIDERED)
    likely = commonest(everyone[(possible > 0) & (times >= min(times.max(), 1))], -fit.surprisal, considered)
    typical = commonest(likely, fit.score, top)
    is_weaker = np.all([part < part[likely].sum() / max(len(likely), 1) for part in (fit.score, fit.association)], 0)
    atypical = everyone[(possible > _POSSIBLE) & (times >= _FEWEST_TIMES) & is_weaker]
    anomalous = everyone[(possible < min(np.median(possible), _IMPOSSIBLE)) & (times == 0)]

    lemmas = [names.lemma_of(lexeme) for lexeme in lexicon.spell(nodes)]
    log_frequency, length = np.log10(lexicon.frequency[nodes]), np.array(list(map(len, lemmas)))
    traits = np.column_stack([_LETTERS_A_TENFOLD * log_frequency, length])
    lists = (
        typical,
        _matches(typical, commonest(atypical, possible, considered), traits),
        _matches(typical, anomalous, traits),
    )
    for kind, found in zip(_KINDS, lists, strict=True):
        if len(found) < top:
            log.warning("The model has only %d %s fillers here.", len(found), kind)
    chosen = [
        (at + 1, kind, rows[at])
        for at in range(top)
        for kind, rows in zip(_KINDS, lists, strict=True)
        if at < len(rows)
    ]
    rows = np.array([row for *_, row in chosen], int)
    return {
        "set": [number for number, *_ in chosen],
        "kind": [kind for _, kind, _ in chosen],
        "lexeme": lexicon.spell(nodes[rows]),
        "role": [role or None] * len(rows),
        "log_frequency": log_frequency[rows],
        "length": length[rows],
        **{name: getattr(fit, name)[rows] for name in ("score", "verb_fit", "association", "surprisal")},
    }


def _times_seen(scorer: Scorer, context: Sentence, role: str) -> Array:
    """By node: how often it fills the role beside the event's verb or, if there is none, beside any of its words."""
    event, times = (context.events or [()])[-1], np.zeros(len(scorer.knowledge.lexicon))
    for cue in [word for word in event if word.role == names.ROOT] or event:
        links = scorer.knowledge.graph.links(np.array([cue.node]), cue.role, role)
        np.add.at(times, links.target, links.counts)
    return times


def _matches(wanted: Array, among: Array, traits: Array) -> Array:
    """For as many of the wanted as can have one, a word of their own, so that all differ least from their words."""
    from scipy.optimize import linear_sum_assignment

    differences = ((traits[wanted[: len(among)], None] - traits[among]) ** 2).sum(axis=-1)
    return among[linear_sum_assignment(differences)[1]]
