"""Recording a run, and playing it back."""

import signal
import sys
import time
from contextlib import closing
from functools import partial

import numpy as np
import pytest
import yaml
from mcap.reader import make_reader
from rosbags.highlevel import AnyReader
from rosbags.rosbag2 import StoragePlugin, Writer

from bdpi_agent.bags.contents import read_bag
from bdpi_agent.bags.experience import experience
from bdpi_agent.options import BagOptions
from helpers.domains import own_domain
from helpers.processes import Processes, wait_for
from helpers.runs import changed_task, logged, task_file
from made_bags import scripted_drive, write_bag
from table_robot.task.file import load_task

pytest.importorskip("rclpy")

from nav_msgs.msg import Odometry
from visualization_msgs.msg import MarkerArray

from table_robot.protocol import messages

NEAR = {"dock": {"x": 0.16, "y": 0.12, "yaw": 0.1, "tolerance": 0.03}, "max_steps": 60}


def steps_in(path, task=None):
    bag = read_bag(path)
    return experience(bag, task or bag.task, BagOptions()).steps


def assert_same(steps, log):
    assert len(steps) == len(log)
    for field in steps.dtype.names:
        assert (steps[field] == log[field]).all()


def assert_standard(folder):
    """Other people's readers open it, by its index and by its metadata."""
    metadata = yaml.safe_load((folder / "metadata.yaml").read_text())["rosbag2_bagfile_information"]
    assert metadata["version"] == 5
    for name in metadata["relative_file_paths"]:
        with (folder / name).open("rb") as file:
            reader = make_reader(file, validate_crcs=True)
            assert reader.get_header().profile == "ros2"
            assert list(reader.iter_messages())
    with AnyReader([folder]) as reader:
        entries = [
            (c.topic, time, reader.deserialize(data, c.msgtype))
            for c, time, data in reader.messages()
        ]
    assert len(entries) == metadata["message_count"]
    assert (np.diff([time for _, time, _ in entries]) > 0).all()
    names = ("task", "odom", "motion/command", "motion/odom", "motion/result")
    assert {topic for topic, _, _ in entries} == {f"/sim/{name}" for name in names}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Stopped by Ctrl-C, resumed, and run to its end."""
    scratch = tmp_path_factory.mktemp("recorded")
    folder, task = scratch / "run", task_file(scratch, **NEAR)
    with own_domain(scratch), closing(Processes(scratch)) as processes:
        sim = partial(processes.bdpi, "sim", "--run-dir", folder)
        first = sim("--task", task, "--preset", "paper", "--set", "critics=1")
        wait_for(lambda: len(logged(folder)) > 300)
        first.signal_all(signal.SIGINT)
        first.ends_with(0)
        sim("--steps", len(logged(folder)) + 300).ends_with(0)
    return folder


def test_a_bag_gives_back_exactly_what_the_agent_stored(run, tmp_path):
    log = logged(run)
    assert log["terminated"].any()
    assert_same(steps_in(run / "bag"), log)
    assert_standard(run / "bag")

    # As `ros2 bag record` may have it: in SQLite, and with each topic's messages bunched.
    with (
        AnyReader([run / "bag"]) as reader,
        Writer(tmp_path / "theirs", version=8, storage_plugin=StoragePlugin.SQLITE3) as writer,
    ):
        copies = {c.topic: c for c in reader.connections}
        copies = {
            t: writer.add_connection(t, c.msgtype, typestore=reader.typestore)
            for t, c in copies.items()
        }
        entries = sorted(enumerate(reader.messages()), key=lambda e: (e[0] // 50, e[1][0].topic))
        for _, (connection, logged_at, data) in entries:
            writer.write(copies[connection.topic], logged_at, data)
    assert_same(steps_in(tmp_path / "theirs"), log)

    dock = {"x": 0.13, "y": 0.1, "yaw": 0.1, "tolerance": 0.02, "yaw_tolerance": 1}
    moved = changed_task(dock=dock, rewards={"docked": 7}, actions=load_task().actions[::-1])
    steps = steps_in(run, moved)
    docked = abs(steps["next_obs"] - [0.13, 0.1, 0.1]) <= [0.02, 0.02, 1]
    assert docked.all(1).any()
    assert ((steps["reward"] == 7) == docked.all(1)).all()
    assert (steps["action"][abs(steps["next_obs"] - steps["obs"])[:, 2] < 0.01] == 0).all()

    longer = changed_task(actions=[*load_task().actions[:2], {"name": "on", "forward": 0.01}])
    steps = steps_in(run, longer)
    assert np.hypot(
        *(steps["next_obs"] - steps["obs"])[steps["action"] == 2, :2].T
    ) == pytest.approx(0.01, abs=1e-5)


def test_a_kill_loses_little_and_resuming_mends_the_file(processes, tmp_path):
    folder = tmp_path / "run"
    command = processes.bdpi("sim", "--run-dir", folder)
    wait_for(lambda: len(logged(folder)) > 100)
    earlier = len(logged(folder))
    wait_for(
        lambda: (
            (folder / "bag" / "metadata.yaml").exists()
            and len(read_bag(folder).results) > earlier + 20
        )
    )
    command.signal_all(signal.SIGKILL)
    command.wait()
    kept = steps_in(folder)
    assert len(kept) >= earlier
    assert_same(kept, logged(folder)[: len(kept)])
    processes.bdpi("sim", "--run-dir", folder, "--steps", len(logged(folder)) + 50).ends_with(0)
    assert len(steps_in(folder)) == len(kept) + 50
    assert_standard(folder / "bag")


def test_a_full_disk_is_reported_and_harms_neither_bag_nor_run(processes, tmp_path):
    program = (
        "import resource, sys; resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, 600_000));"
        "from bdpi_agent.cli.main import main;"
        "sys.exit(main('sim --steps 5000 --run-dir run --set critics=1 --set fit_steps=1'.split()))"
    )
    command = processes.start(sys.executable, "-c", program).ends_with(0)
    assert "recording into run/bag has stopped" in command.err
    kept, log = steps_in(tmp_path / "run"), logged(tmp_path / "run")
    assert 1000 < len(kept) < len(log) == 5000
    assert_same(kept, log[: len(kept)])


def test_a_replay_shows_the_run_and_where_a_policy_differs(processes, probe, run):
    results, markers = probe.results("replay"), probe.watch(MarkerArray, "/replay/markers")
    command = processes.bdpi("replay", run, "--speed", 300, "--model", run, "--delay", 4)
    command.ends_with(0)
    wait_for(lambda: set(logged(run)["step_id"]) <= set(results), 5)
    assert f"of {len(logged(run)):,} steps" in command.out
    assert "disagreements" in {marker.ns for marker in markers[-1].markers}


@pytest.mark.parametrize("kind", ["db3", "bag"])
def test_a_replay_keeps_its_pace_and_can_never_move_a_robot(processes, probe, tmp_path, kind):
    drive = scripted_drive(load_task(), 0)
    path = write_bag(tmp_path / "drive", {"/odom": drive}, kind)
    seen = []
    probe.node.create_subscription(
        Odometry, "/replay/odom", lambda m: seen.append((time.monotonic(), m)), messages.RELIABLE
    )
    command = processes.bdpi("replay", path, "--speed", 4, "--delay", 4)
    wait_for(lambda: seen)
    assert (
        probe.node.count_publishers("/cmd_vel"),
        probe.node.count_publishers("/replay/cmd_vel"),
    ) == (0, 1)
    command.ends_with(0)
    assert seen[-1][1].pose.pose.position.x == drive[-1][1].x
    assert seen[-1][0] - seen[0][0] > 0.7 * drive[-1][0] / 4
    assert (
        "keeps to a namespace"
        in processes.bdpi("replay", path, "--namespace", "robot").ends_with(2).err
    )
    remapped = [
        "-m",
        "bdpi_agent.ros.replay_node",
        "--ros-args",
        "-p",
        f"bag:={path}",
        "-r",
        "cmd_vel:=/cmd_vel",
    ]
    assert "cannot be remapped" in processes.start(sys.executable, *remapped).ends_with(2).err
