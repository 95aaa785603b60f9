"""The product's real processes, started in a test's folder and ended with the test."""

import contextlib
import io
import json
import os
import signal
import subprocess
import sys
import time
import warnings
from pathlib import Path
from typing import NamedTuple

from bdpi_agent.cli.main import main

MODULES = {
    "agent": "bdpi_agent.ros.node",
    "simulator": "table_sim.node",
    "driver": "table_robot.ros.driver_node",
    "console": "bdpi_agent.console.node",
    "rehearsal": "table_sim.rehearsal.node",
}
WITHOUT_ROS = "bag", "eval", "experiment", "export", "policy", "report", "train"


def wait_for(condition, seconds=45):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return value


class Process(subprocess.Popen):
    def __init__(self, command, folder, name, stdin):
        self._out, self._err = folder / f"{name}.out", folder / f"{name}.err"
        with self._out.open("w") as out, self._err.open("w") as err:
            super().__init__(
                command, cwd=folder, stdin=stdin, stdout=out, stderr=err, start_new_session=True
            )

    @property
    def out(self):
        return self._out.read_text()

    @property
    def err(self):
        return self._err.read_text()

    def signal_all(self, number):
        """As a terminal does."""
        os.killpg(self.pid, number)

    def ends_with(self, status, seconds=240):
        assert self.wait(seconds) == status, self.out + self.err
        return self


class Ended(NamedTuple):
    status: int
    out: str
    err: str

    def ends_with(self, status):
        assert self.status == status, self.out + self.err
        return self


class Processes:
    def __init__(self, folder):
        self.folder, self._started = folder, []

    def start(self, *command, stdin=subprocess.DEVNULL):
        process = Process([str(word) for word in command], self.folder, len(self._started), stdin)
        self._started.append(process)
        return process

    def bdpi(self, *arguments):
        return self.start(sys.executable, "-m", "bdpi_agent", *arguments)

    def run(self, *arguments):
        """As `bdpi`, but a command that needs no ROS is spared the start of a process."""
        if arguments[0] not in WITHOUT_ROS:
            return self.bdpi(*arguments)
        with (
            contextlib.ExitStack() as stack,
            contextlib.redirect_stdout(io.StringIO()) as out,
            contextlib.redirect_stderr(io.StringIO()) as err,
            warnings.catch_warnings(record=True) as warned,
        ):
            stack.callback(os.chdir, Path.cwd())
            os.chdir(self.folder)
            warnings.simplefilter("ignore", DeprecationWarning)  # as Python does outside pytest
            status = main([str(word) for word in arguments])
        said = "".join(f"{each.message}\n" for each in warned)
        return Ended(status, out.getvalue(), said + err.getvalue())

    def node(self, name, namespace="sim", **parameters):
        command = [sys.executable, "-m", MODULES[name], "--ros-args", "-r", f"__ns:=/{namespace}"]
        for key, value in parameters.items():
            command += ["-p", f"{key}:={json.dumps(value, default=str)}"]
        return self.start(*command)

    def close(self):
        for process in self._started:
            with contextlib.suppress(ProcessLookupError):
                process.signal_all(signal.SIGKILL)
            process.wait()
