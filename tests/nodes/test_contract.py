"""The contract between the real nodes, over a bad link and across restarts."""

import heapq
import itertools
import random
import signal
import time

import pytest

pytest.importorskip("rclpy")

from diagnostic_msgs.msg import DiagnosticArray
from nav_msgs.msg import Odometry
from std_msgs.msg import Bool, Int64MultiArray, String

from helpers.processes import wait_for
from helpers.runs import assert_true_to_the_task, episodes, logged, task_file
from table_robot.protocol import messages
from table_robot.task.file import Outcome

QUICK = {"preset": "paper", "learner.critics": 1}  # whose actions depend on every earlier step


def bad_link(probe, drop, repeat, delay):
    """Relay between the namespaces `body` and `mind`."""
    rng, queue, order = random.Random(0), [], itertools.count()
    for kind, topic, source, target, qos in (
        (String, "task", "body", "mind", messages.LATCHED),
        (Odometry, "motion/odom", "body", "mind", messages.LATCHED),
        (DiagnosticArray, "motion/result", "body", "mind", messages.LATCHED),
        (Int64MultiArray, "motion/command", "mind", "body", messages.RELIABLE),
    ):
        publisher = probe.node.create_publisher(kind, f"/{target}/{topic}", qos)

        def relay(message, publisher=publisher):
            lost = not isinstance(message, String) and rng.random() < drop
            for _ in range(0 if lost else 1 + (rng.random() < repeat)):
                late = rng.uniform(0, 0.3) if rng.random() < delay else 0
                heapq.heappush(queue, (time.monotonic() + late, next(order), publisher, message))

        probe.node.create_subscription(kind, f"/{source}/{topic}", relay, qos)

    def deliver():
        while queue and queue[0][0] <= time.monotonic():
            *_, publisher, message = heapq.heappop(queue)
            publisher.publish(message)

    probe.node.create_timer(0.002, deliver)


def test_lost_repeated_and_late_messages_change_nothing_that_is_stored(processes, probe, tmp_path):
    task = task_file(tmp_path, max_steps=5)
    bad_link(probe, drop=0.05, repeat=0.3, delay=0.05)
    results = probe.results("body")
    processes.node("simulator", "body", task=task)
    processes.node("agent", "mind", steps=200, run_dir="bad", **QUICK).ends_with(0)
    steps = logged(tmp_path / "bad")
    assert_true_to_the_task(steps)
    executed = [results[key] for key in sorted(results) if results[key].action >= 0]
    assert steps[["step_id", "action"]].tolist() == [result[:2] for result in executed]
    assert [(row["steps"], row["outcome"]) for row in episodes(tmp_path / "bad")] == [
        ("5", "timeout")
    ] * 40


@pytest.mark.parametrize("victim", ["agent", "simulator"])
def test_either_node_may_start_first_and_restart(processes, tmp_path, victim):
    folder = tmp_path / "run"
    parameters = {
        "agent": {"run_dir": folder, **QUICK},
        "simulator": {"task": task_file(tmp_path, max_steps=50)},
    }
    other = next(name for name in parameters if name != victim)
    survivor = processes.node(other, **parameters[other])
    time.sleep(1.5)
    for how in (signal.SIGKILL, signal.SIGINT, signal.SIGKILL):
        goal, node = len(logged(folder)) + 120, processes.node(victim, **parameters[victim])
        wait_for(lambda: len(logged(folder)) > goal)  # noqa: B023
        node.send_signal(how)
        node.wait()
    survivor.send_signal(signal.SIGINT)
    survivor.ends_with(0)
    steps = logged(folder)
    assert_true_to_the_task(steps)
    if victim == "agent":  # the body waited, and its latched results filled the gap
        assert {row["outcome"] for row in episodes(folder)} <= {"timeout", "out_of_bounds"}


def test_the_agent_refuses_a_body_that_comes_back_with_another_task(processes, tmp_path):
    agent, simulator = processes.node("agent", run_dir="run"), processes.node("simulator")
    wait_for(lambda: len(logged(tmp_path / "run")))
    simulator.kill()
    simulator.wait()
    processes.node("simulator", task=task_file(tmp_path, dock={"x": 0.8}))
    assert "dock.x is 0.5, not 0.8" in agent.ends_with(2).err


def test_a_misspelt_parameter_gets_one_line(processes):
    assert (
        processes.node("simulator", slipp=0.1).ends_with(2).err
        == "simulator: unknown key 'slipp'\n"
    )


@pytest.mark.parametrize("realtime", [False, True])
def test_a_person_drives_and_stops_the_simulator(processes, probe, realtime):
    results = probe.results("sim")
    processes.node("simulator", realtime=realtime, slip=0, noise="1e-9")
    command, estop = (
        probe.publisher(Int64MultiArray, "/sim/motion/command"),
        probe.publisher(Bool, "/sim/estop"),
    )
    wait_for(lambda: results)
    for data in ([], [7], [-1], [2, 1], [2, max(results), 0]):
        command.publish(Int64MultiArray(data=data))
    sent = time.monotonic()
    command.publish(Int64MultiArray(data=[0]))
    wait_for(lambda: len(results) == 2)
    assert not realtime or time.monotonic() - sent > 0.1
    turned = results[max(results)]
    assert (turned.action, turned.by, turned.pose.yaw) == (
        0,
        "person",
        pytest.approx(0.2, abs=0.005),
    )

    estop.publish(Bool(data=True))
    wait_for(lambda: results[max(results)].outcome is Outcome.ABORTED)
    assert "estop" in probe.call("/sim/arm").message
    estop.publish(Bool(data=False))
    wait_for(lambda: probe.call("/sim/arm").success)
    wait_for(lambda: results[max(results)].outcome is Outcome.START)
