"""Readers either read a damaged file or refuse it by name. HYPOTHESIS_PROFILE=fuzz tries far more."""

import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from degsem.evaluation.tasks import TASKS
from degsem.reading.stimuli import read_pairs
from degsem_core.base.errors import DegsemError
from degsem_core.config import Events, Sentences
from degsem_core.corpus.parsed import read_tokens
from degsem_core.corpus.raw import READERS
from degsem_core.events.extract import extract
from degsem_core.stages.vectors.importing import import_vectors
from test_parsed_formats import SAME_SENTENCES, listing
from test_raw_formats import SAMPLES, recognise, texts

SNIPPETS = [
    *(bytes([byte]) for byte in b'\t\n\r 0129_|:=,.-<>/#"{}&\0\xff'),
    b"",
    b"99999999999",
    b"conj",
    b"VC",
    b"\n\n",
    "²İ".encode(),
]
edits = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 6), st.sampled_from(SNIPPETS)), min_size=1, max_size=6)


def damage(folder, text, edits):
    data = text.encode()
    for share, removed, inserted in edits:
        at = int(share * len(data))
        data = data[:at] + inserted + data[at + removed :]
    (path := folder.getbasetemp() / "fuzzed").write_bytes(data)
    return path


@contextlib.contextmanager
def read_or_refused_by_name():
    try:
        yield
    except DegsemError as error:
        assert "fuzzed" in str(error)


@given(st.sampled_from(sorted(SAME_SENTENCES)), edits)
def test_parsed_formats(tmp_path_factory, name, edits):
    format = name.partition("-")[0]
    with read_or_refused_by_name():
        found = listing(damage(tmp_path_factory, SAME_SENTENCES[name], edits), **{"input.format": format})
        assert all(len(event["participants"]) >= 2 for event in found)
        fates = [
            count for fate, count in found.tally.items() if fate.startswith(("sentences kept", "sentences dropped"))
        ]
        assert sum(fates) == found.tally["sentences read"]


@given(st.sampled_from(sorted(SAMPLES)), edits)
def test_raw_formats(tmp_path_factory, name, edits):
    with read_or_refused_by_name():
        path = damage(tmp_path_factory, SAMPLES[name][0], edits)
        if recognise(path).format in READERS:
            assert not any("\n" in text or "\t" in text or not text for text in texts(path))


LABELS = "nsubj nsubjpass dobj conj xcomp relcl acl prep pobj agent auxpass case prt nmod amod VC SBJ PMOD NMOD COORD"
tokens = st.tuples(
    st.sampled_from(["dog", "who", "by", "be"]),
    st.sampled_from(["NN", "VBN", "VBZ", "IN", "JJ"]),
    st.sampled_from(LABELS.split()),
)


@given(
    st.sampled_from(["corenlp", "pukwac", "pisa"]),
    st.lists(tokens, min_size=1, max_size=12),
    st.randoms(use_true_random=False),
)
def test_the_rules_take_any_tree(format, words, random):
    order = random.sample(range(1, len(words) + 1), len(words))
    heads = {token: random.choice([*order[:place]] or [0]) for place, token in enumerate(order)}
    line = {
        "corenlp": "{0}\t{1}\t{1}\t{2}\tO\t{4}\t{3}",
        "pukwac": "{1}\t{1}\t{2}\t{0}\t{4}\t{3}",
        "pisa": "{0} {1} {1} {2} O {3}={4}",
    }
    text = "\n".join(line[format].format(number, *word, heads[number]) for number, word in enumerate(words, 1))
    found = extract(read_tokens(f"{text}\n\n{text}".encode(), format), Events(noun_heads=True)).within(
        Sentences(min_tokens=1)
    )
    rows = found.table().to_pylist()
    assert found.tally["sentences kept"] == 2
    assert [{**row, "sentence": 0} for row in rows if row["sentence"]] == [row for row in rows if not row["sentence"]]
    assert all((row["role"] == "root") == (row["head"] == row["token"]) for row in rows)


TABLES = {
    "relpron": "OBJ book_N: paper_N that student_N read_V\nSBJ dog_N: man_N that bite_V man_N\n",
    "tss": "subject1,verb1,object1,subject2,verb2,object2,score\na,b,c,d,e,f,1\nb,c,d,e,f,g,2.5\n",
    "gs2011": "participant verb subject object landmark input hilo\np a b c d 4 HIGH\n",
    "pairs": 'a\tb\tscore\n"x y"\tz\t1\n',
    "wordsim": "sun-n moon-n 3\nred-j blue-j 2\n",
    "dtfit": "SUBJECT;VERB;OBJECT;mean_rat\na;b;c;1,5\n",
    "bicknell": "agent,verb,cong_patient,incong_patient\na,b,c,d\n",
}


@given(st.sampled_from(sorted(TABLES)), edits)
def test_benchmark_files(tmp_path_factory, task, edits):
    path = damage(tmp_path_factory, TABLES[task], edits)
    with read_or_refused_by_name():
        assert TASKS[task].read(path)
    with read_or_refused_by_name():
        first, second = read_pairs(path)
        assert len(first) == len(second) > 0


@pytest.mark.filterwarnings("ignore:overflow")
@given(
    st.sampled_from(["2 3\ncat 1.5 2 3\ndog 4 5 6\n", "cat 1 2 3\nhot dog 4 5 6\n", "1 2\ncat \0\0\0A\0\0\0B\n"]), edits
)
def test_vector_files(tmp_path_factory, text, edits):
    with read_or_refused_by_name():
        space, _ = import_vectors(str(damage(tmp_path_factory, text, edits)))
        assert len(space.keys) == len(space.vectors)
