"""The product's real processes, started in a test's folder and ended with the test."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time

MODULES = {
    "agent": "bdpi_agent.ros.node",
    "simulator": "table_sim.node",
    "driver": "table_robot.ros.driver_node",
    "console": "bdpi_agent.console.node",
    "rehearsal": "table_sim.rehearsal.node",
}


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


class Processes:
    def __init__(self, folder):
        self.folder, self._started = folder, []

    def start(self, *command, stdin=subprocess.DEVNULL):
        process = Process([str(word) for word in command], self.folder, len(self._started), stdin)
        self._started.append(process)
        return process

    def bdpi(self, *arguments):
        return self.start(sys.executable, "-m", "bdpi_agent", *arguments)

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
