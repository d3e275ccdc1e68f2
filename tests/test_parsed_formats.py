import bz2
import gzip
import lzma
import zipfile
from itertools import pairwise

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora import SHARED, TOY_SENTENCES, clause, conllu, needs_shared, rows
from degsem_core.base.errors import DegsemError
from degsem_core.config import Config, Input, Source
from degsem_core.corpus import blocks
from degsem_core.corpus.discover import list_files
from degsem_core.corpus.pieces import Piece
from degsem_core.corpus.sniff import identify
from degsem_core.events.listing import Listing


def listing(path, **changes):
    return Listing(str(path), Config().updated({"sentences.min_tokens": 1, **changes}))


def events(path, **changes):
    return [
        (event["sentence"], " ".join(f"{each['lexeme']}:{each['role']}" for each in event["participants"]))
        for event in listing(path, **changes)
    ]


def recognise(path):
    return identify(list_files(Source(path=str(path)), Input())[0][0])


def table(sentences, line, before="", after="\n"):
    return "".join(before + "".join(line(*row) + "\n" for row in rows(sentence)) + after for sentence in sentences)


UD1 = [
    "book/NN/4/nsubjpass has=have/VBZ/4/aux been=be/VBN/4/auxpass read/VBN/0/ROOT by/IN/6/case students=student/NNS/4/nmod",
    "boy/NN/5/nsubj who/WP/3/nsubj lives=live/VBZ/1/acl:relcl here/RB/3/advmod wants=want/VBZ/0/ROOT to/TO/7/mark "
    "give/VB/5/xcomp up/RP/7/compound:prt tea/NN/7/dobj and/CC/9/cc cake/NN/9/conj in/IN/13/case Lent/NNP/7/nmod",
]
UD2 = [
    s.replace("nsubjpass", "nsubj:pass").replace("auxpass", "aux:pass").replace("dobj", "obj").replace("nmod", "obl")
    for s in UD1
]
STANFORD = [
    "book/NN/4/nsubjpass has=have/VBZ/4/aux been=be/VBN/4/auxpass read/VBN/0/ROOT by/IN/4/prep students=student/NNS/5/pobj",
    "boy/NN/5/nsubj who/WP/3/nsubj lives=live/VBZ/1/rcmod here/RB/3/advmod wants=want/VBZ/0/ROOT to/TO/7/aux "
    "give/VB/5/xcomp up/RP/7/prt tea/NN/7/dobj and/CC/9/cc cake/NN/9/conj in/IN/7/prep Lent/NNP/12/pobj",
]
MALT = [
    "book/NN/2/SBJ has=have/VHZ/0/ROOT been=be/VBN/2/VC read/VVN/3/VC by/IN/4/LGS students=student/NNS/5/PMOD",
    "boy/NN/5/SBJ who/WP/3/SBJ lives=live/VVZ/1/NMOD here/RB/3/ADV wants=want/VVZ/0/ROOT to/TO/7/VMOD "
    "give/VV/5/OBJ up/RP/7/PRT tea/NN/7/OBJ and/CC/9/CC cake/NN/9/COORD in/IN/7/ADV Lent/NP/12/PMOD",
]
ENHANCED = {
    "boy": "nsubj=5,nsubj=3,nsubj:xsubj=7,nsubj=5",
    "who": "ref=1",
    "students": "nmod:agent=4",
    "wants": "ROOT=0,conj:and=5",
    "cake": "conj:and=9,dobj=7",
    "Lent": "nmod:in=7",
}
PISA = table(
    UD1,
    lambda n, form, lemma, tag, head, label, _: f"{n} {form} {lemma} {tag} O {ENHANCED.get(form, f'{label}={head}')}",
)
SAME_SENTENCES = {
    "conllu-ud2": conllu(*UD2),
    "conllu-ud1": conllu(*UD1),
    "conllu-spacy": conllu(*(s.replace("rcmod", "relcl").replace("4/prep", "4/agent") for s in STANFORD)),
    "conllu-corenlp": table(
        UD1, lambda n, form, lemma, tag, head, label, _: f"{n}\t{form}\t{lemma}\t_\t{tag}\t_\t{head}\t{label}\t_\t_"
    ),
    "corenlp": table(
        UD1, lambda n, form, lemma, tag, head, label, _: f"{n}\t{form}\t{lemma}\t{tag}\tO\t{head}\t{label}"
    ),
    "pisa-spaces": PISA,
    "pisa-tabs": PISA.replace(" ", "\t"),
    "pukwac": '<text id="a">\n'
    + table(
        MALT,
        lambda n, form, lemma, tag, head, label, _: f"{form}\t{lemma}\t{tag}\t{n}\t{head}\t{label}",
        "<s>\n",
        "</s>\n",
    )
    + "</text>\n",
    "depcc": table(
        STANFORD,
        lambda n, form, lemma, tag, head, label, _: (
            f"{n - 1}\t{form}\t{lemma}\t{tag}\t{tag}\t\t{(head or n) - 1}\t{label}\t_\tO"
        ),
        "# sent_id = x\n",
    ),
}
EXPECTED = [
    (0, "book/N:obj read/V:root student/N:nsubj"),
    (1, "boy/N:nsubj live/V:root"),
    (1, "boy/N:nsubj want/V:root"),
    (1, "boy/N:nsubj give_up/V:root tea/N:obj cake/N:obj NAME/N:obl:in"),
]
AS_SAVED = {
    "clean": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: "\ufeff" + text,
    "no final blank line": lambda text: text.rstrip("\n"),
    "a space on separator lines": lambda text: text.replace("\n\n", "\n \n"),
    "extra blank lines": lambda text: "\n\n" + text.replace("\n\n", "\n\n\n"),
    "trailing spaces": lambda text: text.replace("\n", " \n"),
}


@pytest.mark.parametrize("save", AS_SAVED.values(), ids=AS_SAVED)
@pytest.mark.parametrize("name", SAME_SENTENCES)
def test_every_format_gives_the_same_events(tmp_path, name, save):
    (path := tmp_path / "no-extension").write_bytes(save(SAME_SENTENCES[name]).encode())
    assert recognise(path).format == name.partition("-")[0]
    assert events(path) == EXPECTED


@pytest.mark.parametrize(
    "compress", [gzip.compress, bz2.compress, lzma.compress, lambda data: pa.compress(data, "zstd", asbytes=True)]
)
def test_compression_is_recognised_and_truncation_is_refused(tmp_path, compress):
    (path := tmp_path / "corpus").write_bytes(compress(conllu(*UD2).encode()))
    assert events(path) == EXPECTED
    path.write_bytes(compress(conllu(*TOY_SENTENCES * 9).encode())[:-30])
    with pytest.raises(DegsemError, match="corpus cannot be read, and may be truncated"):
        events(path)


def test_folders_globs_and_zips_are_read_and_strays_are_skipped(tmp_path):
    for name in ("a/1", "a/b/2", "a/README.md", "a/.DS_Store", "a/_SUCCESS"):
        (tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / name).write_text(conllu(UD2[0]).rstrip() if name[-1].isdigit() else "Not a corpus.")
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name in ("a/1", "a/b/2", "a/README.md"):
            archive.write(tmp_path / name, name)
    for source in ("a", "a/*", "a.zip"):
        assert events(tmp_path / source) == [EXPECTED[0], (1, EXPECTED[0][1])]
    _, strays = list_files(Source(path=str(tmp_path / "a")), Input())
    assert [url.rpartition("/")[2] for url in strays] == [".DS_Store", "README.md", "_SUCCESS"]


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_undecodable_bytes_name_the_file_and_the_option(tmp_path, encoding):
    (path := tmp_path / "old.conllu").write_bytes(
        conllu(*TOY_SENTENCES * 3, clause("bär", "eat", "café")).encode(encoding)
    )
    with pytest.raises(DegsemError, match=r"old\.conllu is not utf-8.*--encoding"):
        events(path)
    assert events(path, **{"input.encoding": encoding})[-1][1] == "bär/N:nsubj eat/V:root café/N:obj"


def test_tokens_that_look_like_separators(tmp_path):
    (tmp_path / "pisa").write_text(
        "1 ice\xa0cream ice\xa0cream NN O nsubj=2\n2 melts melt VBZ O ROOT=0\n3 sun sun NN O root=2\n"
    )
    assert events(tmp_path / "pisa") == [(0, "ice_cream/N:nsubj melt/V:root")]
    (tmp_path / "wac").write_text(
        "<s>\n<\t<\tSYM\t1\t0\tROOT\ndog\t<unknown>\tNN\t2\t3\tSBJ\nran\trun\tVVD\t3\t0\tROOT\n</s>\n"
    )
    assert events(tmp_path / "wac") == [(0, "dog/N:nsubj run/V:root")]


@pytest.mark.parametrize(
    ("broken", "reason"),
    [
        ("1\tdog\tdog\tNOUN\n\n", "does not have 10 columns"),
        (conllu("dog/NN/9/nsubj runs/VBZ/0/root"), "head is out of range"),
        (conllu("dog/NN/2/nsubj runs/VBZ/1/conj"), "cycle"),
        (conllu("dog/NN/2/nsubj runs/VBZ/3/conj far/RB/1/advmod"), "cycle"),
        (conllu("dog/NN/1/nsubj runs/VBZ/0/root"), "cycle"),
        (conllu("dog/NN/2/nsubj runs/VBZ/0/root").replace("\t2\t", "\tx\t"), "head is not a number"),
        (conllu("dog/NN/2/nsubj runs/VBZ/0/root").replace("2\truns", "5\truns"), "ids are out of order"),
        (conllu("dog/NN/2/nsubj runs/VBZ/0/root").replace("nsubj\t_", "nsubj\t7:nsubj"), "enhanced head"),
    ],
)
def test_a_malformed_sentence_is_skipped_counted_and_shown(tmp_path, broken, reason):
    (tmp_path / "a.conllu").write_text(conllu(UD2[0]))
    (tmp_path / "b.conllu").write_text(conllu(UD2[0]) + broken + conllu(UD2[0]))
    found = listing(tmp_path)
    assert [event["sentence"] for event in found] == [0, 1, 3]
    assert found.tally["sentences dropped: malformed"] == 1
    [fault] = found.faults
    assert "b.conllu" in fault
    assert reason in fault
    assert "'1 dog dog NOUN" in fault


@pytest.mark.parametrize(
    ("content", "format", "message"),
    [
        (SAME_SENTENCES["depcc"], "conllu", "not in the conllu format: it looks like depcc"),
        ("Just some prose.\n", "conllu", "not in the conllu format: it looks like text"),
        (conllu(*UD2).replace("\t", " "), None, "fits no corpus format"),
        ("<html><body>Hello</body></html>", None, "fits no corpus format"),
        ("\0\1\2\3", None, "binary"),
        ("<s>\n1\t2\t3\t4\t5\tx=1\n</s>\n", None, "fits two formats, pisa and pukwac"),
        ("", None, "empty"),
        (conllu(*UD2), "conlu", "Did you mean conllu"),
    ],
)
def test_a_file_that_is_not_its_format_is_refused(tmp_path, content, format, message):
    (tmp_path / "odd").write_text(content)
    with pytest.raises(DegsemError, match=message):
        events(tmp_path / "odd", **{"input.format": format})


@given(
    st.sampled_from(["conllu-ud2", "pukwac", "pisa-spaces"]),
    st.sampled_from(list(AS_SAVED)),
    st.integers(8, 600),
    st.data(),
)
def test_a_split_at_any_offset_loses_and_repeats_no_sentence(tmp_path_factory, name, saved, block, data):
    text = "".join(SAME_SENTENCES[name].replace("tea", f"thé{n}") for n in range(4))
    (path := tmp_path_factory.getbasetemp() / "split").write_bytes(AS_SAVED[saved](text).encode())
    file = recognise(path)
    cuts = sorted(data.draw(st.sets(st.integers(1, file.size - 1), min_size=1, max_size=12)))

    def sentences(pieces):
        texts = [text.decode() for piece in pieces for text in blocks.read_piece(piece)]
        separator = "</s>" if name == "pukwac" else "\n\n"
        return [
            found.split() for text in texts for found in text.replace(" \n", "\n").split(separator) if found.strip()
        ]

    whole = sentences([Piece(file)])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "BLOCK_BYTES", block)
        patch.setattr(blocks, "_STEP_BYTES", 16)
        assert sentences(Piece(file, *bounds) for bounds in pairwise([0, *cuts, None])) == whole
    assert len(whole) >= 8


@needs_shared
@pytest.mark.parametrize(
    ("sample", "format", "event"),
    [
        ("conllu-ud1/en-dev-excerpt.conllu", "conllu", "NAME/N:obl:from come/V:root story/N:nsubj"),
        ("corenlp-conll/biology.conll", "corenlp", None),
        ("pisa/13087", "pisa", "language/N:obj develop/V:root ORGANIZATION/N:nsubj LOCATION/N:obl:from"),
        ("pisa/hello", "pisa", "scientist/N:nsubj discover/V:root star/N:obj telescope/N:obl:with"),
        ("pukwac/ukwac_dep_parsed.gz", "pukwac", "volume/N:nsubj sell/V:root"),
        ("depcc/conll-1000-tokens.csv.gz", "depcc", "find/V:root information/N:obj"),
    ],
)
def test_real_samples(sample, format, event):
    path = SHARED / "formats" / sample
    assert recognise(path).format == format
    found = listing(path)
    assert len(list(found)) >= 5
    assert found.faults == []
    assert event is None or any(event in each for _, each in events(path))
