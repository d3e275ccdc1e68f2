"""From tokens to lexemes: classes, phrasal verbs, placeholders and the spelling filters."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from degsem_core.base import names
from degsem_core.base.arrays import Array
from degsem_core.base.columns import Coded, glue
from degsem_core.config import Events
from degsem_core.corpus.tags import Rel, Tag
from degsem_core.corpus.tokens import Tokens, one_of

NO_CLASS = -1
_SPACES = r"[\s\pZ]+"
NOUN, VERB, ADJECTIVE = range(len(names.CLASSES))

_CLASS_OF_TAG = np.full(Tag.AUXILIARY + 1, NO_CLASS, np.int8)
_CLASS_OF_TAG[[Tag.NOUN, Tag.NAME, Tag.ADJECTIVE]] = NOUN, NOUN, ADJECTIVE
_CLASS_OF_TAG[list(Tag.VERBS)] = VERB
# Penn tags call the indefinite pronouns nouns, and the copula a verb; TreeTagger gives "are" as a lemma.
_FUNCTION_WORDS = ("be", "are", *(a + b for a in ("some", "any", "every", "no") for b in ("one", "body", "thing")))
# "They" and "it" tell nothing of what they stand for.
_PEOPLE = ("i", "me", "you", "he", "him", "she", "her", "we", "us")


def stands_for_a_person(tokens: Tokens) -> Array:
    """ "She cut the bread": `she` is no participant in the graph, but shows that a person cuts."""
    return (tokens.tag == Tag.PRONOUN) & tokens.lemma.is_in(_PEOPLE)


def word_classes(tokens: Tokens) -> Array:
    """An index into names.CLASSES for content words, NO_CLASS for the rest."""
    classes = _CLASS_OF_TAG[tokens.tag]
    classes[one_of(tokens.relation, Rel.AUXILIARY, Rel.PASSIVE_AUXILIARY, Rel.CASE, Rel.PREPOSITION)] = NO_CLASS
    classes[tokens.lemma.is_in(_FUNCTION_WORDS)] = NO_CLASS
    return classes


def join_particles(tokens: Tokens) -> Coded:
    """Lemmas in which the verb of "gave it up" is `give_up`."""
    particles = tokens.where(Rel.PARTICLE)
    particles = particles[one_of(tokens.tag[tokens.head[particles]], *Tag.VERBS)]
    verbs, first = np.unique(tokens.head[particles], return_index=True)
    particles = particles[first]
    phrasal = glue(tokens.lemma[verbs].strings(), tokens.lemma[particles].strings(), "_")
    lemma = tokens.lemma.replace(verbs, phrasal)
    # Few corpora have lemmas that hold spaces, and looking for one is far quicker than replacing.
    if pc.any(
        pc.match_substring_regex(lemma.values.filter(pc.invert(pc.ascii_is_alnum(lemma.values))), _SPACES)
    ).as_py():
        return lemma.transform(lambda values: pc.replace_substring_regex(values, _SPACES, "_"))
    return lemma


def spell_lexemes(tokens: Tokens, lemma: Coded, classes: Array, rows: Array) -> Coded:
    """The lexemes of some content words."""
    stems = pa.concat_arrays([lemma.values, pa.array(names.PLACEHOLDERS)])
    stem = np.where(
        tokens.tag[rows] == Tag.NAME, tokens.entity[rows].astype(int) + len(lemma.values), lemma.codes[rows]
    )
    key = stem * len(names.CLASSES) + classes[rows]
    used = np.zeros(len(stems) * len(names.CLASSES), bool)
    used[key] = True
    used_stem, used_class = np.divmod(np.flatnonzero(used), len(names.CLASSES))
    return Coded((np.cumsum(used) - 1)[key], glue(stems.take(used_stem), pa.array(names.CLASSES).take(used_class), "/"))


def spelling_faults(lexemes: Coded, settings: Events) -> dict[str, Array]:
    """Which rows each spelling filter removes."""
    lemmas = pc.utf8_slice_codeunits(lexemes.values, 0, -2)
    length = pc.utf8_length(lemmas).to_numpy()
    # Most lemmas are all letters, and need no counting.
    letters, mixed = length.copy(), np.flatnonzero(~pc.ascii_is_alpha(lemmas).to_numpy(zero_copy_only=False))
    letters[mixed] = pc.count_substring_regex(lemmas.take(mixed), r"\pL").to_numpy()
    symbol = ~pc.utf8_is_alnum(pc.utf8_slice_codeunits(lemmas, 0, 1)).to_numpy(zero_copy_only=False)
    faults = {
        "leading symbol": symbol & settings.drop_leading_symbol,
        "non-alphabetic": length - letters > settings.max_non_alphabetic * length,
        "overlong word": pc.binary_length(lemmas).to_numpy() > names.MAX_LEMMA_BYTES,
    }
    return {reason: bad[lexemes.codes] for reason, bad in faults.items()}
