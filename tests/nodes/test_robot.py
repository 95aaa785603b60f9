"""The driver as a process, on a rehearsed base in real time."""

import os
import signal
import sys
import time

import psutil
import pytest

pytest.importorskip("rclpy")

from geometry_msgs.msg import TwistStamped
from sensor_msgs.msg import Joy, LaserScan
from std_msgs.msg import Bool, String

from bdpi.storage import archive
from bdpi_agent.bringup.plan import ROBOT, plan
from helpers.domains import own_domain
from helpers.processes import wait_for
from helpers.rig import Rig
from helpers.runs import assert_true_to_the_task, logged, task_file
from table_robot.protocol import messages
from table_robot.ros.topics import ANY_PUBLISHER
from table_robot.task.file import load_task


def test_each_input_stops_and_disarms_the_robot(processes, probe):
    rig, ranges = Rig(processes, probe), []
    scanner = probe.node.create_publisher(LaserScan, "/scan", ANY_PUBLISHER)
    probe.repeat(scanner, lambda: LaserScan(ranges=ranges, range_max=9.0) if ranges else None)
    estop, hazard = (probe.publisher(Bool, f"/robot/{name}") for name in ("estop", "hazard"))
    other = probe.publisher(Bool, "/robot/hazard")
    probe.repeat(other, lambda: Bool(data=False))
    rival = probe.publisher(TwistStamped, "/cmd_vel")  # idle until its turn
    beat = probe.publisher(String, "/robot/agent/heartbeat")
    wait_for(lambda: "estop: its publisher probe has not been" in probe.call("/robot/arm").message)
    estop.publish(Bool(data=False))
    wait_for(lambda: "not_homed" in probe.call("/robot/arm").message)
    for reason, act in [
        ("estop", lambda: estop.publish(Bool(data=True))),
        ("hazard", lambda: hazard.publish(Bool(data=True))),
        ("obstacle", lambda: ranges.append(0.12)),
        ("second_controller", lambda: rival.publish(TwistStamped())),
        ("bad_command", lambda: rig.send(9)),
        ("bad_command", lambda: rig.send(*range(10_000))),
        ("lost_agent", lambda: beat.publish(String(data="one"))),
        ("second_agent", lambda: [beat.publish(String(data=name)) for name in ("two", "one")]),
        ("disarmed", lambda: probe.call("/robot/disarm")),
    ]:
        rig.drive()
        rig.seconds_to_stop(act)
        wait_for(lambda: rig.reason == reason, 5)  # noqa: B023
        if reason in ("estop", "hazard"):
            time.sleep(0.1)
            assert reason in probe.call("/robot/arm").message
        if ranges:  # the driver believes the newest scan, until the rehearsal's own replace it
            ranges.clear()
            scans = probe.watch(LaserScan, "/scan", ANY_PUBLISHER)
            wait_for(lambda: sum(len(scan.ranges) > 1 for scan in list(scans)) >= 2)  # noqa: B023
        for switch in (estop, hazard):
            switch.publish(Bool(data=False))


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_stops_the_robot_and_is_named(processes, probe, name):
    rig = Rig(processes, probe)
    rig.drive()
    (watchdog,) = psutil.Process(rig.driver.pid).children()
    rig.seconds_to_stop(lambda: rig.driver.signal_all(signal.Signals[name]))
    wait_for(lambda: rig.reason == name.lower(), 5)
    rig.driver.wait(20)
    assert not watchdog.is_running()


@pytest.mark.parametrize("name", ["SIGKILL", "SIGSTOP"])
def test_the_watchdog_stops_a_base_that_has_no_time_out(processes, probe, name):
    rig = Rig(processes, probe)
    rig.drive()
    rig.seconds_to_stop(lambda: rig.driver.signal_all(signal.Signals[name]))
    if name == "SIGKILL":
        rig.driver.wait()
        rig.start_driver(arm=True, new_run=True)
        wait_for(lambda: "did not end cleanly" in rig.driver.err)
        assert "not_homed" in probe.call("/robot/arm").message
    else:
        rig.driver.signal_all(signal.SIGCONT)
        wait_for(lambda: rig.reason == "overrun", 5)
    assert not rig.speed


def test_it_does_not_move_without_its_watchdog_or_odometry(processes, probe):
    rig = Rig(processes, probe, "create3")
    rig.drive()
    rig.seconds_to_stop(lambda: probe.call("/rehearsal/toggle_odometry"))
    wait_for(lambda: rig.reason == "stale_odometry", 5)
    probe.call("/rehearsal/toggle_odometry")
    rig.drive()
    rig.seconds_to_stop(psutil.Process(rig.driver.pid).children()[0].kill)
    wait_for(lambda: rig.reason == "no_watchdog", 5)


def test_the_wheelchair_stops_without_its_dead_man_and_its_driver(processes, probe):
    rig = Rig(processes, probe, "whill")
    rig.drive()
    rig.seconds_to_stop(lambda: setattr(rig, "held", False))
    probe.call("/robot/disarm")
    rig.held = True
    rig.drive()
    rig.seconds_to_stop(lambda: rig.driver.signal_all(signal.SIGKILL))
    wait_for(lambda: "rider has" in rig.rehearsal.out.splitlines()[-1], 5)


def test_an_emergency_stop_that_was_latched_earlier_prevents_arming(processes, probe):
    probe.node.create_publisher(Bool, "/robot/estop", messages.LATCHED).publish(Bool(data=True))
    processes.bdpi("rehearse", "--base", "turtlebot3")
    robot = processes.node("driver", "robot", base="turtlebot3", arm=True, new_run=True)
    wait_for(lambda: "estop: the input is on" in robot.err)
    wait_for(lambda: probe.call("/robot/home").success)
    wait_for(lambda: "estop: the input is still on" in probe.call("/robot/arm").message)
    assert "]: armed" not in robot.err


def test_the_agent_learns_on_the_robot_and_a_person_takes_over(processes, probe, tmp_path):
    folder, task = tmp_path / "run", task_file(tmp_path, "floor", max_steps=12)
    base = ["--base", "diff_drive_controller", "--task", task]
    rehearsal = processes.bdpi("rehearse", *base, "--clock-offset", -96 * 86_400)
    wait_for(lambda: "posing" in rehearsal.out)
    options = [*base, "--localiser", "/rehearsal/localiser", "--run-dir", folder, "--arm"]
    robot = processes.bdpi("robot", *options, "--steps", 24)
    wait_for(lambda: len(logged(folder)) >= 2)
    pad = probe.publisher(Joy, "/robot/joy")
    for _ in range(20):
        pad.publish(Joy(axes=[1.0, 0.0], buttons=[0, 0, 0, 0, 1]))
        time.sleep(0.05)
    robot.ends_with(0, 90)
    steps = logged(folder)
    assert_true_to_the_task(steps, load_task(task), tolerance=0.45)  # as the localiser sees it
    assert set(steps[steps["by"] == b"person"]["action"]) == {0}
    assert steps["by"][-1] != b"person"
    assert archive.read(folder).about["training"]["updates"] > 24

    again = processes.bdpi("robot", *options)
    wait_for(lambda: "not_homed" in again.err)
    assert len(logged(folder)) == 24


def test_the_keyboard_homes_arms_drives_and_disarms(processes, probe):
    rig, (keys, terminal) = Rig(processes, probe), os.openpty()
    teleop = processes.start(sys.executable, "-m", "bdpi_agent", "teleop", stdin=terminal)
    wait_for(lambda: "0: left" in teleop.out)
    for key, reply in ((b"h", "home: done"), (b"r", "stops: done"), (b"a", "arm: done")):
        wait_for(lambda: os.write(keys, key) and not time.sleep(0.3) and reply in teleop.out)  # noqa: B023
    wait_for(lambda: rig.results)
    os.write(keys, b"\x1b[A")
    wait_for(lambda: rig.speed)
    rig.seconds_to_stop(lambda: os.write(keys, b" "))
    os.write(keys, b"q")
    teleop.ends_with(0)


def test_the_doctor_passes_a_good_base_and_fails_a_missing_one(processes):
    missing = processes.bdpi("doctor", "--base", "turtlebot4", "--arm")  # it looks for 20 s
    with own_domain(processes.folder.parent):
        processes.bdpi("rehearse", "--base", "turtlebot4", "--clock-offset", 100)
        out = processes.bdpi("doctor", "--base", "turtlebot4", "--arm").ends_with(0).out
        for expected in ("takes geometry_msgs/msg/TwistStamped", "clock is +99.", "forward: +0.0"):
            assert expected in out
        robot = processes.node("driver", "robot", base="turtlebot4", arm=True, new_run=True)
        wait_for(lambda: "not_homed: the doctor has moved the robot" in robot.err)
    assert "FAIL no_base" in missing.ends_with(2).out


@pytest.mark.parametrize(
    ("given", "network"),
    [
        ({"base": "whill"}, False),
        ({"base": "whill", "network": "true"}, "true"),
        ({"base": "create3"}, True),
    ],
)
def test_a_serial_base_keeps_to_this_machine_unless_told(domain, given, network):
    made = plan(ROBOT, given)
    made.claim.close()
    assert [values["network"] for values in made.parameters.values()] == [network] * 2


def test_discovery_is_never_widened(processes, monkeypatch):
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "OFF")
    assert "is OFF" in processes.bdpi("driver", "--base", "turtlebot3").ends_with(2).err


def test_the_driver_needs_neither_pybullet_nor_torch_nor_numba(processes):
    program = (
        "import sys, table_robot.ros.driver_node;"
        "print({'pybullet', 'torch', 'numba', 'table_sim'} & set(sys.modules))"
    )
    assert processes.start(sys.executable, "-c", program).ends_with(0).out == "set()\n"


def test_a_disarmed_robot_keeps_saying_why_and_no_progress_buries_it(processes):
    rehearsal = processes.bdpi("rehearse", "--base", "turtlebot3")
    wait_for(lambda: "posing" in rehearsal.out)
    robot = processes.bdpi("robot", "--base", "turtlebot3")
    wait_for(lambda: "not armed yet; `bdpi teleop`" in robot.err and "run folder" in robot.out)
    assert "steps/s" not in robot.out
