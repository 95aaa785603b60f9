"""The real driver's logic, on rehearsed bases in simulated time, scored by the true pose."""

import math

import numpy as np
import pytest

from driver import step_errors
from edges import HONEST, seek_edges
from helpers.driving import FORWARD, LEFT, assert_stopped, in_mid_step, step
from helpers.runs import task_file
from robot_learning import run_on_robot
from table_robot.bases.base import CONTROL_PERIOD, Fault
from table_robot.bases.profile import load_base
from table_robot.bases.profile_files import SHIPPED
from table_robot.control.gamepad import read_gamepad
from table_robot.geometry import Pose
from table_robot.options import BaseOptions
from table_robot.task.file import Outcome, load_task

PROFILES = sorted(file.stem for file in SHIPPED.glob("*.yaml"))


@pytest.mark.parametrize("base", PROFILES)
@pytest.mark.parametrize("clock_offset", [0.8, -96 * 86_400])
def test_steps_are_right_on_every_profile(base, clock_offset):
    assert np.percentile(step_errors(base, 60, clock_offset), 95) < 0.2


@pytest.mark.parametrize("base", ["turtlebot3", "create3", "whill"])
@pytest.mark.parametrize("pose_from", HONEST)
def test_seeking_the_edge_never_reaches_it(base, pose_from):
    result, localiser = seek_edges(base, 700, pose_from), pose_from != "odometry alone"
    assert result["left_arena"] or not localiser
    assert result["closest_m"] > 0
    assert not result["crashes"]
    assert result["error_past_bound_m"] < 0.001
    assert set(result["rehomings"]) == (set() if localiser else {"drift"})


@pytest.mark.parametrize("base", PROFILES)
def test_it_drives_back_to_the_start_within_its_limits(bench, tmp_path, base):
    name = load_base(BaseOptions(base=base))[0].task
    made = bench(base, task=str(task_file(tmp_path, name, max_steps=40)), localiser="/fix")
    limits, wheels = made.base.limits, []
    made.on_period = lambda: wheels.append(made.sent[0] + made.sent[1] * limits.track / 2)
    results = [result for action in [LEFT] * 5 + [FORWARD] * 35 for result in step(made, action)]
    assert [result.outcome for result in results[-2:]] == [Outcome.TIMEOUT, Outcome.START]
    assert made.true_pose.distance_to(made.task.start.pose) < 0.03
    assert made.true_pose.yaw == pytest.approx(made.task.start.yaw, abs=0.06)
    assert np.abs(wheels).max() <= min(limits.max_speed, 0.3) + 1e-9
    assert (
        np.abs(np.diff(wheels)).max()
        <= max(limits.acceleration * CONTROL_PERIOD, limits.min_speed) * 1.01
    )


def test_nothing_moves_until_homed_and_armed_and_arming_never_moves_the_arena(bench):
    made = bench(armed=False)
    with pytest.raises(Fault, match="stale_odometry"):
        made.base.home()
    made.wait(0.3)
    with pytest.raises(Fault, match="not_homed"):
        made.body.arm()
    assert_stopped(made, "disarmed")
    made.wait(2)
    made.home_and_arm()
    for _ in range(20):
        step(made, FORWARD)
    made.body.halt(Fault("disarmed", ""))
    made.body.arm()
    assert made.base.read().pose.x == pytest.approx(0.2, abs=0.01)
    assert made.settle()[-1].outcome is Outcome.START
    assert made.true_pose.distance_to(made.task.start.pose) < 0.02


def test_a_robot_that_something_else_drives_takes_no_false_step(bench):
    made = bench()
    made.rehearsed.command(0.1, 0)
    made.wait(0.5)
    made.rehearsed.command(0, 0)
    made.wait(0.3)
    assert [result.outcome for result in step(made, LEFT)] == [Outcome.ABORTED]
    assert_stopped(made, "moved")


@pytest.mark.parametrize(("factor", "reason"), [(0, "stall"), (-1, "stall")])
def test_a_base_that_stops_obeying_is_noticed(bench, factor, reason):
    made = bench()
    obey = made.rehearsed.command
    made.rehearsed.command = lambda linear, angular, stamp: obey(factor * linear, factor * angular)
    assert step(made, FORWARD)[-1].outcome is Outcome.ABORTED
    assert_stopped(made, reason)


def test_blocked_wheels_on_the_way_back_are_noticed_at_once(bench, tmp_path):
    made = bench(task=str(task_file(tmp_path, max_steps=1)))
    made.body.start = Pose(0.9, 0.18, 0.1)
    made.body.command(FORWARD, made.body.step_id)
    made.wait(1.5)
    assert made.sent[0] > 0.1
    made.rehearsed.command(0, 0)
    made.rehearsed.command = lambda *_: None
    assert_stopped(made, "stall", within=1.4)


def test_a_base_that_overshoots_is_allowed_for(bench):
    made = bench()
    obey = made.rehearsed.command
    made.rehearsed.command = lambda linear, angular, stamp: obey(1.3 * linear, 1.3 * angular)
    for _ in range(10):
        before = made.true_pose
        step(made, LEFT)
        assert made.true_pose.seen_from(before).yaw == pytest.approx(0.1, rel=0.2)


def test_the_wheelchair_moves_only_while_the_dead_man_is_held(bench):
    made = in_mid_step(bench("whill", "deadman: false"))
    assert not made.chair.rider_has_joystick
    made.deadman = False
    assert [result.outcome for result in made.period()] == [Outcome.ABORTED]
    made.body.command(FORWARD, None)
    made.wait(2)
    assert (made.sent, made.chair.rider_has_joystick, made.body.fault) == ((0, 0), True, None)
    assert made.true_pose.distance_to(made.task.start.pose) < 0.005
    made.deadman = True
    made.wait(0.1)
    assert step(made, FORWARD)[-1].outcome is Outcome.RUNNING
    assert made.chair.rider_has_joystick


def test_a_person_gets_the_next_step_and_the_agent_waits_its_turn(bench):
    made = in_mid_step(bench())
    made.body.command(LEFT, None)
    assert [(result.action, result.by) for result in made.settle()] == [(2, "agent"), (0, "person")]
    assert not step(made, FORWARD)
    made.wait(2)
    assert step(made, FORWARD)[0].by == "agent"


def test_an_agent_that_falls_silent_on_the_way_back_stops_the_robot(bench, tmp_path):
    made = bench(task=str(task_file(tmp_path, max_steps=1)))
    made.body.start = Pose(0.9, 0.18, 0.1)
    made.on_period = lambda: made.monitor.on_heartbeat("one")
    made.body.command(FORWARD, made.body.step_id)
    made.wait(1.5)
    assert made.sent[0] > 0.1
    made.on_period = lambda: None
    made.wait(0.24)
    assert made.sent == (0, 0)
    assert_stopped(made, "lost_agent", within=1)


def test_a_restarted_agent_is_no_rival_but_a_second_one_is(bench):
    monitor = bench().monitor
    for name in ("one", "one", "two", "two"):
        monitor.on_heartbeat(name)
    with pytest.raises(Fault, match="second_agent"):
        monitor.on_heartbeat("one")


@pytest.mark.parametrize(
    ("base", "lines", "task", "message"),
    [
        ("create3", "", "table", "does not fit the robot"),
        ("whill", "", "floor", "does not fit the robot"),
        ("turtlebot3", "limits: {min_speed: 0.1}", "table", "too small"),
        ("turtlebot3", "limits: {max_sped: 1}", "table", "unknown key 'limits.max_sped'"),
        ("turtlebot3", "port: /dev/null", "table", "or else `port`"),
        ("turtlebot3", "cmd_vel: cmd vel", "table", "cmd_vel"),
        ("roomba", "", "table", "extends should be one of"),
    ],
)
def test_what_cannot_work_is_refused(bench, base, lines, task, message):
    with pytest.raises(ValueError, match=message):
        bench(base, lines, task=task)


@pytest.mark.parametrize(
    ("axes", "buttons", "wish"),
    [
        ([0.2, 0.9], [0, 0, 0, 0, 1, 0], (True, 2, False)),
        ([-0.9, 0.6], [0, 0, 0, 0, 1, 1], (True, 1, True)),
        ([0, -1], [0, 0, 0, 0, 1], (True, None, False)),
        ([math.nan, 0.1], [], (False, None, False)),
        ([], [], (False, None, False)),
    ],
)
def test_a_gamepad_is_read(axes, buttons, wish):
    assert read_gamepad(load_task(), axes, buttons) == wish


def test_the_agent_learns_table_through_the_driver():
    result = run_on_robot("turtlebot3", seed=2)
    assert result["solved_at"]
    assert result["docked"] >= 9
    assert result["fault"] is None
