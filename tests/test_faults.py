"""After a fault there is a clear error or the right graph, and the last good model opens throughout."""

import gzip
import os
import shutil
import subprocess
from functools import partial
from pathlib import Path

import pandas as pd
import pytest

import degsem
from corpora import TOY_SENTENCES, clause, conllu
from degsem import DegsemError
from processes import DEGSEM, run, started, wait_for

SETTINGS = ["--set", "vocabulary.min_count=1", "--set", "input.shard_bytes=20000"]


def answers(folder):
    model = degsem.load(folder)
    return model.table("pairs"), model.expect("read:root", "obj")


def assert_same(found, expected):
    for ours, theirs in zip(found, expected, strict=True):
        pd.testing.assert_frame_equal(ours, theirs, atol=1e-4)


@pytest.mark.slow
def test_killing_the_driver_in_each_stage(build, toy_folder, tmp_path):
    (corpus := tmp_path / "corpus").mkdir()
    (corpus / "parsed").write_text(conllu(*TOY_SENTENCES, clause("cat", "read", "sign")))
    (corpus / "raw").write_text("".join(f"The teacher read {n} long letters in the garden.\n" for n in range(300)))
    out, changes = (
        shutil.copytree(toy_folder, tmp_path / "out"),
        {"input__shard_bytes": 20_000, "parser__shard_characters": 1500},
    )
    last_good = answers(out)
    for stage in ("parsed", "events", "graph", "vectors", "phrases", "neighbors", "learned", "model"):
        before = set((out / stage).rglob("*"))
        with started(
            *DEGSEM, "build", corpus, "--out", out, "--replace", *SETTINGS, "--set", "parser.shard_characters=1500"
        ) as process:
            wait_for(partial(has_begun_writing, out / stage, before))
            assert process.poll() is None
        assert_same(answers(out), last_good)
        if stage == "parsed":
            finished = {path: path.stat().st_mtime_ns for path in out.rglob("*.conllu")}

    build(corpus, out, replace=True, **changes)
    build(corpus, tmp_path / "undisturbed", **changes)
    assert_same(answers(out)[:1], answers(tmp_path / "undisturbed")[:1])
    assert {path: path.stat().st_mtime_ns for path in finished} == finished
    assert not list(out.rglob("*.draft"))


def has_begun_writing(root, before):
    ending = ".conllu" if root.name == "parsed" else (".parquet", ".npy", ".draft")
    paths = (Path(folder, name) for folder, _, names in os.walk(root) for name in names if name.endswith(ending))
    return any(path not in before for path in paths)


def test_a_full_disk(build, toy_folder, toy_corpus, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    if not shutil.which("mount") or run("mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", disk).returncode:
        pytest.skip("mounting a small disk needs root")
    try:
        out = shutil.copytree(toy_folder, disk / "out")
        last_good = answers(out)
        (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - 40_000))
        done = run(*DEGSEM, "build", toy_corpus, "--out", out, *SETTINGS)
        assert done.returncode
        assert "Free some space" in done.stderr
        assert "Traceback" not in done.stderr
        assert_same(answers(out), last_good)
        (disk / "filler").unlink()
        build(toy_corpus, out)
        assert_same(answers(out)[:1], last_good[:1])
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)


def test_an_archive_cut_short_far_in(build, toy_folder, tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(conllu(*TOY_SENTENCES * 40).encode())[:-200])
    out = shutil.copytree(toy_folder, tmp_path / "out")
    with pytest.raises(DegsemError, match=r"^\S+a\.gz cannot be read, and may be truncated"):
        build(tmp_path / "a.gz", out, add=True)
    assert_same(answers(out), answers(toy_folder))
    assert build([], out, "graph")["inputs"].facts["formats"] == {"conllu": 1}, "the bad file has not joined the build"


@pytest.mark.parametrize(
    ("start", "filler", "message"),
    [
        (conllu(*TOY_SENTENCES * 2), b"x", "a line or sentence of more than 64 MB"),
        (conllu(*TOY_SENTENCES * 2), b"1\tx\n", "a line or sentence of more than 64 MB"),
        ("Some prose. ", b"x", "a line of more than 64 MB"),
        ("<mediawiki><page>", b"x", "a page of more than 64 MB"),
        ("<bncDoc>", b"x", "a text of more than 64 MB"),
    ],
    ids=["line", "sentence", "prose", "page", "bnc"],
)
def test_input_past_a_limit_is_refused_under_a_memory_cap(tmp_path, start, filler, message):
    # Four gigabytes once unpacked.
    (tmp_path / "bomb").write_bytes(
        gzip.compress(start.encode()) + gzip.compress(filler * ((16 << 20) // len(filler))) * 256
    )

    capped = ["bash", "-c", f'ulimit -d {2 << 20} && exec "$@"', "capped"]
    done = run(*capped, *DEGSEM, "events", tmp_path / "bomb")
    assert done.returncode
    assert message in done.stderr
