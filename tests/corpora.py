"""Small corpora, written compactly."""

from pathlib import Path

import pytest

SHARED = Path(__file__).parents[2] / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the third-party samples in ../shared are absent")

_UNIVERSAL = {
    "NN": "NOUN",
    "NNS": "NOUN",
    "NNP": "PROPN",
    "JJ": "ADJ",
    "IN": "ADP",
    "RP": "ADP",
    "DT": "DET",
    "CC": "CCONJ",
}
_UNIVERSAL |= {
    "PRP": "PRON",
    "WP": "PRON",
    "WDT": "PRON",
    "TO": "PART",
    ".": "PUNCT",
    "MD": "AUX",
    "RB": "ADV",
    "WRB": "ADV",
}


def rows(sentence):
    """Tokens are `form[=lemma]/Penn tag/head/label[/entity]`."""
    for number, token in enumerate(sentence.split(), 1):
        word, tag, head, label, *entity = token.split("/")
        form, _, lemma = word.partition("=")
        yield number, form, lemma or form, tag, int(head), label, "".join(entity)


def conllu(*sentences):
    lines = []
    for sentence in sentences:
        for number, form, lemma, tag, head, label, entity in rows(sentence):
            upos = _UNIVERSAL.get(tag, "AUX" if label.startswith(("aux", "cop")) else "VERB")
            lines.append(
                f"{number}\t{form}\t{lemma}\t{upos}\t{tag}\t_\t{head}\t{label}\t_\t{(entity and 'NER=' + entity) or '_'}"
            )
        lines.append("")
    return "\n".join(lines) + "\n"


def clause(subject, verb, object_, oblique=None, preposition="in"):
    name = "NNP" if subject[0].isupper() else "NN"
    words = f"the/DT/2/det {subject}/{name}/3/nsubj {verb}s={verb}/VBZ/0/root the/DT/5/det {object_}/NN/3/obj"
    return words + (f" {preposition}/IN/7/case {oblique}/NN/3/obl" if oblique else "") + " ././3/punct"


# Figure 5.3.
TABLE_5_1 = (
    "The/DT/2/det student/NN/4/nsubj is=be/VBZ/4/aux reading=read/VBG/0/root the/DT/6/det book/NN/4/obj "
    "about/IN/8/case Shakespeare/NNP/6/nmod in/IN/12/case the/DT/12/det university/NN/12/compound library/NN/4/obl"
)

# Each event, and how often it occurs.
TOY_EVENTS = {
    ("student", "read", "book", "library"): 9,
    ("student", "read", "book", "lamp", "under"): 3,
    ("student", "read", "paper"): 5,
    ("student", "write", "thesis", "library"): 6,
    ("student", "write", "paper", "pen", "with"): 4,
    ("advisor", "check", "thesis", "office"): 8,
    ("advisor", "write", "book", "office"): 3,
    ("advisor", "read", "paper"): 2,
    ("advisor", "drive", "car"): 8,
    ("mechanic", "check", "engine", "garage"): 12,
    ("mechanic", "check", "brake"): 5,
    ("mechanic", "repair", "car", "wrench", "with"): 7,
    ("dog", "bite", "man"): 6,
    ("man", "feed", "dog"): 4,
    ("man", "drive", "car"): 3,
    ("Ada", "read", "book"): 30,
}
TOY_SENTENCES = [clause(*event) for event, count in TOY_EVENTS.items() for _ in range(count)]


def participants(subject, verb, object_, oblique=None, preposition="in"):
    found = [
        ("NAME/N" if subject[0].isupper() else f"{subject}/N", "nsubj"),
        (f"{verb}/V", "root"),
        (f"{object_}/N", "obj"),
    ]
    return found + ([(f"{oblique}/N", f"obl:{preposition}")] if oblique else [])
