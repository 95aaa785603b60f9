"""What the agent shows of itself."""

import json
import signal

import numpy as np
import pytest

from bdpi.storage import archive
from bdpi_agent.runs.curve import MOST_POINTS, Curve
from helpers.processes import wait_for
from helpers.runs import episodes, logged, task_file


def test_a_long_run_keeps_a_short_curve_with_the_same_means():
    curve, docked = Curve(), np.random.default_rng(0).random(8 * MOST_POINTS) < 0.7
    for number, each in enumerate(docked.tolist(), 1):
        curve.add(10 * number, 3.0 * each, each, number % 2 == 0)
    points = curve.points()
    assert points["steps"] == list(range(80, 80 * MOST_POINTS + 1, 80))
    assert points["docking_rate"] == pytest.approx(docked.reshape(-1, 8).mean(1))
    assert np.mean(points["unaided_rate"]) == pytest.approx(docked[1::2].mean() / 2)


def test_a_listener_gets_the_choice_the_curve_and_the_robot_time(processes, probe, tmp_path):
    from std_msgs.msg import String

    states, curves = (probe.watch(String, f"/sim/agent/{name}") for name in ("state", "curve"))
    folder, task = tmp_path / "run", task_file(tmp_path, max_steps=20)
    command = processes.bdpi("sim", "--task", task, "--run-dir", folder)
    wait_for(lambda: states and curves and len(json.loads(curves[-1].data)["steps"]) > 1)
    command.signal_all(signal.SIGINT)
    command.ends_with(0)
    state, curve = json.loads(states[-1].data), json.loads(curves[-1].data)
    for shares in ("probabilities", "votes"):
        assert sum(state["choice"][shares]) == pytest.approx(1, abs=0.01)
    assert set(curve["steps"]) <= {int(row["total_steps"]) for row in episodes(folder)}
    seconds = archive.read(folder).about["robot_seconds"]
    assert 0 < state["robot_seconds"] <= seconds + 0.1
    assert 0.05 < seconds / len(logged(folder)) < 1
