"""`bdpi sim --serve` as users run it, killed while it learns."""

import signal
import sys

import psutil
import pytest

from bdpi.storage import archive
from bdpi_agent.cli.main import main
from bdpi_agent.runs.policies import Policies
from helpers.processes import wait_for
from helpers.runs import episodes
from table_robot.process.state import state_folder

pytest.importorskip("rclpy")
EAGER_AGENT = """
from bdpi_agent.ros import node
from bdpi_agent.service import service
service.FEWEST_DOCKINGS = 1
node.main()
"""


def test_a_killed_agent_ends_its_round_and_resumes_its_own_folder(processes):
    processes.node("simulator", task="bedroom", serve=True)
    agent = processes.start(sys.executable, "-c", EAGER_AGENT)
    processes.bdpi("dock", "desk", "--namespace=sim").ends_with(0)
    (learning,) = wait_for(psutil.Process(agent.pid).children)
    agent.send_signal(signal.SIGKILL)
    wait_for(lambda: not learning.is_running() or learning.status() == psutil.STATUS_ZOMBIE)

    (folder,) = state_folder().glob("runs/*")
    with (policies := Policies(folder)).editing() as history:
        policies.promote(history, archive.read(policies.path(1)), "a copy")
    again = processes.node("agent")
    wait_for(lambda: f"{folder} (resuming" in again.out)
    assert "policy 2 is in service" in again.out
    assert main(["policy", "restore"]) == 0
    wait_for(lambda: "policy 1 is back" in again.out)
    assert [(row["policy"], row["outcome"]) for row in episodes(folder)] == [("1", "docked")]
