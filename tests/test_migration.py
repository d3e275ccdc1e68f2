"""What the released code stored still opens, answers as it did, and can be added to."""

import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

import degsem
import oracle
from corpora import TOY_SENTENCES, clause, conllu, participants
from degsem import DegsemError
from degsem_core.model.layout import Writer
from processes import DEGSEM, ROOT, environment, run, succeed

FORMAT_1 = "c54938f"
# Run by the released code and by today's.
ASK = """
import json, sys, degsem
model, context = degsem.load(sys.argv[1]), ["student:nsubj read:root", "pupil:nsubj check:root office:obl:in"]
tables = [model.table(name) for name in ("lexemes", "roles", "pairs", "hyperedges-3", "hyperedges-4", "neighbors")]
tables += [model.table("phrases").explode("vector").astype({"vector": float}), model.expect(context)]
tables += [model.neighbors(["book", "thesis"], **options) for options in ({}, {"similar": True}, {"role": "obj", "target": "root"})]
for composer in ("thesis", "erk-pado", "copy-object", "fplf"):
    tables += [model.fit(context, "thesis:obj", composer), model.similarity(context, "Advisors:nsubj wrote:root", composer)]
    tables.append(model.expect(context, "obj", composer=composer))
tables.append(model.expect(context, "obj")[["lexeme", "score"]])
tables.append(model.fit(context, "thesis:obj")[["score", "lm", "ac"]])
print(json.dumps([table.to_dict("list") for table in tables]))
"""


def answers(folder, **options):
    return [pd.DataFrame(table) for table in json.loads(succeed(sys.executable, "-c", ASK, folder, **options))]


def assert_same(found, expected):
    for ours, theirs in zip(found, expected, strict=True):
        pd.testing.assert_frame_equal(ours, theirs, atol=1e-5)


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """A build by the released code, whose corpus is gone, and that code's answers."""
    folder = tmp_path_factory.mktemp("released")
    if not shutil.which("git") or run("git", "archive", FORMAT_1, "-o", folder / "code.tar", cwd=ROOT).returncode:
        pytest.skip(f"this checkout's history lacks {FORMAT_1}")
    succeed("tar", "xf", "code.tar", cwd=folder)
    (folder / "old.conllu").write_text(conllu(*TOY_SENTENCES))
    (folder / "v").write_text("".join(f"{word} {' '.join(map(str, row))}\n" for word, row in oracle.VECTORS.items()))
    options = {"cwd": folder, "env": environment(PYTHONPATH=f"{folder}:{folder / 'scorer'}")}
    settings = ["--vectors", "v", "--set", "vocabulary.min_count=1"]
    succeed(*DEGSEM, "build", "old.conllu", "--out", "build", *settings, **options)
    (folder / "old.conllu").unlink()
    assert json.loads((folder / "build/model/manifest.json").read_text())["format_version"] == 1
    return folder / "build", answers(folder / "build", **options)


@pytest.fixture
def lone(released, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return shutil.copytree(released[0] / "model", tmp_path / "lone")


def test_a_lone_model_answers_as_before_and_its_files_stay(released, lone, tmp_path, capsys):
    before = contents(lone)
    assert_same(answers(lone), released[1])
    assert before.items() < contents(lone).items()
    info = degsem.load(lone).info()
    assert not capsys.readouterr().err, "it is converted once"
    assert info["format_version"] == 2
    assert len(pd.read_parquet(info["tables"]["pairs"])) == len(oracle.PAIRS)

    shutil.move(lone / "format-2", tmp_path / "converted")
    shutil.rmtree(lone)
    assert_same(answers(tmp_path / "converted"), released[1])


def test_it_can_be_packed(lone, tmp_path):
    (model := degsem.load(lone)).pack(tmp_path / "packed")
    pd.testing.assert_frame_equal(degsem.load(tmp_path / "packed").neighbors("book/N"), model.neighbors("book/N"))


def test_a_build_opens_and_takes_another_corpus(cli, spark_context, released, tmp_path):
    out = shutil.copytree(released[0], tmp_path / "build")
    assert_same(answers(out), released[1])
    asked = cli("fit", out, "read:root", "book:obj", "--json")
    assert (asked.json["surprisal"], "degsem build --out DIR" in asked.err) == (None, True)
    (tmp_path / "new.conllu").write_text(conllu(*[clause("cat", "read", "sign")] * 3))
    assert not cli("build", tmp_path / "new.conllu", "--out", out, "--add").failure
    events = [*oracle.TOY, *[participants("cat", "read", "sign")] * 3]
    assert degsem.load(out).fit("read:root", "sign:obj")["surprisal"] > 0
    pairs = degsem.load(out).table("pairs")
    assert {(((row[0], row[1]),), (row[3], row[2])): row[4] for row in pairs.values} == {
        pair: row[0] for pair, row in oracle.weighted(events, 2).items()
    }
    assert len(list((out / "model").iterdir())) == 2, "the manifest and one folder: both older models are gone"


def test_building_again_upgrades_without_reading_or_training_vectors(cli, spark_context, released, tmp_path):
    done = cli("build", "--out", shutil.copytree(released[0], tmp_path / "build"))
    assert all(f"{stage}: up to date" in done.err for stage in ("events", "lemmas", "vectors")), done.err
    assert cli("info", tmp_path / "build", "--json").json["format_version"] == 2


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_conversion_that_fails_leaves_the_original_and_is_done_again(released, lone, monkeypatch, fault):
    def fail(*_):
        raise fault

    before = contents(lone)
    with monkeypatch.context() as patch:
        patch.setattr(Writer, "top_lists", fail)
        with pytest.raises(DegsemError if isinstance(fault, OSError) else KeyboardInterrupt):
            degsem.load(lone)
    assert {path: data for path, data in contents(lone).items() if path.name != ".lock"} == before
    assert_same(answers(lone), released[1])


def test_a_converted_copy_that_is_cut_short_is_made_again(released, lone):
    degsem.load(lone)
    next(lone.glob("format-2/*/lexicon.npy")).write_bytes(b"")
    assert_same(answers(lone), released[1])


def test_several_processes_may_open_it_at_once(lone):
    with ThreadPoolExecutor(3) as pool:
        runs = list(pool.map(lambda _: run(*DEGSEM, "neighbors", lone, "book/N", "--json"), range(3)))
    assert [json.loads(each.stdout)[0]["lexeme"] for each in runs] == ["read/V"] * 3
    assert sum("converted once" in each.stderr for each in runs) == 1


@pytest.fixture
def read_only(lone):
    """Permissions do not stop root, and only root can mount."""
    if not run("mount", "--bind", "-o", "ro", lone, lone).returncode:
        yield lone
        subprocess.run(["umount", "--lazy", lone], check=True)
        return
    lone.chmod(0o555)
    if not run("touch", lone / "probe").returncode:
        pytest.skip("no folder can be made read-only here")
    yield lone
    lone.chmod(0o755)


def test_a_read_only_model_is_converted_into_the_cache(released, read_only, tmp_path):
    before = contents(read_only)
    assert_same(answers(read_only), released[1])
    assert contents(read_only) == before
    assert len(list(tmp_path.glob("cache/degsem/format-2/*/manifest.json"))) == 1
