"""`--ends-docked`: the dock is where the robot was when the recording ended, or it is refused."""

import json
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bdpi_agent.bags.contents import read_bag
from bdpi_agent.bags.experience import IN_MOTION, NO_DOCKING, experience
from bdpi_agent.bags.following import follow
from bdpi_agent.cli.main import main
from bdpi_agent.options import BagOptions
from made_bags import scripted_drive, write_bag
from table_robot.geometry import Pose
from table_robot.task.file import load_task

TASK, ENDS_DOCKED = load_task(), BagOptions(ends_docked=True)
DRIVE = [(0.05 * i, Pose(0.0025 * i, 0, 0), 0.05, 0.0) for i in range(161)]  # 40 cm in 8 s
SEEN, UNSEEN = DRIVE[:81], DRIVE[81:]
HALFWAY = SEEN[-1][1]


def arc(speed, turning, rate, seconds):
    times = [i / rate for i in range(round(seconds * rate) + 1)]
    return [(t, Pose(3, -1, 2).moved(speed * t, turning * t), speed, turning) for t in times]


def learnt(path):
    return experience(read_bag(path), TASK, ENDS_DOCKED)


@pytest.mark.parametrize("kind", ["mcap", "db3", "bag"])
@pytest.mark.parametrize(
    ("tail", "reason"),
    [
        ([(t, Pose(math.nan, 0, 0), *v) for t, _, *v in UNSEEN], "pose comes 4.0 s before"),
        ([(t, pose._replace(yaw=None), *v) for t, pose, *v in UNSEEN], "pose comes 4.0 s before"),
        ([(t, HALFWAY, *v) for t, _, *v in UNSEEN], "frozen for the last 4.0 s"),
        ([], "pose comes 4.0 s before"),
    ],
    ids=["not a number", "no heading", "frozen", "silent"],
)
def test_odometry_that_fails_before_the_bag_ends_places_no_dock(tmp_path, kind, tail, reason):
    path = write_bag(tmp_path / "bag", {"/odom": SEEN + tail, "/other": UNSEEN}, kind)
    with pytest.raises(ValueError, match=reason):
        learnt(path)
    dock_at = BagOptions(dock_at=tuple(DRIVE[-1][1]))
    assert experience(read_bag(path), TASK, dock_at).dockings == 0


def test_a_message_that_repeats_with_its_old_stamp_places_no_dock(tmp_path):
    at_rest = [*SEEN[:-1], *[(4.0, HALFWAY, 0.0, 0.0)] * 80]
    bag = read_bag(write_bag(tmp_path / "bag", {"/odom": at_rest}))
    bag.odometry = bag.odometry.copy()
    bag.odometry[:, 6] = bag.odometry[0, 6] + [0.05 * i for i in range(len(at_rest))]
    bag.end = bag.odometry[-1, 6]
    with pytest.raises(ValueError, match="frozen"):
        experience(bag, TASK, ENDS_DOCKED)


@pytest.mark.parametrize("kind", ["mcap", "db3", "bag"])
def test_a_file_that_was_cut_off_places_no_dock(tmp_path, kind):
    path = write_bag(tmp_path / "bag", {"/odom": DRIVE}, kind)
    assert learnt(path).dockings == 1
    file = path if kind == "bag" else next(path.glob("bag.*"))
    file.write_bytes(file.read_bytes()[: int(0.7 * file.stat().st_size)])
    with pytest.raises(ValueError, match="cut off"):
        learnt(path)


def test_a_robot_that_drives_on_after_its_last_pose_places_no_dock(tmp_path):
    drive = arc(0.3, 0.8, 1, 2)
    later = [(2.9, *drive[-1][1:])]  # less than a period, but 27 cm
    with pytest.raises(ValueError, match=r"0\.9 s before the end"):
        learnt(write_bag(tmp_path / "bag", {"/odom": drive, "/other": later}))


def test_a_robot_that_waits_in_the_dock_is_not_frozen(tmp_path):
    waiting = [(8.05 + 0.05 * i, DRIVE[-1][1], 0.002, 0.01) for i in range(1200)]
    found = learnt(write_bag(tmp_path / "bag", {"/odom": DRIVE + waiting}))
    assert (found.dockings, found.warnings) == (1, [])


@pytest.mark.parametrize("seconds", [1, 2, 3, 5, 12])
def test_a_fast_arc_at_one_hertz_gives_its_docking(tmp_path, seconds):
    found = learnt(write_bag(tmp_path / "bag", {"/odom": arc(0.3, 0.8, 1, seconds)}))
    assert found.dockings >= 1
    assert not any("no action follows" in line for line in found.left_out)
    assert found.warnings == [IN_MOTION]


@settings(max_examples=60)
@given(st.floats(0.02, 0.5), st.floats(-1.5, 1.5), st.sampled_from([0.5, 1, 2, 10]))
def test_steps_end_where_any_sparsely_sampled_arc_does(speed, turning, rate):
    path = [pose for _, pose, *_ in arc(speed, turning, rate, 4)]
    steps, lost = follow(np.array(path), TASK)
    *_, (before, action, _) = steps
    off = before.moved(TASK.actions[action].forward, TASK.actions[action].turn).seen_from(path[-1])
    assert not lost
    assert math.hypot(off.x, off.y) < 0.01 and abs(off.yaw) < 0.1


@pytest.mark.parametrize(
    "samples",
    [
        [(t, Pose(-pose.x, 0, 0), -0.05, 0.0) for t, pose, *_ in DRIVE],
        [*scripted_drive(TASK, 0)[:200], *((10 + i / 20, Pose(9, 9, 0), 0, 0) for i in range(9))],
    ],
    ids=["reversed in", "odometry reset in the dock"],
)
def test_a_bag_that_is_said_to_dock_and_does_not_says_so(tmp_path, capsys, samples):
    path, options = (
        write_bag(tmp_path / "bag", {"/odom": samples}),
        ["--task=table", "--ends-docked"],
    )
    assert main(["bag", "info", str(path), "--json", *options]) == 0
    assert json.loads(capsys.readouterr().out)["warnings"] == [NO_DOCKING]
    assert main(["train", "--bag", str(path), "--run-dir", str(tmp_path / "run"), *options]) == 2
    assert NO_DOCKING in capsys.readouterr().err
    assert not (tmp_path / "run").exists()
