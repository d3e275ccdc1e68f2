"""Corpus files that are easily misread."""

import json
from html import escape

import pytest

from corpora import SHARED, clause, conllu, needs_shared
from degsem import DegsemError
from degsem_core.config import Config
from degsem_core.corpus.passages import HOLE, Passage, paragraphs
from degsem_core.corpus.raw import prose
from degsem_core.corpus.wikitext import strip_markup
from degsem_core.events.listing import Listing
from test_raw_formats import dump, page

SOLD = "baker/N:nsubj sell/V:root loaf/N:obj"
ROWS = [line.split("\t") for line in conllu(clause("baker", "sell", "loaf")).strip().split("\n")]


@pytest.fixture
def listing(tmp_path):
    def listing(text, **changes):
        (tmp_path / "corpus").write_text(text)
        return Listing(str(tmp_path / "corpus"), Config().updated(changes))

    return listing


def spelt(listing):
    return [" ".join(f"{each['lexeme']}:{each['role']}" for each in event["participants"]) for event in listing]


def table(rows):
    return "".join("\t".join(row) + "\n" for row in rows) + "\n"


def changed(column, value):
    return [[*row[:column], value(row), *row[column + 1 :]] for row in ROWS]


def test_a_graph_of_extra_edges_adds_to_the_basic_tree(listing):
    rows = [
        *changed(8, lambda row: "7:nsubj" if row[0] == "2" else "_"),
        ["7", "left", "leave", "VERB", "VBD", "_", "3", "dep", "_", "_"],
    ]
    assert spelt(listing(table(rows))) == [SOLD, "baker/N:nsubj leave/V:root"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (table(changed(2, lambda row: "_")), "has no lemmas"),
        (conllu(*(f"{'a' * n}s/NNS/2/nsubj runs/VBZ/0/root" for n in range(1, 12))), "only repeats the words"),
        (
            table(changed(7, lambda row: {"nsubj": "subj", "obj": "comp:obj"}.get(row[7], row[7]))),
            "labels such as subj, comp:obj",
        ),
        (conllu(*["dog/NN1/2/nsubj bites/VVZ/0/root man/NN2/2/obj"] * 6).replace("VERB", "_"), "tags such as"),
        ("# global.columns = ID FORM UPOS\n1\tdog\tNOUN\n", "without the columns LEMMA, HEAD, DEPREL"),
    ],
)
def test_annotation_that_would_be_misread_is_refused(listing, text, message):
    with pytest.raises(DegsemError, match=message):
        listing(text)


def test_a_file_without_lemmas_can_be_parsed_again(listing, demo_folder):
    rows = [
        [row[0], word, "_", *row[3:]]
        for row, word in zip(ROWS, ["The", "bakers", "sold", "the", "loaves", "."], strict=True)
    ]
    assert spelt(listing(table(rows), **{"input.format": "unparsed-conll"})) == [SOLD]


@pytest.mark.parametrize(
    "misc",
    [
        ["_", "B-PER", "_", "_", "B-LOC", "_"],
        ["_", "SpaceAfter=No|name=B-PER", "_", "_", "ner=S-GPE", "_"],
        ["Entity=(1-person-new", "Entity=1)", "_", "Entity=(e2-event-new(3-place-new", "Entity=3)", "Entity=e2)"],
    ],
)
def test_entities_wherever_they_are_kept(listing, misc):
    rows = [[*row[:3], row[3].replace("NOUN", "PROPN"), *row[4:9], cell] for row, cell in zip(ROWS, misc, strict=True)]
    assert spelt(listing(table(rows))) == ["PERSON/N:nsubj sell/V:root LOCATION/N:obj"]


def test_stanzas_entity_on_a_range_line(listing):
    rows = changed(3, lambda row: "PROPN" if row[0] == "2" else row[3])
    rows.insert(1, ["2-3", "Ana's", *"_______", "ner=S-PERSON"])
    assert spelt(listing(table(rows))) == ["PERSON/N:nsubj sell/V:root loaf/N:obj"]


@pytest.mark.parametrize("space", ["\n", " \n  ", "\n\n"])
def test_a_token_that_is_a_line_break(listing, space):
    found = listing(table([*ROWS, ["7", space, space, "SPACE", "_SP", "_", "6", "dep", "_", "_"]]) * 2)
    assert (spelt(found), found.tally["sentences dropped: malformed"]) == ([SOLD] * 2, 0)


def test_conllu_plus_is_read_by_its_column_names(listing):
    rows = [[row[0], row[1], row[7], row[6], "*", row[2], row[3]] for row in ROWS]
    assert spelt(listing("# global.columns = ID FORM DEPREL HEAD PARSEME:MWE LEMMA UPOS\n" + table(rows))) == [SOLD]


@pytest.mark.parametrize(
    ("wikitext", "expected"),
    [
        ("It is {{convert|3|to|5|km|mi|abbr=on}} long.", ["It is 3 to 5 kilometres long."]),
        ("Two {{w|steam engine}}s and {{nowrap|a {{lang|fr|pompe}}}}.", ["Two steam engines and a pompe."]),
        ("He signed it{{snd}}they left.{{cn|date=May}}", ["He signed it – they left."]),
        ("{{Infobox|a=b}}\nRome ({{IPA|x}}; old) fell.{{odd}} It rose.", ["Rome fell. It rose."]),
        ("It weighs {{odd|3}} or <math>x</math> more.", [f"It weighs {HOLE} or {HOLE} more."]),
        (
            "<div>One is here.</div>\nTwo goes\non.\n==Notes==\nThree.\n==Past==\nFour.",
            ["One is here.", "Two goes on.", "Three.", "Four."],
        ),
        ("A [[cow|calf]]<ref name=a>{{cite|[[b]]}}</ref> ran.<ref name=a/><!-- no -->", ["A calf ran."]),
    ],
)
def test_wikitext_keeps_its_words_and_marks_its_holes(wikitext, expected):
    assert [" ".join(each.split()) for each in strip_markup(wikitext)] == expected


def test_a_sentence_with_a_hole_is_dropped_and_counted(listing, demo_folder):
    found = listing(dump(page("The ship carried {{odd|300}} of coal to the port. The baker sold the loaves.")))
    assert (spelt(found), found.tally["sentences dropped: markup left a hole"]) == ([SOLD], 1)


def test_links_and_footnote_marks_leave_no_debris(listing, demo_folder):
    text = escape('The <a href="baker">baker</a> sold the loaves[3] _quickly_.[note 2]')
    assert spelt(listing(json.dumps({"title": "Mill", "text": text}))) == [SOLD]
    assert next(prose([Passage("Take a[i], snake_case and ___.")])).text == "Take a[i], snake_case and ___."


def test_an_indented_bnc_text(listing, demo_folder):
    words = "".join(f"\n  <w>{word}</w>" for word in ["The", "baker", "sold", "the", "loaves"])
    assert spelt(listing(f"<bncDoc><wtext><s>{words}\n  <c>.</c>\n</s></wtext></bncDoc>")) == [SOLD]


def test_a_wrapped_line_that_ends_in_a_title_goes_on():
    lines = ["They asked Mr.", "Brown, and J.", "Smith. 'Why?'", "said he.", "So did I.", "Then we left."]
    assert [each.text for each in paragraphs(lines)] == [" ".join(lines[:4]), *lines[4:]]


@needs_shared
def test_the_treebanks_are_not_refused():
    for path in (SHARED / "treebank").glob("*.conllu*"):
        assert next(iter(Listing(str(path), Config())))["participants"]
