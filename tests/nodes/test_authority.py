"""Who may move and stop the robot, through real nodes."""

import os
import signal
import sys
import time
from functools import partial
from itertools import count
from pathlib import Path

import pytest

pytest.importorskip("rclpy")

from geometry_msgs.msg import Twist
from sensor_msgs.msg import Joy
from std_msgs.msg import Bool

from helpers.processes import wait_for
from helpers.rig import Rig
from table_robot.bases.base import Fault
from table_robot.protocol import messages
from table_robot.ros import senders, stop_inputs
from table_robot.ros.cmd_vel import CmdVel


def refusal(check):
    try:
        check()
    except Fault as fault:
        return str(fault)
    return ""


@pytest.fixture(params=[True, False], ids=["senders named", "as on Humble"])
def stops(request, probe, monkeypatch):
    monkeypatch.setattr(senders, "CALLBACKS_GET_INFO", request.param and senders.CALLBACKS_GET_INFO)
    monkeypatch.setattr(stop_inputs, "DISCOVERY", 0.0)
    return stop_inputs.StopInputs(probe.node, lambda _: None)


def say(publisher, on):
    publisher.publish(Bool(data=on))
    time.sleep(0.2)


@pytest.mark.parametrize("topic", ["/estop", "/hazard"])
def test_one_publishers_false_never_clears_anothers_true(stops, probe, topic):
    cliff, bumper = (probe.publisher(Bool, topic) for _ in range(2))
    say(cliff, True)
    say(bumper, False)
    assert "still on" in wait_for(lambda: refusal(stops.check_off), 5)
    say(cliff, False)
    if "reset it" in refusal(stops.check_off):  # the two cannot be told apart
        probe.run(stops.reset)
    wait_for(lambda: not refusal(stops.check_off), 5)


def test_a_true_that_was_published_once_stands_until_a_false_is(stops, probe):
    for on in (True, False):
        once = probe.publisher(Bool, "/estop")
        say(once, on)
        probe.run(lambda: probe.node.destroy_publisher(once))  # noqa: B023
        time.sleep(senders.LINGER + 0.2)
        assert bool(refusal(stops.check_off)) == on


def test_a_latched_true_outlasts_a_latched_false_and_a_reset(stops, probe):
    for on in (True, False):
        probe.node.create_publisher(Bool, "/estop", messages.LATCHED).publish(Bool(data=on))
    wait_for(lambda: refusal(stops.check_off), 5)
    probe.run(lambda: refusal(stops.reset))
    wait_for(lambda: refusal(stops.check_off), 5)


def test_an_emergency_stop_that_has_never_been_heard_prevents_arming(stops, probe):
    probe.publisher(Bool, "/hazard")
    mute = probe.publisher(Bool, "/estop")
    wait_for(lambda: "has not been heard" in probe.run(lambda: refusal(stops.check_heard)), 5)
    say(mute, False)
    wait_for(lambda: not probe.run(lambda: refusal(stops.check_heard)), 5)


def test_a_base_that_has_not_found_the_publisher_yet_is_not_taken_to_listen(processes, probe):
    base = processes.node("rehearsal", "rehearsal", base="diff_drive_controller")
    cmd_vel = CmdVel(probe.node, "/diff_drive_controller/cmd_vel")
    wait_for(lambda: probe.node.count_subscribers(cmd_vel.topic))
    base.send_signal(signal.SIGSTOP)
    wait_for(cmd_vel.connect)
    assert not any(cmd_vel.confirm() or time.sleep(0.05) for _ in range(10))
    base.send_signal(signal.SIGCONT)
    wait_for(cmd_vel.confirm)


def test_the_drivers_own_subscription_is_not_the_base(probe):
    probe.watch(Twist, "/cmd_vel")
    wait_for(CmdVel(probe.node, "/cmd_vel", driver="/another").connect)
    assert not CmdVel(probe.node, "/cmd_vel", driver="/probe").connect()


def test_a_gamepad_whose_stamps_freeze_lets_go_of_the_dead_man(processes, probe):
    rig, stamps = Rig(processes, probe, lines="deadman: true"), [count(1)]

    def right_shoulder():
        message = Joy(axes=[0.0] * 6, buttons=[int(n == 10) for n in range(21)])
        message.header.stamp.sec = next(stamps[0], 1)
        return message

    probe.repeat(probe.publisher(Joy, "/robot/joy"), right_shoulder)
    rig.drive()
    rig.seconds_to_stop(lambda: stamps.insert(0, iter(())))


def test_after_a_run_that_ended_elsewhere_arming_waits_for_a_person(processes, probe):
    rig = Rig(processes, probe, arm=True, new_run=True)
    wait_for(lambda: rig.results)
    rig.send(1, max(rig.results))
    wait_for(lambda: rig.truth[-1][1].pose.pose.position.x > 0.22)
    probe.call("/robot/disarm")
    time.sleep(0.5)
    rig.driver.signal_all(signal.SIGINT)
    rig.driver.ends_with(0)

    rig.start_driver(arm=True, new_run=True)
    wait_for(lambda: "away from this task's start" in rig.driver.err)
    assert "]: armed" not in rig.driver.err
    probe.call("/rehearsal/carry_to_start")
    wait_for(lambda: probe.call("/robot/home").success)
    wait_for(lambda: "]: armed" in rig.driver.err)
    assert [path.parent.name for path in records()] == ["rehearsals"]


def records():
    return Path(os.environ["XDG_STATE_HOME"]).rglob("*.json")


@pytest.mark.parametrize("base", ["turtlebot3", "whill"])
def test_the_command_stops_the_base_when_driver_and_watchdog_are_killed(processes, probe, base):
    rig = Rig(processes, probe, base, start=partial(processes.bdpi, "driver"), hold_deadman=True)
    rig.drive()
    rig.seconds_to_stop(rig.kill_driver_and_watchdog)
    assert "killed by SIGKILL" in rig.driver.ends_with(1).err
    assert base != "whill" or "rider has" in rig.rehearsal.out.splitlines()[-1]


def test_the_backstop_runs_in_the_python_of_ros2_launch(processes):
    program = (
        "import sys, table_robot.ros.backstop;"
        "print({'pydantic', 'transforms3d', 'whill', 'serial'} & set(sys.modules))"
    )
    assert processes.start(sys.executable, "-c", program).ends_with(0).out == "set()\n"


def test_the_backstop_leaves_a_bad_topic_for_the_driver_to_refuse(processes, tmp_path):
    (tmp_path / "base.yaml").write_text("extends: turtlebot3\ncmd_vel: cmd vel")
    refused = processes.bdpi("driver", "--base", "base.yaml").ends_with(2)
    assert len(refused.err.splitlines()) == 1
