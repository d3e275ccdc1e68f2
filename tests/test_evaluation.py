import functools
import http.server
import random
import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import kruskal, spearmanr
from sklearn.metrics import average_precision_score

from corpora import SHARED, needs_shared
from degsem import DegsemError
from degsem.evaluation import catalogue, metrics
from degsem.evaluation.tasks import TASKS
from oracle import VECTORS, cos

RELPRON = """\
OBJ book_N: paper_N that student_N read_V
OBJ book_N: paper_N that advisor_N write_V
OBJ thesis_N: paper_N that advisor_N check_V
OBJ thesis_N: paper_N that student_N write_V
SBJ mechanic_N: man_N that repair_V car_N
SBJ mechanic_N: man_N that check_V engine_N
SBJ student_N: man_N that read_V book_N
OBJ student_N: man_N that dog_N bite_V
SBJ pupil_N: man_N that write_V paper_N
"""
TSS = [
    ("student", "read", "book", "advisor", "read", "paper", 6.5),
    ("student", "write", "thesis", "advisor", "write", "book", 5),
    ("dog", "bite", "man", "mechanic", "repair", "car", 1),
    ("man", "drive", "car", "mechanic", "check", "engine", 3.25),
    ("xxx", "yyy", "zzz", "dog", "bite", "man", 4),
]
HEADER = ("subject1", "verb1", "object1", "subject2", "verb2", "object2", "score")


def sheet(rows, delimiter="\t"):
    return "".join(delimiter.join(map(str, row)) + "\n" for row in rows)


@pytest.fixture
def file(tmp_path):
    def file(text, name="data"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return file


def addition_map(lines, among=lambda line, term: True):
    words = [[word.rstrip(":")[:-2] for word in line.split() if "_" in word] for line in lines]
    precisions = []
    for term in {each[0] for each in words}:
        kept = [each for each, line in zip(words, lines, strict=True) if among(line, term)]
        if any(relevant := [each[0] == term for each in kept]):
            precisions.append(
                average_precision_score(
                    relevant, [cos(VECTORS[term], sum(map(VECTORS.get, each[1:]))) for each in kept]
                )
            )
    return np.mean(precisions)


@given(
    st.lists(st.tuples(st.booleans(), st.integers(0, 4)), min_size=3).filter(lambda rows: any(row[0] for row in rows))
)
def test_the_metrics_agree_with_the_libraries_even_with_ties(rows):
    relevant, scores = np.array([row[0] for row in rows]), np.array([row[1] for row in rows], float)
    with_gaps = np.where(scores == 0, np.nan, scores)
    assert metrics.average_precision(relevant, with_gaps) == pytest.approx(average_precision_score(relevant, scores))
    if np.ptp(scores) and not relevant.all():
        assert metrics.spearman(relevant, with_gaps) == pytest.approx(spearmanr(relevant, scores)[0])


def test_relpron_and_its_grid(toy, file):
    result = toy.evaluate("relpron", file(RELPRON), "thesis").to_dict()
    assert (result["items"], result["coverage"], len(result["per_item"])) == (9, 1, 9)
    assert [row["words"] for row in result["grid"]] == ["verb", "arg", "hn+verb", "hn+arg", "verb+arg", "hn+verb+arg"]
    assert (
        result["grid"][-1]["LM"]
        == result["against_addition"]["addition"]
        == pytest.approx(addition_map(RELPRON.splitlines()))
    )
    assert result["grid"][-1]["LM+AC"] == result["score"]
    assert result["per_item"][0]["score"] == pytest.approx(
        toy.fit("paper:obj student:nsubj read:root", "book:obj", "thesis")["score"]
    )
    assert result["interval"][0] <= result["score"] <= result["interval"][1]


@pytest.mark.parametrize(
    ("task", "text", "composer"),
    [("relpron", RELPRON, "verb"), ("relpron", RELPRON, "events"), ("tss", sheet(TSS * 2), "thesis")],
)
def test_nothing_depends_on_the_order_of_the_file(toy, file, task, text, composer):
    def summary(lines):
        result = toy.evaluate(task, file("\n".join(lines)), composer)
        return result.score, result.interval, result.against_addition

    assert summary(text.splitlines()) == summary(random.Random(1).sample(text.splitlines(), text.count("\n")))


def test_a_clear_gain_over_addition_is_significant_and_the_seed_decides_the_interval(toy, file):
    pairs = [
        (f"{a}:nsubj {v}:root", f"{b}:nsubj read:root")
        for a in ("dog", "man", "car")
        for b in ("pen", "lamp")
        for v in ("bite", "feed", "check", "write")
    ]
    path = file(sheet((*pair, cos(VECTORS[pair[0].split()[1][:-5]], VECTORS["read"])) for pair in pairs))
    test = toy.evaluate("pairs", path, "verb").against_addition
    assert test["difference"] == pytest.approx(1 - test["addition"])
    assert test["p"] < 0.01
    assert (
        toy.evaluate("pairs", path, seed=1).interval
        == toy.evaluate("pairs", path, seed=1).interval
        != toy.evaluate("pairs", path).interval
    )


SAVED_AS = {
    "tabs": sheet([HEADER, *TSS]),
    "spaces without a header": sheet(TSS, " "),
    "excel": "\ufeff" + sheet([HEADER, *TSS], ",").replace("\n", "\r\n") + ",,,,,,\r\n",
    "decimal commas": sheet([HEADER, *TSS], ";").replace(".", ","),
    "a title and empty rows": "Transitive sentences\n\n" + sheet([HEADER, *TSS]).replace("\n", "\n\n"),
    "capitals and padding": sheet([HEADER, *TSS], " , ").upper(),
    "columns in another order": sheet(row[::-1] for row in [HEADER, *TSS]),
}


@pytest.mark.parametrize("text", SAVED_AS.values(), ids=SAVED_AS)
def test_an_item_without_a_score_ranks_last_however_the_file_was_saved(toy, file, text):
    scores = [cos(sum(map(VECTORS.get, row[:3])), sum(map(VECTORS.get, row[3:6]))) for row in TSS[:4]]
    result = toy.evaluate("tss", file(text), "addition")
    assert (result.score, result.coverage, result.items) == pytest.approx(
        (spearmanr([*scores, -9], [row[6] for row in TSS])[0], 0.8, 5)
    )


def test_word_similarity_drops_unknown_pairs(toy, file):
    rows = [("book", "paper", 9), ("dog", "man", 5), ("car", "pen", 1), ("read", "write", 7)]
    expected = spearmanr([cos(VECTORS[a], VECTORS[b]) for a, b, _ in rows], [row[2] for row in rows])[0]
    result = toy.evaluate("wordsim", file(sheet([*rows, ("book", "zzz", 10)])))
    assert (result.score, result.coverage) == pytest.approx((expected, 0.8))


def test_thematic_fit_tasks(toy, file):
    rows = [("mechanic", "repair", "car", tool, rating) for tool, rating in (("wrench", 7), ("pen", 2), ("library", 1))]
    result = toy.evaluate("dtfit", file(sheet([("SUBJECT", "VERB", "OBJECT", "INSTRUMENT", "mean_rat"), *rows])))
    assert list(result.per_item.score) == list(
        toy.fit("mechanic:nsubj repair:root car:obj", [f"{row[3]}:obl" for row in rows]).score
    )
    items = "agent,verb,cong_patient,incong_patient\nadvisor,check,thesis,engine\nmechanic,check,thesis,engine\nman,check,zzz,yyy\nman,feed,dog,zzz\n"
    result = toy.evaluate("bicknell", file(items))
    assert (list(result.per_item.score), result.score, result.coverage) == ([1, 0, 0.5, 1], 0.625, 0.5)


@pytest.mark.parametrize(
    ("task", "text", "line"),
    [
        ("relpron", RELPRON + "\nOBJ book_N: paper_N student_N\n", 11),
        ("relpron", "SBJ book_N: paper_N that student_N read_V\n", 1),
        ("tss", sheet([HEADER, TSS[0], TSS[1][:4], TSS[2]]), 3),
        ("tss", sheet([(*TSS[0][:6], "high"), *TSS]), 1),
        ("wordsim", "a b 1\nc d nan\n", 2),
        ("dtfit", "verb\tobject\trating\nread\t\t3\n", 2),
        ("pairs", 'a,b,score\nx,y,1\n"x,y,2\n', 3),
    ],
)
def test_a_malformed_row_is_refused_with_its_line(toy, file, task, text, line):
    with pytest.raises(DegsemError, match=f"data, line {line}: "):
        toy.evaluate(task, file(text))


def test_a_sweep_is_a_table_of_single_runs(cli, toy, toy_folder, file):
    path = file(RELPRON)
    rows = cli(
        "sweep",
        toy_folder,
        "relpron",
        path,
        "--composer",
        "thesis",
        "--vary",
        "list_size=1,50",
        "--vary",
        "reweight=none,both",
        "--json",
    ).json
    assert [(row["list_size"], row["reweight"]) for row in rows] == [
        (1, "none"),
        (1, "both"),
        (50, "none"),
        (50, "both"),
    ]
    assert rows[1]["score"] == toy.evaluate("relpron", path, "thesis", list_size=1, reweight="both").score


def analysis(cli, *arguments):
    return {table["title"].partition(":")[0]: table["rows"] for table in cli("analyze", *arguments, "--json").json}


def test_error_analysis(cli, toy_folder, file):
    tables, lines = analysis(cli, toy_folder, file(RELPRON)), RELPRON.splitlines()

    def cell(table, row, column):
        return next(each[column] for each in tables[table] if next(iter(each.values())) == row)

    assert cell("Tables 7.1 to 7.3", "LM object", "hn+verb+arg") == pytest.approx(
        addition_map(lines, lambda line, term: line[:3] == "OBJ")
    )
    same_head = addition_map(lines, lambda line, term: (": paper" in line) == (term in ("book", "thesis")))
    assert cell("Table 7.7", "LM hn+verb+arg", "overall") == pytest.approx(same_head)
    assert cell("Table 7.6", "AC verb", "paper") == pytest.approx(4 / 9)
    assert cell("Table 7.5", "paper", "among terms") == pytest.approx(cos(VECTORS["book"], VECTORS["thesis"]))
    assert cell("Table 7.4", "verb+arg AC heard", "object") == cell("Tables 7.1 to 7.3", "AC object", "verb+arg")
    assert ("pupil", "paper that student read", "book") in [tuple(row.values())[:3] for row in tables["Table 7.8"]]


def test_drawing_items_and_analysing_their_ratings(cli, toy_folder, file):
    path = file(RELPRON)
    items = cli("draw-items", path, "--json").json
    assert len({tuple(item.values()) for item in items}) == 18
    assert all(item["property"].startswith("paper") == (item["term"] in ("book", "thesis")) for item in items)

    true = {" ".join(line.replace("_N", "").replace("_V", "").split()[1:]) for line in RELPRON.splitlines()}
    rated = [(item, f"{item['term']}: {item['property']}" in true, 1 + number % 6) for number, item in enumerate(items)]
    rows = [(*list(item.values())[:3], rating + extra) for item, _, rating in rated for extra in (0, 1)]
    tables = analysis(cli, toy_folder, path, "--ratings", file(sheet([items[0], *rows], ","), "ratings.csv"))
    by_head = [
        [rating for item, is_true, rating in rated if is_true and item["property"].startswith(head)]
        for head in ("man", "paper")
    ]
    assert (tables["Table 6.5"][0]["H"], tables["Table 6.5"][0]["p"]) == pytest.approx(tuple(kruskal(*by_head)))
    assert (
        tables["Table 7.9"][0]["true"]
        == len(tables["Table 7.10"])
        == sum(is_true and rating <= 3 for _, is_true, rating in rated)
    )
    scores = [
        cos(VECTORS[item["term"]], sum(VECTORS[word] for word in item["property"].split() if word != "that"))
        for item in items
    ]
    assert tables["Table 6.11"][-1]["LM"] == pytest.approx(spearmanr(scores, [rating for *_, rating in rated])[0])


def test_a_benchmark_is_fetched_by_name_and_checked(toy, tmp_path, monkeypatch, capsys):
    source = "owner/repo/0123/VO+S.txt"
    (served := tmp_path / "served" / source).parent.mkdir(parents=True)
    entry = catalogue.Dataset("toy", "relpron", "Someone 2020", source, catalogue.checksum(RELPRON.encode()))
    monkeypatch.setattr(catalogue, "catalogue", lambda: {"toy": entry})
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("DEGSEM_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        with pytest.raises(DegsemError, match=r"could not be fetched.*404"):
            toy.evaluate("relpron", "toy")
        served.write_text(RELPRON + "\n")
        with pytest.raises(DegsemError, match="does not match the checksum"):
            toy.evaluate("relpron", "toy")
        served.write_text(RELPRON)
        assert toy.evaluate("relpron", "toy").to_dict()["citation"] == "Someone 2020"
        server.shutdown()
    assert "Please cite Someone 2020" in capsys.readouterr().err
    assert toy.evaluate("relpron", "toy").items == 9, "from the cache"


SIZES = {
    "relpron-dev": 518,
    "relpron-test": 569,
    "relpron-all": 1087,
    "tss": 108,
    "tss-judgements": 2603,
    "gs2011": 2500,
    "sick-trial": 500,
}
SIZES |= {
    "dtfit-patients": 806,
    "dtfit-verbs": 388,
    "dtfit-locations": 300,
    "dtfit-instruments": 200,
    "dtfit-times": 200,
}
SIZES |= {
    "dtfit-recipients": 210,
    "bicknell": 64,
    "rg": 65,
    "ws": 353,
    "ws-sim": 203,
    "ws-rel": 252,
    "yp": 130,
    "mturk": 771,
}
SIZES |= {"rw": 2034, "men": 3000, "simlex": 999, "simverb": 3500}
SIZES |= {"events-adapt": 514, "dtfit-sentences": 395, "sp10k-subjects": 2000, "sp10k-objects": 2000, "cloze": 1059}
SIZES |= {"pado": 375, "mcrae": 1444, "greenberg": 720, "ferretti-instruments": 248, "ferretti-locations": 277}
SIZES |= {"pep3k-valid": 1531, "pep3k-test": 1531, "hard-similarity": 115, "hard-similarity-extended": 1000}


@needs_shared
def test_every_public_file_is_read_as_it_is():
    data = {
        name: TASKS[task].read(path) for name, (task, path) in catalogue.gather([str(SHARED / "benchmarks")]).items()
    }
    assert {name: len(getattr(items, "items", items)) for name, items in data.items()} == SIZES
    assert data["simlex"][0] == ("old/J", "new/J", 1.58)
    assert data["simverb"][0] == ("take/V", "remove/V", 6.81)
    assert data["men"][0] == ("sun/N", "sunlight/N", 50)
    assert list(data["dtfit-times"].reading.columns) == ["SUBJECT", "VERB", "OBJECT", "TIME"]
