"""Two computers for a test: network namespaces of its own, joined by a veth pair."""

import shutil
import subprocess
from pathlib import Path

import pytest

from helpers.processes import wait_for


class Host:
    """A network namespace, which lasts as long as the test's processes."""

    def __init__(self, processes, address, *unshare):
        self._processes, self.address = processes, address
        self.pid = processes.start(*unshare, "--net", "sleep", "infinity").pid
        wait_for(lambda: Path(f"/proc/{self.pid}/comm").read_text() == "sleep\n")
        self.enter = [
            "nsenter",
            f"--target={self.pid}",
            "--user",
            "--net",
            "--preserve-credentials",
        ]

    def run(self, command):
        return subprocess.check_output([*self.enter, *command.split()], text=True)

    def start(self, *command, **variables):
        settings = (f"{name}={value}" for name, value in variables.items())
        return self._processes.start(*self.enter, "env", *settings, *command)


def two_hosts(processes):
    if not all(map(shutil.which, ("unshare", "nsenter", "ip", "ss"))):
        pytest.skip("util-linux and iproute2 are not both installed")
    unshare = ["unshare", "--map-root-user"]
    trial = subprocess.run(
        [*unshare, "--net", "ip", "link", "add", "type", "veth"], capture_output=True, text=True
    )
    if trial.returncode:
        pytest.skip(f"network namespaces cannot be made here: {trial.stderr.strip()}")
    here = Host(processes, "10.0.0.1", *unshare)
    there = Host(processes, "10.0.0.2", *here.enter, "unshare")
    here.run(f"ip link add wire type veth peer name wire netns {there.pid}")
    for host in (here, there):
        host.run(f"ip address add {host.address}/24 dev wire")
        host.run("ip link set lo up")
        host.run("ip link set wire up")
    wait_for(lambda: all("state UP" in host.run("ip link show wire") for host in (here, there)))
    return here, there
