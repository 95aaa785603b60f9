"""The launch files, under `ros2 launch` and from a workspace built by colcon."""

import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

from helpers.processes import wait_for
from helpers.runs import logged

pytestmark = pytest.mark.skipif(
    not (shutil.which("ros2") and find_spec("colcon")),
    reason="`ros2 launch` and colcon are not installed",
)
SOURCE = Path(__file__).parents[2] / "ros2_ws" / "src"


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workspace")
    subprocess.run(
        [sys.executable, "-m", "colcon", "build", "--base-paths", SOURCE],
        cwd=folder,
        check=True,
        env=_environment(),
    )
    return folder


def _environment():
    return {key: value for key, value in os.environ.items() if not key.startswith("_ROS_WHEELS")}


def launch(processes, workspace, *arguments):
    script = 'unset _ROS_WHEELS_BOOTSTRAP_COMPLETE; . "$0" && exec ros2 launch bdpi_agent "$@"'
    return processes.start("bash", "-c", script, workspace / "install" / "setup.bash", *arguments)


def test_the_simulation_ends_well_once_it_has_its_steps(processes, workspace, tmp_path):
    (tmp_path / "params.yaml").write_text(
        "/**:\n  ros__parameters: {slip: 0, learner: {gamma: 9e-1}}"
    )
    arguments = "steps:=300", "run_dir:=my run", "params_file:=params.yaml"
    launch(processes, workspace, "table_sim.launch.py", *arguments).ends_with(0)
    assert len(logged(tmp_path / "my run")) == 300
    assert "gamma: 0.9\n" in (tmp_path / "my run" / "config.yaml").read_text()


def test_the_console_serves_its_page_from_the_workspace(processes, workspace):
    run = SOURCE.parents[1] / "tests" / "agent" / "format_2"
    command = launch(processes, workspace, "replay.launch.py", f"bag:={run}", "console:=true")
    address = wait_for(lambda: re.search(r"console at (\S+/)\n", command.out))[1]
    for path in ("", "js/main.js"):
        with build_opener(ProxyHandler({})).open(address + path) as response:
            assert b"js" in response.read()


@pytest.mark.parametrize(
    ("argument", "message"), [("step:=3", "unknown option"), ("task:=tabel", "no task")]
)
def test_a_mistake_fails_the_launch(processes, workspace, argument, message):
    command = launch(processes, workspace, "table_sim.launch.py", argument).ends_with(1)
    assert message in command.out + command.err


def test_a_rehearsed_robot_learns_and_its_bag_is_replayed(processes, workspace, tmp_path):
    rehearsal = processes.bdpi("rehearse", "--base", "turtlebot3")
    wait_for(lambda: "posing" in rehearsal.out)
    arguments = "base:=turtlebot3", "arm:=true", "steps:=5", "run_dir:=run"
    launch(processes, workspace, "robot.launch.py", *arguments).ends_with(0)
    assert len(logged(tmp_path / "run")) == 5
    replay = launch(processes, workspace, "replay.launch.py", "bag:=run", "speed:=10").ends_with(0)
    assert "played" in replay.out
    launch(processes, workspace, "table_sim.launch.py", "bag:=[run, run]", "steps:=5").ends_with(0)
