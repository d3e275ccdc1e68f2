import bz2
import json
from itertools import pairwise
from xml.sax.saxutils import escape

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora import SHARED, needs_shared
from degsem_core.base import limits
from degsem_core.base.errors import DegsemError
from degsem_core.config import Input, Source
from degsem_core.corpus.discover import list_files
from degsem_core.corpus.passages import Passage, fit_for_parser
from degsem_core.corpus.pieces import Piece
from degsem_core.corpus.raw import prose, read_passages
from degsem_core.corpus.sniff import identify


def recognise(path, encoding="utf-8"):
    return identify(list_files(Source(path=str(path)), Input(encoding=encoding))[0][0])


def texts(path, encoding="utf-8"):
    return [passage.text for passage in prose(read_passages(Piece(recognise(path, encoding))))]


def page(text, namespace=0, extra=""):
    body = f'<text xml:space="preserve">{escape(text)}</text>' if text else "<text/>"
    return f"<page><title>T</title><ns>{namespace}</ns>{extra}<revision>{body}</revision></page>\n"


def dump(*pages, version="0.11"):
    return f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-{version}/">\n{"".join(pages)}</mediawiki>\n'


ARTICLE = """{{Infobox|name=LEAK}}
'''Cats''' ({{IPA|LEAK}}) chase [[mouse|mice]]<ref name="a">LEAK ''x</ref> and [[bird]]s.<!-- LEAK -->
[[File:Cat.jpg|thumb|A [[LEAK]] caption]]
== LEAK ==
{| class="wikitable"
| LEAK || LEAK
|}
* LEAK
Dogs &amp; wolves [http://example.org howl].
[[Category:LEAK]]
"""
BNC = """<?xml version="1.0"?><bncDoc xml:id="A00"><teiHeader><s><w>Header </w></s></teiHeader><stext><u>
<s n="1"><w c5="NN2" hw="cat" pos="SUBST">Cats </w><mw><w>of </w><w>course </w></mw><w>do</w><w>n't </w><!-- <w>LEAK</w> -->
<hi><w>bark</w></hi><c>. </c><w>They </w><w>purr</w></s><s n="2"><unclear/><gap/></s></u></stext></bncDoc>"""
TWO = ["Cats chase mice and birds.", "Dogs & wolves howl."]
SAMPLES = {
    "wikipedia": (
        dump(page(ARTICLE), page("LEAK.", 1), page("LEAK.", extra="<redirect/>"), page("#redirect [[LEAK]]"), page("")),
        TWO,
    ),
    "wikipedia-old": (dump(page(ARTICLE), version="0.8"), TWO),
    "wikiextractor": (
        '<doc id="1" title="Cats &amp; dogs">\nCats &amp; dogs\n\nCats chase mice and birds.\nDogs &amp; wolves howl.\n</doc>\n',
        TWO,
    ),
    "jsonl-wikiextractor": (
        json.dumps({"title": "Cat", "text": "Cat\n\nCats chase mice and birds.\nDogs &amp; wolves howl."}),
        TWO,
    ),
    "jsonl": (f'{{"Text": "{TWO[0]}"}}\n\n{{"text": null}}\n{{"text": "{TWO[1]}"}}\n', TWO),
    "text": ("A title\n\nCats chase\nmice and\tbirds.\nDogs & wolves howl.", ["A title", *TWO]),
    "bnc": (BNC, ["Cats of course don't bark. They purr"]),
    "wacky": (
        '<text id="x">\n<s>\n1\tCD\t@card@\n<\tSYM\t<\nnull\tNN\tnull\n</s>\n<s>\nYes\tUH\tyes\n</s>\n</text>\n',
        ["1 < null", "Yes"],
    ),
    "unparsed-conll": (
        "1\tCats\tcat\tNNS\tO\t_\t_\n2\t-LRB-\t-lrb-\t-LRB-\tO\t_\t_\n\n1\tYes\tyes\tUH\tO\t_\t_\n",
        ["Cats (", "Yes"],
    ),
}


@pytest.mark.parametrize("windows", [False, True])
@pytest.mark.parametrize("name", SAMPLES)
def test_only_prose_reaches_the_parser(tmp_path, name, windows):
    content, expected = SAMPLES[name]
    (path := tmp_path / "sample").write_bytes(
        ("\ufeff" + content.replace("\n", "\r\n") if windows else content).encode()
    )
    assert name.startswith(recognise(path).format)
    assert texts(path) == expected


def test_parquet_needs_a_text_column(tmp_path):
    pq.write_table(pa.table({"id": [1, 2, 3], "text": [TWO[0], None, TWO[1]]}), tmp_path / "good")
    assert texts(tmp_path / "good") == TWO
    pq.write_table(pa.table({"body": TWO}), tmp_path / "bad")
    with pytest.raises(DegsemError, match="no field called text, only: body"):
        texts(tmp_path / "bad")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"text": "Fine."}\n{"text": "Cut', "line 2, is not JSON"),
        ('{"text": ["a"]}', "line 1, is not an object whose text is a string"),
        (dump(page("One."), page("Two."))[:-40], "truncated"),
        (dump(page("One.")).replace("</mediawiki>", ""), "truncated"),
        (BNC[:-30], "not well-formed"),
        ('<!DOCTYPE bncDoc [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><bncDoc>&b;</bncDoc>', "declares the XML entity"),
        ("<bncDoc>" + "<a>" * 100_000, "nests XML more than 200 deep"),
        (dump(page("{{a|" * 3000 + "x" + "}}" * 3000)), None),
    ],
    ids=range(8),
)
def test_damaged_and_hostile_files(tmp_path, content, message):
    (tmp_path / "bad").write_text(content)
    if message is None:
        assert texts(tmp_path / "bad") == []
    else:
        with pytest.raises(DegsemError, match=message):
            texts(tmp_path / "bad")


@given(st.booleans(), st.data())
def test_a_dump_split_at_any_offset_loses_and_repeats_no_page(tmp_path_factory, compressed, data):
    expected = [f"Page {number} is about café." for number in range(12)]
    content = dump(*map(page, expected)).encode()
    if compressed:
        # Streams end anywhere, as pbzip2 writes them, and not only between pages.
        ends = sorted(data.draw(st.sets(st.integers(1, len(content) - 1), max_size=8)))
        content = b"".join(bz2.compress(content[start:end]) for start, end in pairwise([0, *ends, None]))
    (path := tmp_path_factory.getbasetemp() / "dump").write_bytes(content)
    cuts = sorted(data.draw(st.sets(st.integers(1, len(content) - 1), max_size=12)))
    pieces = [Piece(recognise(path), *bounds) for bounds in pairwise([0, *cuts, None])]
    assert [passage.text for piece in pieces for passage in read_passages(piece)] == expected


def test_a_huge_paragraph_is_cut_between_sentences():
    pieces = [piece.text for piece in fit_for_parser(Passage("The cat chased the mouse. " * 80_000))]
    assert max(map(len, pieces)) <= limits.PASSAGE_CHARACTERS
    assert all(piece.startswith("The cat") and piece.endswith("mouse.") for piece in pieces)
    assert sum(piece.count("cat") for piece in pieces) == 80_000


@needs_shared
def test_the_german_sample_keeps_its_umlauts():
    path = SHARED / "formats/wacky-vertical/dewac.txt"
    with pytest.raises(DegsemError, match=r"dewac\.txt.*--encoding"):
        texts(path)
    assert "Episodenführer" in texts(path, "latin-1")[0]


@needs_shared
@pytest.mark.parametrize("name", ["multistream.xml.bz2", "enwiki-table-markup.xml.bz2"])
def test_no_markup_leaks_from_real_dumps(name):
    text = "\n".join(texts(SHARED / "formats/wikipedia-xml" / name))
    assert len(text) > 20_000
    assert not [mark for mark in ("{{", "[[", "<ref", "{|", "||", "thumb|", "&nbsp;", "'''", "style=") if mark in text]
