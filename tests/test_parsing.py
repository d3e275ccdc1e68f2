import json

import pandas as pd
import pytest

from corpora import SHARED, TOY_SENTENCES, conllu, needs_shared
from degsem import DegsemError
from degsem_core import parsers
from degsem_core.config import Parser
from degsem_core.corpus.passages import Passage
from test_raw_formats import BNC, dump, page

TEXT = "Barack Obama visited the old factory in Chicago. The books were written by students. Mice aren't running."
IN_CONTEXT = "There is a cat, and it is black. Let's go. The dog's bowl ain't here, and I'm gonna fill it."


def rows(passage):
    [conllu] = parsers.load(Parser()).parse([passage])
    return [[line.split("\t") for line in sentence.split("\n")] for sentence in conllu.decode().strip().split("\n\n")]


def test_the_adapter_gives_what_spacy_gives(demo_folder):
    import spacy

    expected = [
        [[t.text, t.lemma_, t.pos_, t.tag_, str(0 if t.head == t else t.head.i - s.start + 1), t.dep_] for t in s]
        for s in spacy.load(parsers.resolve(Parser()).model)(f"{TEXT} {IN_CONTEXT}").sents
    ]
    found = rows(Passage(f"{TEXT} {IN_CONTEXT}"))
    assert [[[*row[1:5], *row[6:8]] for row in sentence] for sentence in found] == expected
    assert {row[1]: row[9] for row in found[0] if row[9] != "_"} == {
        "Barack": "NER=PERSON",
        "Obama": "NER=PERSON",
        "Chicago": "NER=GPE",
    }


def test_a_corpus_keeps_its_own_sentence_boundaries(demo_folder):
    assert len(rows(Passage(TEXT))) == 3
    assert len(rows(Passage(TEXT, "sentence"))) == 1


def test_three_corpora_in_one_build_and_no_second_parse(build, demo_folder, tmp_path):
    (tmp_path / "wiki.xml").write_text(dump(page("The '''farmer''' sold the [[cow]] at the market.")))
    (tmp_path / "A00.xml").write_text(BNC.replace("<w>purr</w>", "<w>chase </w><w>mice</w>"))
    words = ["The", "chef", "opened", "the", "café", "in", "the", "town"]
    (tmp_path / "ukwac.xml").write_bytes(
        ("<s>\n" + "".join(f"{word}\tX\t{word}\n" for word in words) + "</s>\n").encode("latin-1")
    )
    (tmp_path / "toy").write_text(conllu(*TOY_SENTENCES))
    sources = [{"path": str(tmp_path / "ukwac.xml"), "encoding": "latin-1", "format": "wacky"}]
    corpora = [tmp_path / name for name in ("wiki.xml", "A00.xml", "toy")]
    outputs = build(corpora, tmp_path / "out", "graph", sources=sources)
    assert {"cow/N", "mouse/N", "café/N", "wrench/N"} <= set(pd.read_parquet((outputs["graph"] / "pairs").url).cue)

    parsed = {path: path.stat().st_mtime_ns for path in (tmp_path / "out").rglob("*.conllu")}
    build(corpora, tmp_path / "out", "graph", sources=sources, events__noun_heads=True, sentences__min_tokens=2)
    assert {path: path.stat().st_mtime_ns for path in (tmp_path / "out").rglob("*.conllu")} == parsed


def test_limit_parses_only_the_first_paragraphs(build, demo_folder, tmp_path):
    (tmp_path / "text").write_text("The farmer sold the cow at the market.\n" * 5000)
    assert build(tmp_path / "text", tmp_path / "out", "events", input__limit=3)["events"].facts["tally"]["events"] == 3


def test_a_parser_is_needed_only_for_raw_text(build, toy_corpus, tmp_path):
    assert build(toy_corpus, tmp_path / "out", "events", parser__model="xx_absent")["events"].facts["tally"]["events"]
    (tmp_path / "text").write_text("Some prose.")
    with pytest.raises(DegsemError, match="Run: degsem install-parser xx_absent"):
        build(tmp_path / "text", tmp_path / "out", add=True, parser__model="xx_absent")


@pytest.mark.slow
def test_a_document_of_two_million_characters(build, tmp_path):
    (tmp_path / "big").write_text(json.dumps({"text": "The farmer sold the cow at the market. " * 52_000}))
    assert build(tmp_path / "big", tmp_path / "out", "events")["events"].facts["tally"]["events"] == 52_000


SAMPLES = [
    *["conllu-ud1", "corenlp-conll/biology.conll", "corenlp-conll/no-parse.conll", "depcc", "pisa", "pukwac"],
    *[
        "wikiextractor/doc",
        "wikiextractor/json",
        "wikipedia-xml/multistream.xml.bz2",
        "wikipedia-xml/enwiki-table-markup.xml.bz2",
    ],
]


@needs_shared
@pytest.mark.parametrize(
    "sample", [pytest.param(name, marks=[pytest.mark.slow] * ("wiki" in name)) for name in SAMPLES]
)
def test_every_english_sample_reaches_a_graph(build, demo_folder, tmp_path, sample):
    verbless = "no-parse" in sample  # four headings of a legal notice, whose only events have noun heads
    outputs = build(
        SHARED / "formats" / sample, tmp_path, "graph", input__shard_bytes=60_000, events__noun_heads=verbless
    )
    assert outputs["graph"].facts["tables"]["pairs"]["rows"] >= 2
    assert outputs["events"].facts["tally"]["sentences dropped: malformed"] == 0


def test_a_recogniser_that_listens_to_the_shared_network_sees_whole_texts(demo_folder, tmp_path):
    """As en_core_web_trf's does. This one is trained on the spot."""
    import spacy
    from spacy.training import Example

    nlp = spacy.load("en_core_web_md", exclude=["ner"])
    listener = {"@architectures": "spacy.Tok2VecListener.v1", "width": 96, "upstream": "tok2vec"}
    recogniser = nlp.add_pipe("ner", config={"model": {"tok2vec": listener}})
    text, entities = "Then Obama visited the factory in Chicago.", [(5, 10, "PERSON"), (34, 41, "GPE")]
    examples = [Example.from_dict(nlp.make_doc(text), {"entities": entities})]
    recogniser.initialize(lambda: examples, nlp=nlp)
    nlp._link_components()
    optimiser, frozen = nlp.create_optimizer(), [name for name in nlp.pipe_names if name != "ner"]
    for _ in range(30):
        nlp.update(examples, sgd=optimiser, exclude=frozen, annotates=["tok2vec"])
    nlp.to_disk(tmp_path)
    [conllu] = parsers.load(Parser(model=str(tmp_path))).parse([Passage(text)])
    assert [line.split("\t")[9] for line in conllu.decode().split("\n") if "NER" in line] == ["NER=PERSON", "NER=GPE"]


def test_the_summary_counts_prose_and_not_markup(build, demo_folder, tmp_path):
    (tmp_path / "wiki.xml").write_text(dump(page("The <b>farmer</b> sold the [[cow]].<ref>{{cite|A long note}}</ref>")))
    assert build(tmp_path / "wiki.xml", tmp_path / "out", "parse")["parsed"].facts["characters"] == len(
        "The farmer sold the cow."
    )
