"""A task is never assumed, and a recorded action number counts only if its task is known."""

import json

import numpy as np
import pytest
from rosbags.rosbag2 import Writer

from bdpi_agent.bags import decoding
from bdpi_agent.bags.contents import read_bag
from bdpi_agent.bags.experience import experience
from bdpi_agent.cli.main import main
from bdpi_agent.options import BagOptions
from made_bags import STORE, odometry, scripted_drive, write_bag
from table_robot.geometry import Pose
from table_robot.task.file import load_task

FLOOR = load_task("floor")
# Straight through Table's dock, and stopping short of the floor's.
POSES = [Pose(0.2, 0.2, np.pi / 4).moved(0.02 * i) for i in range(36)]


def result(header, step_id, action):
    values = {"step_id": step_id, "action": action, "by": "agent"}
    values["outcome"] = "running" if step_id else "start"
    pairs = [STORE.types["diagnostic_msgs/msg/KeyValue"](k, str(v)) for k, v in values.items()]
    status = STORE.types["diagnostic_msgs/msg/DiagnosticStatus"](0, "motion", "", "", pairs)
    return STORE.types[decoding.RESULT](header, [status])


def floor_bag(path, task=None, poses=POSES, actions=(2,) * 36):
    """As `ros2 bag record -a` has a run on a robot: with the base's odometry in its own frame."""
    entries = [("/robot/task", STORE.types[decoding.TEXT](task.to_yaml()))] if task else []
    for i, (pose, action) in enumerate(zip(poses, actions, strict=True)):
        ours = odometry((0.2 * i, pose, 0.1, 0.0), "arena")
        entries += [
            ("/odom", odometry((0.2 * i, Pose(0.02 * i, 0.7, 0), 0.1, 0.0))),
            ("/robot/odom", ours),
            ("/robot/motion/odom", ours),
            ("/robot/motion/result", result(ours.header, i, action)),
        ]
    with Writer(path, version=8) as writer:
        kinds = {topic: message.__msgtype__ for topic, message in entries}
        links = {t: writer.add_connection(t, kind, typestore=STORE) for t, kind in kinds.items()}
        for time, (topic, message) in enumerate(entries):
            writer.write(links[topic], time, STORE.serialize_cdr(message, kinds[topic]))
    return path


@pytest.fixture(params=["ours", "foreign"])
def without_task(request, tmp_path):
    if request.param == "ours":
        return [str(floor_bag(tmp_path / "bag"))]
    return [str(write_bag(tmp_path / "bag", {"/odom": scripted_drive(FLOOR, 0)})), "--ends-docked"]


def test_training_asks_for_the_task(without_task, tmp_path, capsys):
    assert main(["train", "--run-dir", str(tmp_path / "run"), "--bag", *without_task]) == 2
    assert "give one with --task" in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


def test_info_counts_dockings_only_for_a_task_that_it_knows(without_task, capsys):
    assert main(["bag", "info", *without_task, "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["dockings"] is None and "--task" in found["warnings"][0]
    assert main(["bag", "info", *without_task, "--json", "--task", "floor"]) == 0
    assert json.loads(capsys.readouterr().out)["dockings"] == ("--ends-docked" in without_task)


def test_a_replay_compares_no_policy_on_a_task_that_it_does_not_know(tmp_path, processes):
    pytest.importorskip("rclpy")
    command = processes.bdpi("replay", floor_bag(tmp_path / "bag"), "--model", "table")
    assert "give one with --task" in command.ends_with(2).err


def test_without_its_task_a_bag_is_followed_along_the_bodys_own_odometry(tmp_path):
    bag = read_bag(floor_bag(tmp_path / "bag", actions=(0,) * 36))
    steps = experience(bag, FLOOR, BagOptions()).steps
    assert steps["action"].tolist() == [2] * 35
    assert steps["obs"] == pytest.approx(np.array(POSES[:-1]), abs=1e-5)


@pytest.mark.parametrize("fault", ["unknown action", "no heading"])
def test_a_recorded_step_that_cannot_be_trusted_is_left_out_and_breaks_the_chain(tmp_path, fault):
    poses, actions = list(POSES), [2] * 36
    if fault == "no heading":
        poses[10] = poses[10]._replace(yaw=None)
    else:
        actions[10:12] = 7, 7
    bag = read_bag(floor_bag(tmp_path / "bag", FLOOR, poses, actions))
    found = experience(bag, bag.task, BagOptions())
    assert len(found.steps) == 33 and found.left_out + found.warnings
    assert np.flatnonzero(found.steps["first"]).tolist() == [0, 9]
    assert found.steps["obs"][:, 2] == pytest.approx(np.pi / 4)


def test_quaternions_of_zeros_are_no_path(tmp_path, capsys):
    samples = [(0.05 * i, Pose(0.005 * i, 0.5, None), 0.1, 0.0) for i in range(99)]
    path = str(write_bag(tmp_path / "bag", {"/odom": samples}))
    assert main(["bag", "info", path]) == 0
    assert "99 poses that are not finite or have no heading" in capsys.readouterr().out
    options = ["--task=table", "--arena-at", "0", "0", "0", "--run-dir", str(tmp_path / "run")]
    assert main(["train", "--bag", path, *options]) == 2
    assert "heading" in capsys.readouterr().err
