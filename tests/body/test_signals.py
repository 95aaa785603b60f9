"""The dock's contact signal and a Create 3's hazards, as those bases really publish them."""

import math
from types import SimpleNamespace

import pytest

pytest.importorskip("rclpy")

from sensor_msgs.msg import BatteryState

from helpers.driving import FORWARD, assert_stopped, in_mid_step, step
from helpers.runs import task_file
from table_robot.bases.base import Fault
from table_robot.ros.sensors import on_charger, report_hazards
from table_robot.task.file import Outcome

UNKNOWN, CHARGING, DISCHARGING, NOT_CHARGING, FULL = range(5)
BACKUP_LIMIT, BUMP, CLIFF, STALL, WHEEL_DROP = range(5)


def test_a_contact_signal_decides_what_is_docked(bench, tmp_path):
    task = task_file(tmp_path, dock={"x": 0.18, "y": 0.11, "yaw": 0.1})
    made, signals, poses = (
        bench(lines="contact: {topic: /dock, back_off: 0.05}", task=str(task)),
        [],
        [],
    )

    def lagging_contact():
        signals.append(made.true_pose.x > 0.17)
        poses.append(made.true_pose)
        made.base.on_contact(signals[-20:][0])

    made.on_period = lagging_contact
    while (results := step(made, FORWARD))[0].outcome is Outcome.RUNNING:
        pass
    assert results[0].outcome is Outcome.DOCKED
    assert 0.17 < max(pose.x for pose in poses) < 0.1755  # not at 0.13, and no step further
    assert next(pose for pose in poses if abs(pose.yaw - 0.1) > 0.1).x < 0.13  # backed out first


@pytest.mark.parametrize(
    ("status", "current", "percentage", "docked"),
    [
        (UNKNOWN, 0.0, 96.66, None),  # a TurtleBot3
        (UNKNOWN, math.nan, 0.5, None),
        (UNKNOWN, 0.9, 0.5, True),  # a Create 3
        (UNKNOWN, -0.4, 0.5, False),
        (CHARGING, math.nan, 0.5, True),
        (FULL, 0.0, 1.0, True),
        (NOT_CHARGING, 0.0, 1.0, True),
        (NOT_CHARGING, -0.3, 1.0, False),
        (NOT_CHARGING, 0.0, 0.5, False),
        (DISCHARGING, 0.0, 1.0, False),
    ],
)
def test_a_battery_says_whether_it_is_on_its_charger(status, current, percentage, docked):
    battery = BatteryState(power_supply_status=status, current=current, percentage=percentage)
    assert on_charger(battery) is docked


@pytest.fixture
def near_dock(bench, tmp_path):
    task = task_file(tmp_path, dock={"x": 0.4, "y": 0.13, "yaw": 0.1})
    return bench(lines="contact: {topic: /battery_state}", task=str(task))


def drive_to_the_end(made):
    while (outcome := step(made, FORWARD)[0].outcome) is Outcome.RUNNING:
        pass
    return outcome


def test_with_a_battery_that_does_not_tell_the_pose_decides(near_dock):
    near_dock.on_period = lambda: near_dock.base.on_contact(on_charger(BatteryState()))
    assert drive_to_the_end(near_dock) is Outcome.DOCKED


def test_a_signal_that_is_stuck_on_docks_nothing(near_dock):
    near_dock.base.on_contact(True)
    assert drive_to_the_end(near_dock) is Outcome.ABORTED
    assert near_dock.body.fault.reason == "stuck_contact"


def test_a_signal_that_comes_only_when_it_changes_may_be_silent(near_dock):
    near_dock.base.on_contact(False)
    near_dock.wait(20)
    assert near_dock.body.fault is None


@pytest.mark.parametrize("repeats", [True, False])
def test_a_signal_that_stops_bringing_news_stops_it(near_dock, repeats):
    made = near_dock
    made.on_period = lambda: made.base.on_contact(False, made.world.now())
    made.wait(4)
    assert made.body.fault is None
    made.on_period = lambda: repeats and made.base.on_contact(False, 1.0)
    assert_stopped(made, "stale_contact", within=2.1)


def report(made, *kinds):
    detections = [SimpleNamespace(type=kind) for kind in kinds]
    report_hazards(made.base, SimpleNamespace(detections=detections))


def test_the_backup_limit_is_no_hazard(bench):
    made = bench("create3")
    report(made, BACKUP_LIMIT)
    assert step(made, FORWARD)[-1].outcome is Outcome.RUNNING


@pytest.mark.parametrize("kind", [BUMP, CLIFF, STALL, 9])
def test_a_hazard_holds_until_the_next_report(bench, kind):
    made = in_mid_step(bench("create3"))
    report(made, BACKUP_LIMIT, kind)
    assert_stopped(made, "hazard", within=0.02)
    with pytest.raises(Fault, match="hazard"):
        made.body.arm()
    report(made)
    made.wait(0.6)
    made.body.arm()


def test_a_hazard_between_two_periods_is_not_missed(bench):
    made = in_mid_step(bench("create3"))
    report(made, BUMP)
    report(made)
    assert_stopped(made, "hazard", within=0.02)


def test_a_robot_that_was_lifted_must_be_homed_again(bench):
    made = bench("create3")
    report(made, WHEEL_DROP)
    report(made, BACKUP_LIMIT)
    made.wait(1)
    with pytest.raises(Fault, match="lifted: home the robot"):
        made.body.arm()
