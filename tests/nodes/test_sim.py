"""`bdpi sim`: the two real nodes, as processes."""

import json
import shutil
import signal
import time
from pathlib import Path

import numpy as np
import psutil
import pytest

from bdpi.storage import archive
from bdpi_agent.bags.contents import read_bag
from bdpi_agent.bags.experience import experience
from bdpi_agent.options import BagOptions
from helpers.processes import wait_for
from helpers.runs import assert_true_to_the_task, episodes, logged, task_file

pytest.importorskip("rclpy")


def started(processes, folder, *arguments):
    """The command once it is taking steps, and its nodes by name."""
    before = len(logged(folder))
    command = processes.bdpi("sim", "--run-dir", folder, *arguments)
    wait_for(lambda: len(logged(folder)) > before + 50 or command.poll() is not None)
    assert command.poll() is None, command.err
    children = psutil.Process(command.pid).children()
    return command, {
        "agent" if "bdpi_agent.ros.node" in c.cmdline() else "simulator": c for c in children
    }


def all_gone(nodes):
    def gone(node):
        try:
            return node.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(gone, nodes.values()))


def test_the_agent_learns_to_dock_and_its_model_drives(processes, tmp_path):
    folder = tmp_path / "my run"
    command = processes.bdpi("sim", "--steps", 9_000, "--seed", 1, "--run-dir", folder).ends_with(0)
    outcomes = [row["outcome"] for row in episodes(folder)]
    assert outcomes[-20:].count("docked") >= 19
    assert "solved at step" in command.out
    assert (logged(folder)["by"][-1000:] == b"agent").mean() > 0.9  # the actor, not the search
    assert len(logged(folder)) == 9_000
    assert_true_to_the_task(logged(folder))
    result = json.loads(processes.run("eval", folder, "--episodes", 20, "--json").ends_with(0).out)
    assert result["success_rate"] >= 0.9
    assert result["mean_steps"] < 400

    for name, more in (("frozen", ["--no-learn"]), ("learning", [])):
        processes.bdpi(
            "sim", "--model", folder, "--steps", 1200, "--run-dir", name, *more
        ).ends_with(0)
        assert [row["outcome"] for row in episodes(tmp_path / name)].count("docked") >= 8
        same = (
            archive.read(tmp_path / name).arrays["actor.w1"]
            == archive.read(folder).arrays["actor.w1"]
        )
        assert same.all() == (name == "frozen")


def test_a_seed_repeats_a_run_even_beside_another(processes, tmp_path):
    common = [
        "sim",
        "--steps",
        600,
        "--seed",
        5,
        "--slip",
        0.1,
        "--preset",
        "paper",
        "--set",
        "critics=2",
    ]
    common += ["--task", task_file(tmp_path, max_steps=100)]
    commands = [processes.bdpi(*common, "--run-dir", name) for name in "ab"]
    assert "taking sim_2" in "".join(command.ends_with(0).out for command in commands)
    for field in ("obs", "action", "next_obs", "first"):
        assert (logged(tmp_path / "a")[field] == logged(tmp_path / "b")[field]).all()
    a, b = archive.read(tmp_path / "a").arrays, archive.read(tmp_path / "b").arrays
    assert all((a[name] == b[name]).all() for name in a)


def test_ctrl_c_loses_nothing_and_the_run_resumes_with_its_task(processes, probe, tmp_path):
    folder, results = tmp_path / "run", probe.results("sim")
    command, nodes = started(processes, folder, "--task", task_file(tmp_path, max_steps=40))
    wait_for(lambda: results)
    command.signal_all(signal.SIGINT)
    assert not command.ends_with(0).err
    assert all_gone(nodes)
    steps = logged(folder)
    assert steps["step_id"][-1] >= max(r.step_id for r in results.values() if r.action >= 0)
    assert archive.read(folder).about["training"]["steps"] == len(steps)
    processes.bdpi("sim", "--run-dir", folder, "--steps", len(steps) + 50).ends_with(0)
    assert (logged(folder)[: len(steps)] == steps).all()
    assert len(logged(folder)) == len(steps) + 50


def test_a_run_killed_at_any_moment_resumes(processes, tmp_path):
    folder, rows, steps = tmp_path / "run", [], logged(tmp_path)
    task = task_file(tmp_path, max_steps=40)
    for delay in np.random.default_rng(0).uniform(0, 1.5, 5):
        command = processes.bdpi("sim", "--run-dir", folder, "--task", task)
        wait_for(lambda: folder.exists() if delay < 0.1 else len(logged(folder)) > len(steps))  # noqa: B023
        time.sleep(delay)
        command.signal_all(signal.SIGKILL)
        command.wait()
        assert logged(folder)[: len(steps)].tobytes() == steps.tobytes()
        assert episodes(folder)[: len(rows)] == rows
        rows, steps = episodes(folder), logged(folder)
    processes.bdpi("sim", "--run-dir", folder, "--steps", len(steps) + 100).ends_with(0)
    assert_true_to_the_task(logged(folder))
    totals = [int(row["total_steps"]) for row in episodes(folder)]
    assert totals == np.cumsum([int(row["steps"]) for row in episodes(folder)]).tolist()


@pytest.mark.parametrize(
    ("victim", "how"), [("agent", "SIGKILL"), ("simulator", "SIGKILL"), ("simulator", "SIGTERM")]
)
def test_the_command_says_which_node_died_and_leaves_none(processes, tmp_path, victim, how):
    command, nodes = started(processes, tmp_path / "run")
    nodes[victim].send_signal(signal.Signals[how])
    err = command.ends_with(1).err
    assert f"the {victim} node" in err
    assert how in err
    assert all_gone(nodes)


def test_killing_the_command_ends_its_nodes(processes, tmp_path):
    command, nodes = started(processes, tmp_path / "run")
    command.kill()
    wait_for(lambda: all_gone(nodes), 20)


def test_a_second_process_cannot_share_the_run_folder(processes, tmp_path):
    first, _ = started(processes, tmp_path / "run")
    second = processes.bdpi("sim", "--run-dir", tmp_path / "run").ends_with(2)
    assert second.err == f"agent: the folder {tmp_path / 'run'} is in use by another process\n"
    assert first.poll() is None


def test_following_random_weights_is_refused(processes):
    assert "no policy to follow" in processes.bdpi("sim", "--no-learn").ends_with(2).err


@pytest.mark.parametrize("task", [[], ["--task", "task.yaml"]])
def test_a_run_of_format_1_resumes_and_its_bag_stays_whole(processes, tmp_path, task):
    folder = shutil.copytree(Path(__file__).parents[1] / "agent" / "format_1", tmp_path / "run")
    shutil.copy(folder / "task.yaml", tmp_path)  # out of its folder, it hides no dock
    processes.bdpi("sim", "--run-dir", folder, "--steps", 90, *task).ends_with(0)
    bag = read_bag(folder)
    assert bag.task.hide_dock
    assert len(experience(bag, bag.task, BagOptions()).steps) == len(logged(folder)) == 90


def test_it_trains_from_any_start(processes, tmp_path):
    options = "--task", "wheelchair", "--start", "random", "--steps", 800, "--run-dir", "run"
    processes.bdpi("sim", *options).ends_with(0)
    steps = logged(tmp_path / "run")
    assert np.ptp(steps["obs"][steps["first"]], axis=0).min() > 1
    assert steps["success"].sum() >= 5


def test_it_shows_itself_on_ros_and_only_in_its_namespace(processes, probe, tmp_path):
    from diagnostic_msgs.msg import DiagnosticArray
    from nav_msgs.msg import Odometry
    from rosgraph_msgs.msg import Clock
    from visualization_msgs.msg import MarkerArray

    from helpers.probe import statuses

    markers, clock = probe.watch(MarkerArray, "/sim/markers"), probe.watch(Clock, "/clock")
    diagnostics, odometry = (
        probe.watch(DiagnosticArray, "/diagnostics"),
        probe.watch(Odometry, "/sim/odom"),
    )
    started(processes, tmp_path / "run")
    wait_for(lambda: markers and len(markers[-1].markers) == 5 and clock and odometry)
    assert {marker.ns for marker in markers[-1].markers} >= {"arena", "dock", "robot", "trail"}
    wait_for(lambda: any(int(s.get("steps", 0)) > 0 for s in statuses(diagnostics, "/sim/agent")))
    assert odometry[-1].header.frame_id == "arena"
    topics = {name for name, _ in probe.node.get_topic_names_and_types()}
    outside = {name for name in topics if Path(name).parts[1] != "sim"}
    assert outside <= {"/clock", "/diagnostics", "/rosout", "/parameter_events"}
