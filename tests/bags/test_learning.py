"""From a bag to experience, and to a policy."""

import json
import sys

import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bdpi import BDPI
from bdpi.storage import archive
from bdpi_agent.bags.contents import read_bag
from bdpi_agent.bags.experience import experience
from bdpi_agent.bags.following import follow
from bdpi_agent.options import BagOptions
from helpers.runs import episodes, logged
from made_bags import scripted_drive, write_bag
from table_robot.geometry import Pose
from table_robot.task.file import load_task

TASK = load_task()


def steps_of(tmp_path, samples, task=TASK, **options):
    return experience(
        read_bag(write_bag(tmp_path / "bag", {"/odom": samples})), task, BagOptions(**options)
    )


def greedy_dockings(run):
    """From how many of 20 varied starts the policy docks alone, with no exploration."""
    env, docked = gymnasium.make("table_sim:bdpi/Table-v0", start="varied"), 0
    agent = BDPI.load(run)
    for seed in range(20):
        obs, reward, over = env.reset(seed=seed)[0], 0.0, False
        for _ in range(400):
            if not over:
                obs, reward, over, *_ = env.step(agent.predict(obs, deterministic=True)[0])
        docked += reward == TASK.rewards.docked
    return docked


def straight(start, count, time=0.0, speed=0.1):
    return [(time + 0.05 * i, start.moved(0.05 * speed * i), speed, 0.0) for i in range(count)]


@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.floats(0, 0.2), st.floats(-1.5, 1.5)), min_size=1, max_size=8),
    st.sampled_from(["table", "wheelchair"]),
)
def test_steps_keep_to_any_path_that_the_robot_could_drive(spells, name):
    task, path = load_task(name), [Pose(0, 0, 3)]
    for linear, angular in spells:
        for _ in range(30):
            path.append(
                path[-1].moved((linear - 0.1 * (name == "wheelchair")) * 0.05, angular * 0.05)
            )
    steps, lost = follow(np.array(path), task)
    pose, stride = path[0], task.actions[2].forward
    for count, (before, action, first) in enumerate(steps):
        assert (first, *before.seen_from(pose)) == pytest.approx((count == 0, 0, 0, 0), abs=1e-9)
        pose = pose.moved(task.actions[action].forward, task.actions[action].turn)
        assert np.hypot(*(np.array(path)[:, :2] - pose[:2]).T).min() < 1.5 * stride + 0.005
    assert not lost
    assert pose.distance_to(path[-1]) < 1.5 * stride


@pytest.mark.parametrize("place", ["ends_docked", "dock_at", "arena_at"])
def test_a_drive_is_put_into_the_arena_in_each_of_three_ways(tmp_path, place):
    frame = Pose(5, -2, 2)
    samples = [
        (t, frame.then(pose), *v) for t, pose, *v in straight(TASK.dock.pose.moved(-0.3), 61)
    ]
    where = {"ends_docked": True, "dock_at": frame.then(TASK.dock.pose), "arena_at": frame}
    steps, _, _, left_out, _ = steps_of(tmp_path, samples, **{place: where[place]})
    assert steps["obs"][0] == pytest.approx(np.array(TASK.dock.pose.moved(-0.3)), abs=1e-5)
    assert steps["reward"].tolist() == [0] * 45 + [100]
    assert left_out == ["14 steps that began in the dock"]


def test_no_step_spans_a_gap_a_jump_or_reversing(tmp_path):
    samples = straight(Pose(0.1, 0.2, 0), 21) + straight(Pose(0.25, 0.2, 0), 21, time=3)
    samples += straight(Pose(0.35, 0.2, 0), 21, time=4.05, speed=-0.1)
    samples += straight(Pose(0.6, 0.2, 0), 21, time=5.1)
    steps, _, _, left_out, _ = steps_of(tmp_path, samples, arena_at=(0, 0, 0))
    assert len(steps) == 40
    assert steps["obs"][steps["first"], 0] == pytest.approx([0.1, 0.25])
    for words in ("gaps (1)", "jumps (1)", "21 poses beyond a jump", "such as reversing"):
        assert words in " ".join(left_out)


def test_a_bag_that_is_not_placed_is_refused(tmp_path, processes):
    path = write_bag(tmp_path / "bag", {"/odom": scripted_drive(TASK, 0)})
    command = processes.run("train", "--bag", path, "--task", "table", "--run-dir", "run")
    assert "--ends-docked" in command.ends_with(2).err
    assert not (tmp_path / "run").exists()


def test_three_drives_teach_an_online_run_that_resumes_without_them(tmp_path, processes):
    bags = [
        write_bag(tmp_path / f"drive {n}", {"/odom": scripted_drive(TASK, n)}) for n in range(3)
    ]
    train = ["train", "bdpi/Table-v0", "--run-dir", "run", "--steps"]
    assert (
        processes.run(*train, 100, "--bag", *bags, "--ends-docked").ends_with(0).out.count("1 dock")
        == 3
    )
    bags[0].rename(tmp_path / "gone")
    processes.run(*train, 3000).ends_with(0)
    assert greedy_dockings(tmp_path / "run") >= 18
    assert len(logged(tmp_path / "run")) == 3000
    assert int(episodes(tmp_path / "run")[0]["total_steps"]) == 100
    (tmp_path / "run" / "imported.log").write_bytes(b"")
    assert "imported.log is damaged" in processes.run(*train, 3001).ends_with(2).err


def test_a_policy_is_learnt_offline_with_neither_ros_nor_a_simulator(tmp_path, processes):
    bags = [
        str(write_bag(tmp_path / f"drive{n}", {"/odom": scripted_drive(TASK, n)})) for n in range(3)
    ]
    options = ["--ends-docked", "--task", "table", "--run-dir", "run"]
    arguments = json.dumps(["train", "--bag", *bags, *options])
    program = (
        "import sys; sys.modules.update(rclpy=None, pybullet=None, table_sim=None, torch=None);"
        f"from bdpi_agent.cli.main import main; sys.exit(main({arguments}))"
    )
    processes.start(sys.executable, "-c", program).ends_with(0)
    assert archive.read(tmp_path / "run").about["training"]["updates"] == 5000
    assert greedy_dockings(tmp_path / "run") >= 18
