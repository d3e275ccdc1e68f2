"""The pages' plain words for roles, composers and abbreviations."""

from degsem_core.base import names

_ROLES = {
    "nsubj": "subject",
    "root": "verb",
    "obj": "object",
    "iobj": "recipient",
    "obl": "circumstance",
    "amod": "adjective",
    "compound": "noun modifier",
    "nmod": "modifier",
    "": "no role",
}
COMPOSERS = {
    "events": "our default: smoothed counts and a learned model",
    "thesis": "the thesis's: word meaning plus activated event knowledge",
    "addition": "the sum of the word vectors",
    "multiplication": "their product",
    "verb": "the verb's vector alone",
    "argument": "the argument's alone",
    "head-noun": "the head noun's alone",
    "erk-pado": "Erk and Padó's: words joined with their partners' preferences",
    "frobenius": "a verb matrix, with the head noun outside",
    "relational": "a verb matrix, times subject ⊗ object",
    "kronecker": "verb ⊗ verb, times subject ⊗ object",
    "copy-subject": "the subject, times the verb matrix applied to the object",
    "copy-object": "the object, times the verb matrix applied to the subject",
    "frobenius-add": "the sum of those two",
    "frobenius-multiply": "their product",
    "frobenius-outer": "their outer product",
    "plf": "practical lexical function: a learned matrix for each verb and role",
    "splf": "simplified plf: the head noun is added as it is",
    "fplf": "full plf: with two matrices for the relative pronoun",
    "rptensor": "a tensor for the relative pronoun",
    "varg": "the learned verb matrix, applied to the argument alone",
    "vhn": "the same, applied to the head noun alone",
}
REPORT_KEY = {
    "LM": "lexical meaning: the sum of the word vectors",
    "AC": "active context: the event knowledge that the words activate",
    "hn, verb, arg": "the words of a relative clause that were heard: its head noun, verb and other argument",
    "subj, root, obj": "the words of a sentence that were heard: its subject, verb and object",
    "MAP": "mean average precision, from 0 to 1: how high each term's own descriptions rank",
    "ρ": "Spearman's correlation with people's ratings",
    "AUC": "the chance that a possible event scores above an impossible one",
    "coverage": "the share of the items that have a score",
    "p": "the chance of so large a difference if there were none; H is Kruskal and Wallis's statistic",
    "Δ": "subject clauses less object clauses",
}


def role_name(role: str) -> str:
    base, _, preposition = role.partition(":")
    return f"“{preposition}” phrase" if preposition else _ROLES[base]


def word_name(lexeme: str) -> str:
    if lexeme == names.PRONOUN:
        return "a person"
    return (
        f"({names.lemma_of(lexeme).lower()})"
        if lexeme in names.PLACEHOLDER_LEXEMES
        else names.lemma_of(lexeme).replace("_", " ")
    )


def percent(chance: float) -> str:
    return (
        f"{chance:.0%}"
        if chance >= 0.0995
        else f"{chance:.1%}"
        if chance >= 0.001
        else f"1 in {float(f'{1 / max(chance, 1e-12):.2g}'):,.0f}"
    )
