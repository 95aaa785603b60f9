"""The manual's robot with no map and no localiser, in a rehearsal: taught, asked and killed."""

import re
import shutil
from pathlib import Path

import pytest

pytest.importorskip("rclpy")

from nav_msgs.msg import Odometry
from std_msgs.msg import String

from helpers.processes import wait_for
from table_robot.localisation.scan_matching import alike
from table_robot.nav2.database import DockDatabase
from table_robot.options import Nav2Options
from table_robot.protocol import contract, messages
from table_robot.protocol.state import BodyState
from table_robot.task.file import SHIPPED, load_task

PAGE = Path(__file__).parents[2] / "docs" / "serving.md"
STARTS_WITHIN = 180  # seconds, in which the kernels may have to be compiled


@pytest.fixture(autouse=True)
def files_of_the_manual(tmp_path):
    shutil.copytree(SHIPPED / "maps", tmp_path / "maps")
    shutil.copy(tmp_path / "maps" / "charger.yaml", tmp_path / "maps" / "home.yaml")
    for text, name in re.findall(r"```yaml\n(# (\S+)\n.*?)```", PAGE.read_text(), re.DOTALL):
        (tmp_path / name).write_text(text)


def test_the_manual_gives_the_same_dock_in_the_task_and_in_the_parameters_of_nav2(tmp_path):
    task = load_task(tmp_path / "home.yaml")
    database = DockDatabase(Nav2Options(nav2_params=str(tmp_path / "nav2_params.yaml")))
    theirs = database.added_to(task.model_copy(update={"docks": {}})).docks["charger"]
    assert alike(theirs.pose, task.docks["charger"].pose, 0.01) and theirs.charger.end == "rear"


def test_a_kill_stops_the_robot_loses_no_dock_and_resumes_nothing(processes, probe):
    truth = probe.watch(Odometry, "/rehearsal/truth")
    states = probe.watch(String, "/robot/state", messages.NEWEST)

    def state():
        return BodyState.model_validate_json(wait_for(lambda: states, STARTS_WITHIN)[-1].data)

    def start_driver():
        options = {"base": "my_base.yaml", "task": "corner.yaml", "serve": True, "arm": True}
        return processes.node("driver", "robot", **options)

    def speed():
        twist = truth[-1].twist.twist
        return abs(twist.linear.x) + abs(twist.angular.z)

    def pose():
        return contract.read_pose(truth[-1].pose.pose)

    charger = load_task(processes.folder / "home.yaml").docks["charger"]
    processes.bdpi("rehearse", "--base", "my_base.yaml", "--task", "home.yaml")
    wait_for(lambda: truth, STARTS_WITHIN)
    driver, first = start_driver(), state().server
    assert "add `--charger rear`" in processes.bdpi("teach", "home").ends_with(1).err
    assert "taught home" in processes.bdpi("teach", "home", "--charger", "rear").ends_with(0).out
    wait_for(lambda: state().armed and state().docked == "home")

    request = processes.bdpi("undock")
    wait_for(lambda: pose().distance_to(charger.pose) > 0.08 and speed())
    driver.kill()
    wait_for(lambda: not speed())
    stood_from = len(truth)
    start_driver()
    wait_for(lambda: state().server != first and state().armed)  # only the dock can locate it
    assert "stopped" in request.ends_with(1).err
    heard = len(truth)
    wait_for(lambda: len(truth) > heard + 50)
    assert not any(each.twist.twist.linear.x for each in truth[stood_from:])
