import gzip
import random
import re

import numpy as np
import pytest

from corpora import SHARED, TABLE_5_1, clause, conllu, needs_shared
from degsem_core.base.storage import fingerprint
from degsem_core.config import Config
from degsem_core.corpus.parsed import read_tokens
from degsem_core.events import rules, tree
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


# Shorter to write: each expected event has its lemmas and roles, without classes.
MORE_RULES = {
    "ditransitive passive": (
        "winner/NN/3/nsubjpass was/VBD/3/auxpass given=give/VBN/0/ROOT medal/NN/3/dobj",
        "winner:iobj give medal:obj",
    ),
    "its medal as a gap": (
        "medal/NN/0/root winner/NN/4/nsubj:pass was/VBD/4/aux:pass given=give/VBN/1/acl:relcl",
        "medal:obj winner:iobj give",
    ),
    "a title is no object": (
        "general/NN/3/nsubjpass was/VBD/3/auxpass elected=elect/VBN/0/ROOT king/NN/3/dobj",
        "general:obj elect",
    ),
    "is gone": ("ship/NN/3/nsubjpass is=be/VBZ/3/auxpass gone=go/VBN/0/ROOT", "ship:nsubj go"),
    "old and worn": (
        "coat/NN/2/nsubj is=be/VBZ/0/ROOT old/JJ/2/acomp and/CC/2/cc worn=wear/VBN/2/conj",
        "coat:obj wear",
    ),
    "time spent": (
        "crew/NN/2/nsubj spent=spend/VBD/0/ROOT week/NN/2/dobj sailing=sail/VBG/2/xcomp",
        "crew:nsubj spend week:obj, crew:nsubj sail",
    ),
    "a tool used": (
        "cook/NN/2/nsubj used=use/VBD/0/ROOT knife/NN/2/dobj to/TO/5/aux cut/VB/2/xcomp",
        "cook:nsubj use knife:obj, cook:nsubj cut",
    ),
    "a tool, and no user": (
        "knife/NN/3/nsubjpass was/VBD/3/auxpass used=use/VBN/0/ROOT to/TO/5/aux cut/VB/3/xcomp",
        "knife:obj use",
    ),
    "a promise": (
        "girl/NN/2/nsubj promised=promise/VBD/0/root boy/NN/2/obj to/TO/5/mark stay/VB/2/xcomp",
        "girl:nsubj promise boy:obj, girl:nsubj stay",
    ),
    "an aim": ("aim/NN/2/nsubj is=be/VBZ/0/ROOT to/TO/4/aux win/VB/2/xcomp", ""),
    "easy to read": ("book/NN/2/nsubj is=be/VBZ/0/ROOT easy/JJ/2/acomp to/TO/5/aux read/VB/3/xcomp", ""),
    "given time, as a complement": (
        "pupil/NN/3/nsubjpass was/VBD/3/auxpass given=give/VBN/0/ROOT time/NN/3/dobj to/TO/6/aux read/VB/3/xcomp",
        "pupil:iobj give time:obj, pupil:nsubj read",
    ),
    "given time, UD": (
        "pupil/NN/3/nsubj:pass was/VBD/3/aux:pass given=give/VBN/0/root time/NN/3/obj to/TO/6/mark read/VB/4/acl",
        "pupil:iobj give time:obj, pupil:nsubj read",
    ),
    "gave time": (
        "she/PRP/2/nsubj gave=give/VBD/0/ROOT pupil/NN/2/dative time/NN/2/dobj to/TO/6/aux read/VB/4/relcl",
        "give pupil:iobj time:obj, pupil:nsubj read",
    ),
    "purpose": ("girl/NN/2/nsubj ran=run/VBD/0/root to/TO/4/mark hide/VB/2/advcl", "girl:nsubj run, girl:nsubj hide"),
    "sent on an errand": (
        "king/NN/2/nsubj sent=send/VBD/0/ROOT page/NN/2/dobj to/TO/5/aux look/VB/2/advcl",
        "king:nsubj send page:obj, page:nsubj look",
    ),
    "kept from it, spaCy": (
        "guard/NN/2/nsubj kept=keep/VBD/0/ROOT thief/NN/2/dobj from/IN/2/prep leaving=leave/VBG/4/pcomp",
        "guard:nsubj keep thief:obj, thief:nsubj leave",
    ),
    "kept from it, UD passive": (
        "thief/NN/3/nsubj:pass was/VBD/3/aux:pass kept=keep/VBN/0/root from/IN/5/mark leaving=leave/VBG/3/advcl",
        "thief:obj keep, thief:nsubj leave",
    ),
    "an -ing clause": (
        "storm/NN/2/nsubj struck=strike/VBD/0/root killing=kill/VBG/2/advcl cow/NN/3/obj",
        "storm:nsubj strike, storm:nsubj kill cow:obj",
    ),
    "an -ing clause under a passive": (
        "bread/NN/3/nsubjpass is=be/VBZ/3/auxpass made=make/VBN/0/ROOT by/IN/3/prep mixing=mix/VBG/4/pcomp flour/NN/5/dobj",
        "bread:obj make, mix flour:obj",
    ),
    "a passive clause": (
        "built=build/VBN/3/advcl house/NN/3/nsubj stands=stand/VBZ/0/root",
        "build house:obj, house:nsubj stand",
    ),
    "an -ing modifier": ("virus/NN/0/root causing=cause/VBG/1/acl fever/NN/2/obj", "virus:nsubj cause fever:obj"),
    "a way of doing": ("way/NN/0/ROOT of/IN/1/prep causing=cause/VBG/2/pcomp fever/NN/3/dobj", "cause fever:obj"),
    "fear of being bitten": (
        "fear/NN/0/root of/IN/4/mark being=be/VBG/4/aux:pass bitten=bite/VBN/1/acl by/IN/6/case dog/NN/4/obl:agent",
        "bite dog:nsubj",
    ),
    "family-owned, spaCy": (
        "family/NN/3/npadvmod -/./3/punct owned=own/VBN/4/amod bakery/NN/0/ROOT",
        "family:nsubj own bakery:obj",
    ),
    "family-owned, UD": (
        "family/NN/3/compound -/./3/punct owned=own/VBN/4/amod bakery/NN/0/root",
        "family:nsubj own bakery:obj",
    ),
    "heart-shaped": ("heart/NN/3/npadvmod -/./3/punct shaped=shape/VBN/4/amod box/NN/0/ROOT", ""),
    "fur-bearing": (
        "fur/NN/3/npadvmod -/./3/punct bearing=bear/VBG/4/amod animal/NN/0/ROOT",
        "fur:obj bear animal:nsubj",
    ),
    "a gap under both verbs": (
        "book/NN/0/ROOT that/WDT/4/dobj pupil/NN/4/nsubj bought=buy/VBD/1/relcl and/CC/4/cc read/VBD/4/conj",
        "book:obj pupil:nsubj buy, book:obj pupil:nsubj read",
    ),
    "a gap under a report": (
        "book/NN/0/root tutor/NN/3/nsubj said=say/VBD/1/acl:relcl pupil/NN/5/nsubj read/VBD/3/ccomp",
        "tutor:nsubj say, book:obj pupil:nsubj read",
    ),
    "a subject gap under a report": (
        "pupil/NN/0/root tutor/NN/3/nsubj said=say/VBD/1/acl:relcl read/VBD/3/ccomp",
        "tutor:nsubj say, pupil:nsubj read",
    ),
    "a question in a relative": (
        "pupil/NN/0/root who/WP/3/nsubj knows=know/VBZ/1/acl:relcl who/WP/5/nsubj wrote=write/VBD/3/ccomp book/NN/5/obj",
        "pupil:nsubj know, write book:obj",
    ),
    "where": (
        "room/NN/0/root where/WRB/4/advmod pupil/NN/4/nsubj reads=read/VBZ/1/acl:relcl",
        "room:obl pupil:nsubj read",
    ),
    "the first to": (
        "first/JJ/2/amod player/NN/0/ROOT to/TO/4/aux score/VB/2/relcl goal/NN/4/dobj",
        "player:nsubj score goal:obj",
    ),
    "smiled and took": (
        "girl/NN/2/nsubj smiled=smile/VBD/0/ROOT and/CC/2/cc took=take/VBD/2/conj hand/NN/4/dobj",
        "girl:nsubj smile, girl:nsubj take hand:obj",
    ),
    "a noun of address": ("come/VB/0/ROOT ,/./1/punct boy/NN/1/npadvmod", ""),
    "a fixed phrase": ("of/IN/4/prep course/NN/1/pobj dog/NN/4/nsubj barks=bark/VBZ/0/ROOT", "dog:nsubj bark"),
    "according to": (
        "according=accord/VBG/5/prep to/IN/1/prep report/NN/2/pobj dog/NN/5/nsubj barks=bark/VBZ/0/ROOT",
        "dog:nsubj bark",
    ),
}


@pytest.mark.parametrize(("sentence", "expected"), MORE_RULES.values(), ids=MORE_RULES)
def test_who_does_what(sentence, expected):
    assert re.sub("/[NV]|:root", "", ", ".join(events(sentence))) == expected


def test_every_rule_has_a_test_and_names_itself():
    found = run(conllu(*(sentence for sentence, _ in (RULES | MORE_RULES).values())).encode())
    named = {name for bits in found.arguments.rules.tolist() for name in rules.rule_names(bits).split("+")}
    only_drop = {"fixed_phrase", "frame_of_the_sentence", "noun_of_address", "passive_of_naming", "pass_subjects_down"}
    assert named == {"parse", *(rule.__name__ for rule in rules.RULES)} - only_drop
    found = run(conllu(RULES["raising into a passive"][0]).encode())
    assert rules.rule_names(found.rules[2]) == "subject_controls+passive_subject"


def test_the_rules_leave_the_token_table_as_it_was():
    data = conllu(*(sentence for sentence, _ in (RULES | MORE_RULES).values())).encode()
    used, fresh = run(data).tokens, read_tokens(data, "conllu")
    assert all(np.array_equal(getattr(used, name), getattr(fresh, name)) for name in ("head", "relation", "tag"))


DIGESTS = {2: "431425d552cf3bc0"}


def test_the_rules_version_is_raised_when_their_output_changes():
    """If this fails, raise rules.VERSION and add its digest, so that builds extract their events again."""
    sentences = [sentence.split() for sentence, _ in (RULES | MORE_RULES).values()]
    draw, parts = random.Random(0), [token.split("/") for sentence in sentences for token in sentence]
    listed = sorted(tree._LISTED)
    copies = []
    for sentence in sentences * 150:
        # Each copy has one word, tag or label changed, which reaches the cases that no example has.
        changed, place = draw.choice(tokens := [token.split("/") for token in sentence]), draw.choice([0, 0, 1, 3])
        changed[place] = draw.choice(listed) if place == 0 else draw.choice(parts)[place]
        copies.append(list(map("/".join, tokens)))
    found = run(conllu(*map(" ".join, sentences + copies)).encode(), events__noun_heads=True)
    assert fingerprint(found.table().to_pylist(), found.bystanders().to_pylist()) == DIGESTS[rules.VERSION]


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
def test_derived_links_agree_with_the_gold_enhanced_graph(name):
    """Only the subjects and objects that the basic tree lacks, of the kinds that an enhanced graph has."""
    data = (SHARED / "treebank" / name).read_bytes()
    data = gzip.decompress(data) if name.endswith(".gz") else data

    def links(use_enhanced):
        found = run(data, events__use_enhanced=use_enhanced, sentences__min_tokens=6)
        made_by = [set(rules.rule_names(bits).split("+")) for bits in found.rules.tolist()]
        is_core, is_basic = found.role.is_in(["nsubj", "obj"]), found.tokens.head[found.token] == found.head
        rows = zip(found.head, found.token, found.role.strings().to_pylist(), made_by, is_core & ~is_basic, strict=True)
        return {(head, token, role): names for head, token, role, names, is_derived in rows if is_derived}

    enhanced = {
        "parse",
        "relative_pronoun",
        "conjoined_nouns",
        "subject_of_both_verbs",
        "subject_controls",
        "object_controls",
    }
    enhanced |= {"complement_of_first_verb", "complement_of_last_verb", "passive_subject", "passive_agent"}
    given, found = links(True), links(False)
    gold = {
        link
        for link, names in given.items()
        if names <= {"parse", "passive_subject", "passive_agent", "conjoined_nouns"}
    }
    derived = {link for link, names in found.items() if names <= enhanced or link in gold}
    precision, recall = len(gold & derived) / len(derived), len(gold & derived) / len(gold)
    print(f"{len(gold)} gold links: precision {precision:.3f}, recall {recall:.3f}")
    assert len(gold) > 250
    assert min(precision, recall) >= 0.93
