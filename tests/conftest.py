import contextlib
import io
import json
import os
import sys
from dataclasses import dataclass

import pytest
from hypothesis import settings

import degsem
import oracle
from corpora import TOY_SENTENCES, conllu
from degsem.cli import main
from degsem_core.config import Config
from degsem_core.demo import build_demo
from degsem_core.engine.cluster import Cluster
from degsem_core.pipeline import build as run_build

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.register_profile("fuzz", deadline=None, max_examples=5000, database=None)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


@pytest.fixture(scope="session")
def spark_context():
    """One start of Spark for the whole run; builds use the context that is running."""
    with Cluster("local[2]") as cluster:
        yield cluster.context


@pytest.fixture(scope="session")
def spark(spark_context):
    from pyspark.sql import SparkSession

    session = SparkSession(spark_context)
    session.conf.set("spark.sql.shuffle.partitions", 2)
    return session


@pytest.fixture(scope="session")
def build(spark_context):
    def build(corpora, out, until="model", add=False, replace=False, partitioning=None, **changes):
        """Training takes seconds even on a toy, so it is left to the tests that ask for it."""
        changes = {"vocabulary.min_count": 1, "learned.enabled": False} | {
            key.replace("__", "."): value for key, value in changes.items()
        }
        return run_build(
            corpora if isinstance(corpora, list) else [corpora],
            out,
            Config().updated(changes),
            until,
            add=add,
            replace=replace,
            partitioning=partitioning,
        )

    return build


@pytest.fixture(scope="session")
def toy_corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("toy") / "toy.conllu"
    path.write_text(conllu(*TOY_SENTENCES))
    return path


@pytest.fixture(scope="session")
def toy_folder(build, toy_corpus):
    vectors = toy_corpus.with_name("vectors.txt")
    vectors.write_text("".join(f"{word} {' '.join(map(str, vector))}\n" for word, vector in oracle.VECTORS.items()))
    build(toy_corpus, toy_corpus.with_name("build"), vectors__source=str(vectors), learned__enabled=True)
    return toy_corpus.with_name("build")


@pytest.fixture
def toy(toy_folder):
    return degsem.load(toy_folder)


@pytest.fixture(scope="session")
def demo_folder(spark_context, tmp_path_factory):
    """The README's model: real Wikipedia text through the real parser. DEGSEM_DEMO keeps it between runs."""
    folder = os.environ.get("DEGSEM_DEMO") or tmp_path_factory.mktemp("demo")
    build_demo(str(folder))
    return folder


@dataclass
class Run:
    failure: str
    out: str
    err: str

    @property
    def json(self):
        assert not self.failure
        return json.loads(self.out)


@pytest.fixture
def cli(monkeypatch):
    """The real entry point, in this process. An exception other than an exit would be a traceback, and fails the test."""

    def cli(*arguments):
        monkeypatch.setattr(sys, "argv", ["degsem", *map(str, arguments)])
        out, err = io.StringIO(), io.StringIO()
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err), pytest.raises(SystemExit) as stop:
            main()
        return Run(str(stop.value.code or ""), out.getvalue(), err.getvalue())

    return cli
