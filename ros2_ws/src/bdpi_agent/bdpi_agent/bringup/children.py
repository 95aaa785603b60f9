"""Starting this project's own programs as child processes, and ending them."""

import ctypes
import os
import signal
import subprocess
import sys
from typing import IO

from table_robot.process.exits import STOP_SIGNALS

GRACE = 30.0  # seconds that a child gets to save and end
PR_SET_PDEATHSIG = 1


def spawn(
    module: str,
    arguments: list[str],
    variables: dict[str, str] | None = None,
    output: IO[bytes] | None = None,
) -> subprocess.Popen[bytes]:
    """Run a module that obeys a `StopRequest`. It cannot outlive this process."""
    prctl = ctypes.CDLL(None).prctl

    def prepare() -> None:
        signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)  # until the child can handle them
        prctl(PR_SET_PDEATHSIG, signal.SIGTERM)  # so that none is left if this process is killed

    # From Python 3.11 on, this keeps the child from importing modules of the working folder.
    environment = os.environ | {"PYTHONSAFEPATH": "1"}
    return subprocess.Popen(
        [sys.executable, "-m", module, *arguments],
        env=environment | (variables or {}),
        stdout=output,
        stderr=output,
        preexec_fn=prepare,
    )


def end_all(children: list[subprocess.Popen[bytes]]) -> None:
    """Ask processes to end, and kill those that will not."""
    for child in children:
        child.send_signal(signal.SIGINT)
    for child in children:
        try:
            child.wait(GRACE)
        except subprocess.TimeoutExpired:
            child.kill()
            child.wait()
