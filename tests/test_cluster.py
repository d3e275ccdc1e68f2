"""The jobs under spark-submit, on a standalone cluster and an S3 server, all on loopback."""

import contextlib
import json
import sys
import sysconfig
import time
import venv
from pathlib import Path

import pandas as pd
import psutil
import pyspark
import pytest
import s3fs

import degsem
from corpora import TOY_SENTENCES, conllu
from degsem_core.base.storage import Place
from processes import BIN, DEGSEM, ROOT, environment, free_port, is_listening, run, started, succeed, wait_for

SPARK_CLASS = Path(pyspark.__file__).parent / "bin/spark-class"


@pytest.fixture(scope="module")
def s3():
    port = free_port()
    with started(sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", port):
        wait_for(lambda: is_listening(port))
        options = {"endpoint_url": f"http://127.0.0.1:{port}", "key": "test", "secret": "test"}
        system = s3fs.S3FileSystem(**options, use_listings_cache=False)
        system.mkdir("bucket")
        variables = {f"FSSPEC_S3_{name.upper()}": value for name, value in options.items()}
        yield system, variables | {"AWS_EC2_METADATA_DISABLED": "true", "AWS_DEFAULT_REGION": "us-east-1"}


@pytest.fixture(scope="module")
def executor_python(tmp_path_factory):
    """A Python that has the dependencies but not degsem, which must therefore come from the driver."""
    folder = tmp_path_factory.mktemp("python")
    venv.create(folder, symlinks=True)
    site = next(folder.glob("lib/*/site-packages"))
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if "degsem" not in entry.name:
            (site / entry.name).symlink_to(entry)
    assert run(folder / "bin/python", "-c", "import degsem_core", cwd=folder).returncode
    return folder / "bin/python"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, s3):
    port, folder = free_port(), tmp_path_factory.mktemp("cluster")
    env, master = environment(**s3[1], SPARK_DAEMON_MEMORY="256m"), f"spark://127.0.0.1:{port}"
    with contextlib.ExitStack() as stack:
        deploy = [SPARK_CLASS, "org.apache.spark.deploy.master.Master", "--host", "127.0.0.1", "--port", port]
        stack.enter_context(
            started(*deploy, "--webui-port", 0, env=env | {"SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false"})
        )
        wait_for(lambda: is_listening(port))
        deploy = [
            SPARK_CLASS,
            "org.apache.spark.deploy.worker.Worker",
            master,
            "--cores",
            1,
            "--memory",
            "1g",
            "--webui-port",
            0,
        ]
        yield master, [stack.enter_context(started(*deploy, "--work-dir", folder / name, env=env)) for name in "ab"]


def runs_python(executor):
    """One that is still starting has not joined the job, so its death would be no loss."""
    with contextlib.suppress(psutil.NoSuchProcess):
        return any("pyspark.daemon" in child.cmdline() for child in executor.children())
    return False


@pytest.mark.slow
def test_the_jobs_on_a_cluster_with_s3_survive_the_loss_of_an_executor(cluster, s3, executor_python, toy, tmp_path):
    (master, workers), (system, variables) = cluster, s3
    env = environment(**variables, PYSPARK_PYTHON=str(executor_python), PYSPARK_DRIVER_PYTHON=sys.executable)
    system.pipe("bucket/corpus/toy.conllu", conllu(*TOY_SENTENCES).encode())
    submit = [
        BIN / "spark-submit",
        "--master",
        master,
        "--conf",
        "spark.driver.host=127.0.0.1",
        "--conf",
        "spark.ui.enabled=false",
    ]
    out = ["--out", "s3://bucket/build"]
    settings = ["--set", "vocabulary.min_count=1", "--set", "input.shard_bytes=2000", "--set", "vectors.method=sgns"]

    with (tmp_path / "log").open("w") as log:
        command = [*submit, ROOT / "jobs/extract_events.py", "s3a://bucket/corpus", *out, *settings]
        with started(*command, env=env, output=log) as job:
            wait_for(lambda: system.glob("bucket/build/events/*/done/*") or job.poll() is not None)
            executor = wait_for(
                lambda: [
                    child for worker in workers for child in psutil.Process(worker.pid).children() if runs_python(child)
                ]
            )[0]
            for process in [*executor.children(recursive=True), executor]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
            assert job.wait(300) == 0, (tmp_path / "log").read_text()[-3000:]
    assert "Lost executor" in (tmp_path / "log").read_text()

    succeed(*submit, ROOT / "jobs/export_model.py", *out, env=env)
    assert (
        json.loads(succeed(*DEGSEM, "neighbors", "s3://bucket/build", "book/N", "--json", env=env))[0]["lexeme"]
        == "read/V"
    )
    system.get("bucket/build/model", str(tmp_path / "model"), recursive=True)
    pd.testing.assert_frame_equal(degsem.load(tmp_path / "model").table("pairs"), toy.table("pairs"))


def test_a_lease_keeps_a_second_build_out_until_it_runs_out(s3, toy_corpus):
    system, variables = s3
    command = [*DEGSEM, "build", toy_corpus, "--out", "s3://bucket/leased", "--until", "parse"]
    system.pipe("bucket/leased/.lock", f"another {time.time()}".encode())
    assert "Another build is running" in run(*command, env=environment(**variables)).stderr
    system.pipe("bucket/leased/.lock", f"killed {time.time() - 121}".encode())
    succeed(*command, env=environment(**variables))
    assert not system.exists("bucket/leased/.lock")


@pytest.mark.slow
def test_each_job_runs_alone_under_spark_submit(tmp_path):
    (tmp_path / "text").write_text("The old teacher read the long letter in the garden.\n" * 20)
    steps = {
        "parse_corpus": "parsed",
        "extract_events": "events",
        "train_vectors": "vectors",
        "build_graph": "graph",
        "export_model": "model",
    }
    for job, stage in steps.items():
        assert not (tmp_path / "out" / stage).exists()
        succeed(
            BIN / "spark-submit",
            ROOT / f"jobs/{job}.py",
            *[tmp_path / "text"] * (stage == "parsed"),
            "--out",
            tmp_path / "out",
        )
        assert (tmp_path / "out" / stage / "manifest.json").exists()
    assert degsem.load(tmp_path / "out").neighbors("read/V", "root", "obj")["count"][0] == 20


def test_s3s_buckets_folders_and_brackets(s3, toy_corpus):
    system, variables = s3
    build, env = [*DEGSEM, "build", "s3://bucket/in [1]", "--until", "events", "--out"], environment(**variables)
    system.pipe("bucket/in [1]/toy.conllu", toy_corpus.read_bytes())
    assert "There is no bucket bukcet" in run(*build, "s3://bukcet/out", env=env).stderr
    assert not system.exists("bukcet")

    system.call_s3("put_object", Bucket="bucket", Key="out [1]/")  # as the console makes a folder
    system.pipe("bucket/out 1/events/mine", b"mine")
    for distance in (5, 6):
        assert "events: 115" in succeed(
            *build, "s3://bucket/out [1]", "--set", f"events.max_distance={distance}", env=env
        )
    assert (len(system.ls("bucket/out [1]/events")), system.cat("bucket/out 1/events/mine")) == (2, b"mine")


def test_an_object_is_uploaded_once_and_only_if_it_is_whole(s3, monkeypatch):
    system, _ = s3
    monkeypatch.setattr(Place, "resolve", lambda place: (system, place.url.removeprefix("s3://")))
    monkeypatch.setattr(system, "mv", None)
    with pytest.raises(ZeroDivisionError), Place("s3://bucket/whole/a").create() as file:
        file.write(b"half"), 1 / 0
    Place("s3://bucket/whole/b").write_json(1)
    assert system.find("bucket/whole") == ["bucket/whole/b"]
