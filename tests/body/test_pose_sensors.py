"""Odometry and localisers that fall silent, jump, freeze or slide, scored by the true pose."""

import math
from collections import deque

import numpy as np
import pytest

from helpers.driving import FORWARD, LEFT, assert_stopped, in_mid_step, step
from helpers.runs import task_file
from sensor_failures import FAILURES, trial
from table_robot.bases.base import Fault
from table_robot.geometry import Pose
from table_robot.task.file import Outcome
from table_sim.rehearsal.failures import freeze, slide


def drive_until_stopped(bench, steps=400):
    for _ in range(steps):
        if not bench.body.fault:
            step(bench, FORWARD)
    return bench.body.fault and bench.body.fault.reason


@pytest.mark.parametrize("base", ["turtlebot3", "whill"])
def test_stale_odometry_stops_it(bench, base):
    made = in_mid_step(bench(base))
    made.odometry_flows = False
    assert_stopped(made, "stale_odometry", within=0.24)


@pytest.mark.parametrize(
    "jump", [Pose(0.05, 0, 0), Pose(0, 0, 0.5), Pose(math.nan, 0, 0), Pose(0, 0, math.nan)]
)
def test_after_a_jump_it_must_be_homed_again(bench, jump):
    made = in_mid_step(bench())
    good = made.rehearsed._odometry
    made.rehearsed._odometry = good.then(jump)
    assert_stopped(made, "pose_jump", within=0.14)
    made.rehearsed._odometry = good
    made.wait(0.3)
    with pytest.raises(Fault, match="pose_jump"):
        made.body.arm()
    assert made.home_and_arm()[-1].outcome is Outcome.START


def test_a_robot_that_is_carried_off_is_noticed_by_the_localiser(bench):
    made = bench(localiser="/fix")
    made.rehearsed.carry_to(Pose(0.5, 0.5, 0.1))
    assert_stopped(made, "pose_jump")


@pytest.mark.parametrize(
    "failure",
    [freeze("fix"), slide("fix", x=0.005), slide("fix", y=-0.002), slide("fix", yaw=0.02)],
)
def test_a_localiser_that_fails_on_the_way_is_caught_within_the_bound(bench, failure):
    made = bench(localiser="/fix")
    drive_until_stopped(made, 68)
    made.filters["localiser"] = failure
    assert drive_until_stopped(made, 100) == "pose_jump"
    reading = made.base.read()
    assert reading.pose.distance_to(made.true_pose) <= reading.uncertainty
    assert not made.base.located


@pytest.mark.parametrize(
    ("sensor", "failure", "reason", "within"),
    [
        ("localiser", slide("fix", x=-0.001), "pose_jump", 35),
        ("localiser", slide("fix", yaw=0.02), "pose_jump", 10),
        ("localiser", freeze("stamp"), "stale_localiser", 1.3),
        ("odometry", slide("odometry", y=0.002), "sliding_odometry", 0.6),
        ("odometry", slide("odometry", yaw=-0.02), "sliding_odometry", 0.6),
        ("odometry", freeze("stamp"), "stale_odometry", 0.35),
    ],
)
def test_a_sensor_that_fails_while_the_robot_stands_is_caught(
    bench, sensor, failure, reason, within
):
    made = bench(localiser="/fix" if sensor == "localiser" else None)
    made.filters[sensor] = failure
    assert_stopped(made, reason, within)


@pytest.mark.parametrize(
    "name", [name for name in FAILURES if " 0.2 mm" not in name and " 1 mm" not in name]
)
def test_a_sensor_that_fails_at_a_random_moment_stops_it_unharmed(name):
    end = trial("turtlebot3", FAILURES[name], seed=len(name), latest=10)
    assert end.reason != "never stopped"
    assert end.closest > 0
    assert not end.crashed


def test_odometry_that_freezes_near_the_end_of_a_drive_does_not_overshoot_the_edge(bench, tmp_path):
    made = bench(task=str(task_file(tmp_path, max_steps=1)))
    made.body.start, frozen = Pose(1.0, 0.19, 0.1), freeze("odometry")

    def fail(report):
        at_rest = {"linear": 0.0, "angular": 0.0}
        return frozen(report)._replace(**at_rest) if report.true.x > 0.88 else report

    made.filters["odometry"] = fail
    step(made, FORWARD)
    assert_stopped(made, "stall")
    assert made.closest > 0
    assert not made.base.located


def test_odometry_that_slides_only_during_a_long_drive_is_caught(bench, tmp_path):
    made = bench(task=str(task_file(tmp_path, max_steps=1)))
    made.body.start = Pose(0.9, 0.18, 0.1)
    made.body.command(FORWARD, made.body.step_id)
    made.wait(1.2)
    made.filters["odometry"] = slide("odometry", x=0.1)
    assert_stopped(made, "sliding_odometry", within=1.1)


def test_odometry_that_comes_later_and_later_is_stale(bench):
    made, queue = bench(), deque()

    def backlog(report):
        queue.extend([report._replace(stamp=report.stamp + n * 1e-3) for n in range(4)])
        return queue.popleft()

    made.filters["odometry"] = backlog
    assert_stopped(made, "stale_odometry", within=1.2)
    assert "stamps are old" in made.body.fault.detail


def test_a_clock_that_was_set_back_is_accepted_after_a_stop(bench):
    made = bench()
    made.filters["odometry"] = lambda report: report._replace(stamp=report.stamp - 3600)
    assert_stopped(made, "stale_odometry")
    made.wait(1.5)
    made.body.arm()


def test_a_localiser_without_a_heading_cannot_be_homed_on(bench):
    made = bench(localiser="/fix", armed=False)
    made.filters["localiser"] = lambda report: report._replace(fix=Pose(1, 2, math.nan))
    with pytest.raises(Fault, match=r"no_localiser.*quaternion"):
        made.home_and_arm()


def test_homing_allows_for_the_way_since_the_last_fix(bench):
    made = bench(localiser="/fix", task="floor", armed=False)
    made.wait(0.5)
    made.filters["localiser"] = lambda _: None
    made.rehearsed.command(0.1, 0)
    made.wait(1)
    made.rehearsed.command(0, 0)
    made.wait(0.5)
    made.base.home()
    made.filters.clear()
    made.wait(0.5)
    assert made.base.located
    assert made.base.read().pose.distance_to(made.task.start.pose) < 0.01


def averaged_speeds():
    speeds = deque([(0.0, 0.0)] * 3, maxlen=3)

    def average(report):
        speeds.append((report.linear, report.angular))
        linear, angular = np.mean(speeds, axis=0).tolist()
        return report._replace(linear=linear, angular=angular)

    return average


def lossy():
    numbers = iter(range(10**9))
    return lambda report: report if next(numbers) % 7 > 1 else None


@pytest.mark.parametrize(
    "habit",
    [
        averaged_speeds(),
        lossy(),
        lambda report: report._replace(linear=0.0, angular=0.0),
        lambda report: report._replace(stamp=0.0),
    ],
    ids=["averaged speeds", "lost samples", "no speeds", "no stamps"],
)
def test_the_habits_of_sound_odometry_do_not_stop_it(bench, tmp_path, habit):
    made = bench(localiser="/fix", task=str(task_file(tmp_path, max_steps=100)))
    made.filters["odometry"] = habit
    for action in [FORWARD] * 80 + [LEFT, FORWARD] * 20:
        step(made, action)
    assert made.body.fault is None


@pytest.mark.parametrize("speed", [0.001, 0.005, 0.05])
@pytest.mark.parametrize("fails_at", [0.8, 0.97])
def test_a_localiser_that_hides_the_edge_does_not_take_it_there(bench, tmp_path, speed, fails_at):
    """The localiser sees the robot further from the edge than it is, and more so all the time."""
    task = task_file(tmp_path, start={"x": 0.7, "y": 0.9, "yaw": 0.0})
    made = bench(lines="scan: off", localiser="/fix", task=str(task), armed=False)
    sliding, farthest = slide("fix", x=-speed), [0.0]

    def lie(report):
        report = report._replace(fix=report.true)
        farthest.append(max(farthest[-1], report.true.x))
        return sliding(report) if farthest[-1] > fails_at else report

    made.filters["localiser"] = lie
    made.home_and_arm(Pose(0.005, 0, 0))
    assert drive_until_stopped(made, 600) in ("pose_jump", "drift")
    made.wait(0.5)
    assert made.closest > 0.01


def test_wheel_angles_that_creep_against_the_commands_are_caught(bench):
    """A WHILL's speeds come from its wheel angles, so they agree with such a slide."""
    made = bench("whill")
    heading = made.rehearsed._odometry.yaw
    made.filters["odometry"] = slide(
        "odometry", -0.003 * math.cos(heading), -0.003 * math.sin(heading)
    )
    assert drive_until_stopped(made, 20) == "sliding_odometry"
