"""What degsem assumes of Spark, of file systems and of GPUs. A mock stands in for a service that cannot run here."""

import functools
import http.server
import os
import sys
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import fsspec
import pytest
from fsspec.implementations.memory import MemoryFileSystem

from corpora import clause, conllu
from degsem import DegsemError
from degsem_core.base.storage import locate
from degsem_core.config import Input, Parser, Source
from degsem_core.corpus.discover import list_files
from degsem_core.engine import cluster, lock
from degsem_core.parsers.stanza_parser import StanzaParser
from degsem_core.stages import parse
from degsem_core.statistics import frame


@pytest.mark.parametrize(
    ("given", "url"),
    [
        ("hdfs:/x/y", "hdfs:///x/y"),
        ("dbfs:/x", "dbfs:///x"),
        ("file:/x", "/x"),
        ("file://localhost/x", "/x"),
        ("hdfs://nn:8020/x/", "hdfs://nn:8020/x"),
    ],
)
def test_hadoops_short_uris(given, url):
    assert locate(given).url == url


class Azure(MemoryFileSystem):
    """As adlfs does, it leaves the account out of its own names."""

    protocol = "mockabfss"

    @classmethod
    def _strip_protocol(cls, path):
        return super()._strip_protocol(path.replace("@account.example", "").removeprefix("mockabfss://"))


@pytest.mark.parametrize("ending", ["", "/*/a.txt", "/b/a.txt"])
def test_a_listed_file_keeps_its_whole_uri(ending):
    fsspec.register_implementation("mockabfss", Azure, clobber=True)
    Azure().pipe("/box/corpus/b/a.txt", b"Text.")
    source = "mockabfss://box@account.example/corpus"
    assert [file.url for file in list_files(Source(path=source + ending), Input())[0]] == [f"{source}/b/a.txt"]


def test_a_file_over_http_is_read_again_when_its_date_changes(tmp_path):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        source, stamps = Source(path=f"http://127.0.0.1:{server.server_port}/a.conllu"), []
        for date in (1e9, 1e9, 1.1e9):
            (tmp_path / "a.conllu").write_text(conllu(clause("dog", "see", "man")))
            os.utime(tmp_path / "a.conllu", (date, date))
            [file], _ = list_files(source, Input())
            stamps.append(file.stamp)
        server.shutdown()
    assert (file.url, stamps[0] == stamps[1] != stamps[2]) == (source.path, True)


def test_a_lease_that_another_has_taken_is_neither_renewed_nor_deleted(monkeypatch):
    monkeypatch.setattr(lock, "LEASE_SECONDS", 0.04)
    system, theirs = fsspec.filesystem("memory"), f"another {time.time()}".encode()
    with lock.locked(locate("memory://leased")) as check:
        check()
        system.pipe("/leased/.lock", theirs)
        time.sleep(0.1)
        with pytest.raises(DegsemError, match="another has taken over"):
            check()
    assert system.cat("/leased/.lock") == theirs


class Context:
    master = "yarn"

    def __init__(self):
        self.files = []
        self.addPyFile = self.files.append


def test_the_shipped_package_outlives_the_build():
    session = SimpleNamespace(sparkContext=Context())
    for _ in range(2):
        with cluster.Cluster(spark=session) as each:
            assert each.context is session.sparkContext
    assert [Path(file).is_file() for file in session.sparkContext.files] == [True]


def test_a_submitted_driver_makes_its_context_at_once(monkeypatch):
    monkeypatch.setenv("PYSPARK_GATEWAY_PORT", "0")
    with cluster.Cluster(spark=SimpleNamespace(sparkContext=(context := Context()))):
        assert context.files


def test_the_graphframes_jar_on_yarn_and_on_spark_3(monkeypatch):
    from py4j.protocol import Py4JError

    def unresolved(_):
        raise Py4JError

    monkeypatch.setattr(frame, "version", lambda _: "0.12.3")
    frame.load_jar(SimpleNamespace(conf={"spark.yarn.dist.jars": "graphframes.jar"}, version="3.5.1", sql=unresolved))
    with pytest.raises(DegsemError, match=r"pip install graphframes-py==0\.11\.0"):
        frame.load_jar(SimpleNamespace(conf={}, version="3.5.1", sql=unresolved))


def test_stanza_takes_the_card_that_its_task_was_given(monkeypatch, tmp_path):
    from pyspark import TaskContext

    asked, task = {}, SimpleNamespace(resources=lambda: {"gpu": SimpleNamespace(addresses=["3"])})
    monkeypatch.setattr(TaskContext, "get", lambda: task)
    monkeypatch.setitem(
        sys.modules, "stanza", SimpleNamespace(Document=None, Pipeline=lambda _, **options: asked.update(options))
    )
    monkeypatch.setitem(sys.modules, "stanza.resources.common", SimpleNamespace(DEFAULT_MODEL_DIR=tmp_path))
    (tmp_path / "resources.json").write_text('{"en": {}}')
    StanzaParser("", Parser().entities, parse._assigned_card())
    assert asked["device"] == "cuda:3"


def test_locally_there_is_one_worker_a_card(spark_context, tmp_path):
    def task(card, item):
        (tmp_path / str(item)).write_text(f"{card} {os.getpid()}")

    cluster.Cluster().lanes(1, task, range(7), 2, lambda: (0, 0))
    done = [(tmp_path / str(item)).read_text() for item in range(7)]
    assert ([each[0] for each in done], len(set(done))) == (list("0101010"), 2)
