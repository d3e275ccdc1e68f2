"""Running the product as users do, in processes of its own."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

DEGSEM = [sys.executable, "-m", "degsem"]
ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
# A shell's background job ignores Ctrl-C, and its children would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def environment(**more):
    clean = {name: value for name, value in os.environ.items() if not name.startswith("PYSPARK_GATEWAY")}
    return clean | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "SPARK_LOCAL_IP": "127.0.0.1", **more}


def run(*command, env=None, **options):
    return subprocess.run(
        list(map(str, command)), capture_output=True, text=True, env=env or environment(), timeout=600, **options
    )


def succeed(*command, **options):
    done = run(*command, **options)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


@contextlib.contextmanager
def started(*command, env=None, output=subprocess.DEVNULL):
    """A process that is killed, with all its children, when the block ends."""
    process = subprocess.Popen(
        list(map(str, command)),
        env=env or environment(),
        stdout=output,
        stderr=output,
        start_new_session=True,
    )
    try:
        yield process
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, 9)
        process.wait()


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)
    return found


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
