"""What a person at a terminal sees."""

import contextlib
import os
import pty
import re
import subprocess
from collections import defaultdict

import pytest

from degsem_core.base.progress import Bar
from processes import DEGSEM, environment


def on_terminal(*arguments):
    ours, theirs = pty.openpty()
    env = environment(TERM="xterm", COLUMNS="120")
    with subprocess.Popen([*DEGSEM, *map(str, arguments)], stdin=theirs, stdout=theirs, stderr=theirs, env=env) as job:
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):
            while more := os.read(ours, 1 << 16):
                shown += more
    os.close(ours)
    assert job.returncode == 0, shown[-2000:]
    return re.sub(r"\x1b\[[\d;?]*\w", "", shown.decode())


def test_a_bar_shows_no_figure_until_it_has_one_and_never_falls():
    bar, done = Bar("graph"), [0.0]
    with bar.step("counting", 0.4, lambda: (done[0], 0)):
        assert re.fullmatch(r"counting, [\d.]+ s", bar.status())
        done[0] = 0.5
        assert bar.status().startswith("counting, 20%")
        done[0] = 3  # tasks that were run again
        assert bar.done() == pytest.approx(0.4)
    with bar.step("weighing", 0.6, lambda: (0, 0)):
        assert bar.status().startswith("weighing, 40%")


def test_each_stage_of_a_build_has_one_bar_that_only_rises(toy_corpus, tmp_path):
    shown = on_terminal("build", toy_corpus, "--out", tmp_path, "--set", "vocabulary.min_count=1")
    figures = defaultdict(list)
    for stage, figure in re.findall(r"(\w+) [━╸╺]+ [a-z, -]*(\d+)%", shown):
        figures[stage].append(int(figure))
    assert len(set(figures["model"])) > 1
    for each in figures.values():
        assert each == sorted(each)
        assert each[0] > 0
    assert re.findall(r"(\w+): [\d.]+ s", shown) == [
        "events",
        "graph",
        "vectors",
        "phrases",
        "neighbors",
        "learned",
        "model",
    ]


def test_a_table_is_laid_out_for_a_person_and_tabbed_for_a_program(cli, toy_folder):
    query = ["neighbors", toy_folder, "book/N", "--top", "1"]
    header, row = (line.split("\t") for line in cli(*query).out.splitlines())
    assert header == ["lexeme", "count", "lmi", "z"]
    lines = on_terminal(*query).splitlines()
    assert (lines[0].split(), set(lines[1]), lines[2].split()) == (header, {"─"}, row)
