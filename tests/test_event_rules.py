import gzip

import pytest

from corpora import SHARED, TABLE_5_1, clause, conllu, needs_shared
from degsem_core.config import Config
from degsem_core.corpus.parsed import read_tokens
from degsem_core.events.extract import extract


def run(data, **changes):
    config = Config().updated({"sentences.min_tokens": 1} | {k.replace("__", "."): v for k, v in changes.items()})
    return extract(read_tokens(data, "conllu"), config.events).within(config.sentences)


def events(sentence, **changes):
    found = {}
    for row in run((sentence if "\t" in sentence else conllu(sentence)).encode(), **changes).table().to_pylist():
        found.setdefault(row["head"], []).append(f"{row['lexeme']}:{row['role']}")
    return [" ".join(event) for event in found.values()]


READ = ["book/N:obj read/V:root student/N:nsubj"]
RULES = {
    "passive, UD v2": (
        "book/NN/3/nsubj:pass was/VBD/3/aux:pass read/VBN/0/root by/IN/5/case student/NN/3/obl:agent",
        READ,
    ),
    "passive, plain obl": (
        "book/NN/3/nsubj:pass was/VBD/3/aux:pass read/VBN/0/root by/IN/5/case student/NN/3/obl",
        READ,
    ),
    "passive, UD v1": ("book/NN/3/nsubjpass was/VBD/3/auxpass read/VBN/0/root by/IN/5/case student/NN/3/nmod", READ),
    "passive, spaCy": ("book/NN/3/nsubjpass was/VBD/3/auxpass read/VBN/0/ROOT by/IN/3/agent student/NN/4/pobj", READ),
    "reduced relative": ("book/NN/0/root read/VBN/1/acl by/IN/4/case student/NN/2/obl", READ),
    "by in the active": (
        "dog/NN/2/nsubj sat=sit/VBD/0/root by/IN/4/case fire/NN/2/obl",
        ["dog/N:nsubj sit/V:root fire/N:obl:by"],
    ),
    "by a deadline": (
        "wall/NN/3/nsubjpass was/VBD/3/auxpass built=build/VBN/0/root by/IN/5/case noon/NN/3/nmod",
        ["wall/N:obj build/V:root noon/N:obl:by"],
    ),
    "subject relative": (
        "student/NN/0/root who/WP/3/nsubj reads=read/VBZ/1/acl:relcl books=book/NNS/3/obj",
        ["student/N:nsubj read/V:root book/N:obj"],
    ),
    "object relative": (
        "book/NN/0/ROOT that/WDT/4/dobj student/NN/4/nsubj reads=read/VBZ/1/relcl",
        ["book/N:obj student/N:nsubj read/V:root"],
    ),
    "relative with no pronoun": (
        "book/NN/0/root student/NN/3/nsubj read/VBD/1/acl:relcl",
        ["book/N:obj student/N:nsubj read/V:root"],
    ),
    "stranded preposition": (
        "pen/NN/0/ROOT she/PRP/3/nsubj writes=write/VBZ/1/relcl with/IN/3/prep",
        ["pen/N:obl:with write/V:root"],
    ),
    "pied piping": (
        "pen/NN/0/ROOT with/IN/5/prep which/WDT/2/pobj she/PRP/5/nsubj writes=write/VBZ/1/relcl",
        ["pen/N:obl:with write/V:root"],
    ),
    "a circumstance is no object": (
        "day/NN/0/root she/PRP/3/nsubj left=leave/VBD/1/acl:relcl",
        ["day/N:obl leave/V:root"],
    ),
    "control": (
        "student/NN/2/nsubj wants=want/VBZ/0/root to/TO/4/mark read/VB/2/xcomp",
        ["student/N:nsubj want/V:root", "student/N:nsubj read/V:root"],
    ),
    "object control": (
        "she/PRP/2/nsubj asked=ask/VBD/0/root student/NN/2/obj to/TO/5/mark read/VB/2/xcomp",
        ["ask/V:root student/N:obj", "student/N:nsubj read/V:root"],
    ),
    "raising into a passive": (
        "book/NN/2/nsubj seems=seem/VBZ/0/root to/TO/5/mark be/VB/5/aux:pass read/VBN/2/xcomp",
        ["book/N:nsubj seem/V:root", "book/N:obj read/V:root"],
    ),
    "conjoined verbs, UD": (
        "store/NN/2/nsubj buys=buy/VBZ/0/root and/CC/4/cc sells=sell/VBZ/2/conj film/NN/2/obj",
        ["store/N:nsubj buy/V:root film/N:obj", "store/N:nsubj sell/V:root film/N:obj"],
    ),
    "conjoined verbs, spaCy": (
        "store/NN/2/nsubj buys=buy/VBZ/0/ROOT and/CC/2/cc sells=sell/VBZ/2/conj film/NN/4/dobj",
        ["store/N:nsubj buy/V:root film/N:obj", "store/N:nsubj sell/V:root film/N:obj"],
    ),
    "conjuncts of different voice": (
        "man/NN/3/nsubj:pass was/VBD/3/aux:pass hired=hire/VBN/0/root and/CC/5/cc wrote=write/VBD/3/conj code/NN/5/obj",
        ["man/N:obj hire/V:root", "man/N:nsubj write/V:root code/N:obj"],
    ),
    "a chain of nouns": (
        "cat/NN/5/nsubj dog/NN/1/conj and/CC/2/cc hen/NN/2/conj run/VBP/0/ROOT",
        ["cat/N:nsubj dog/N:nsubj hen/N:nsubj run/V:root"],
    ),
    "conjoined prepositions": (
        "they/PRP/2/nsubj live/VBP/0/ROOT in/IN/2/prep town/NN/3/pobj and/CC/3/cc at/IN/3/conj sea/NN/6/pobj",
        ["live/V:root town/N:obl:in sea/N:obl:at"],
    ),
    "bare dative": (
        "she/PRP/2/nsubj gave=give/VBD/0/ROOT boy/NN/2/dative pen/NN/2/dobj",
        ["give/V:root boy/N:iobj pen/N:obj"],
    ),
    "dative with to": (
        "give/VB/0/ROOT pen/NN/1/dobj to/IN/1/dative boy/NN/3/pobj",
        ["give/V:root pen/N:obj boy/N:obl:to"],
    ),
    "phrasal verb": (
        "man/NN/2/nsubj gave=give/VBD/0/root hope/NN/2/obj up/RP/2/compound:prt",
        ["man/N:nsubj give_up/V:root hope/N:obj"],
    ),
    "copula, UD": ("dog/NN/3/nsubj is=be/VBZ/3/cop animal/NN/0/root", []),
    "copula, spaCy": ("dog/NN/2/nsubj is=be/VBZ/0/ROOT in/IN/2/prep town/NN/3/pobj", []),
    "pronouns": ("she/PRP/2/nsubj reads=read/VBZ/0/root something/NN/2/obj", []),
    "names": (
        "Ada/NNP/2/nsubj/B-PER sold=sell/VBD/0/root Acme/NNP/2/iobj/ORG Zork/NNP/2/obj/PRODUCT in/IN/6/case Pisa/NNP/2/obl/CITY",
        ["PERSON/N:nsubj sell/V:root ORGANIZATION/N:iobj NAME/N:obj LOCATION/N:obl:in"],
    ),
    "words that tables read as missing": (
        "null/NN/2/nsubj NA/VBZ/0/root nan/NN/2/obj",
        ["null/N:nsubj na/V:root nan/N:obj"],
    ),
    "spelling filters": ("#tag/NN/2/nsubj eat/VBZ/0/root a123/NN/2/obj mp3/NN/2/iobj", ["eat/V:root mp3/N:iobj"]),
}


@pytest.mark.parametrize(("sentence", "expected"), RULES.values(), ids=RULES)
def test_rule(sentence, expected):
    assert events(sentence) == expected


def test_noun_heads_are_an_option():
    verbal = "student/N:nsubj read/V:root book/N:obj library/N:obl:in"
    assert events(TABLE_5_1) == [verbal]
    nominal = ["book/N:root NAME/N:nmod:about", "university/N:compound library/N:root"]
    assert events(TABLE_5_1, events__noun_heads=True) == [verbal, *nominal]
    assert events("red/JJ/2/amod book/NN/0/root", events__noun_heads=True) == ["red/J:amod book/N:root"]


def test_filters_are_settings_and_are_counted():
    assert events(TABLE_5_1, events__max_distance=2) == ["student/N:nsubj read/V:root book/N:obj"]
    assert events("#tag/NN/2/nsubj eat/VBZ/0/root", events__drop_leading_symbol=False) == ["#tag/N:nsubj eat/V:root"]
    assert events("a123/NN/2/nsubj eat/VBZ/0/root", events__max_non_alphabetic=0.8) == ["a123/N:nsubj eat/V:root"]
    data = conllu("go/VB/0/root", clause("dog", "bite", "man"), clause("dog", "bite", "man", "town")).encode()
    tally = run(data, sentences__min_tokens=6, sentences__max_tokens=6).tally
    assert [tally[f"sentences {what}"] for what in ("read", "kept", "dropped: too short", "dropped: too long")] == [
        3,
        1,
        1,
        1,
    ]


def test_forty_conjuncts_are_capped_without_crowding_out_the_object():
    sentence = "eat/VB/0/root " + "ant/NN/1/nsubj " + "bee/NN/2/conj " * 39 + "cake/NN/1/obj"
    [event] = events(sentence, events__max_distance=99)
    assert len(event.split()) == 8
    assert event.endswith("cake/N:obj")


def test_an_enhanced_graph_is_used_where_there_is_one():
    text = (
        "1-2\tdog's\t_\t_\t_\t_\t_\t_\t_\t_\n"
        "1\tdog\tdog\tNOUN\tNN\t_\t2\tnsubj\t2:nsubj|2.1:nsubj\t_\n"
        "2\tran\trun\tVERB\tVBD\t_\t0\troot\t0:root\t_\n"
        "2.1\tran\trun\tVERB\tVBD\t_\t_\t_\t2:conj\t_\n"
        '3\t"# a\thot dog\tNOUN\tNN\t_\t2\tdep\t2:obl:in_front_of\t_\n'
    )
    assert events(text) == ["dog/N:nsubj run/V:root hot_dog/N:obl:in"]
    assert events(text, events__use_enhanced=False) == ["dog/N:nsubj run/V:root"]


@needs_shared
@pytest.mark.parametrize("name", ["en_ewt-ud-dev.conllu", "en_ewt-ud-train.conllu.gz"])
def test_derived_arguments_agree_with_the_gold_enhanced_graph(name):
    data = (SHARED / "treebank" / name).read_bytes()
    data = gzip.decompress(data) if name.endswith(".gz") else data

    def arguments(use_enhanced):
        table = run(data, events__use_enhanced=use_enhanced, sentences__min_tokens=6).table().to_pylist()
        return {tuple(row.values()) for row in table if row["role"] in ("nsubj", "obj")}

    gold, derived = arguments(True), arguments(False)
    assert len(gold) > 1500
    assert 2 * len(gold & derived) / (len(gold) + len(derived)) >= 0.97
