"""Takeovers and drawn starts, for the real driver's logic on the bench."""

from functools import partial

import numpy as np
import pytest

from helpers.driving import FORWARD, LEFT
from helpers.runs import task_file
from table_robot.bases.profile import load_base
from table_robot.geometry import Pose, wrap
from table_robot.options import BaseOptions
from table_robot.task.file import Outcome
from table_robot.task.starts import draw_start

LONG_STEPS = [
    {"name": "left", "turn": 0.1},
    {"name": "right", "turn": -0.1},
    {"name": "on", "forward": 0.1},
]


@pytest.fixture
def localised(bench, tmp_path):
    """Makes an armed bench with a localiser, on the base's own task with these changes."""

    def make(base, **changes):
        task = task_file(tmp_path, load_base(BaseOptions(base=base))[0].task, **changes)
        return bench(base, task=str(task), localiser="/fix")

    return make


def holding_a_takeover(bench, seconds):
    bench.on_period = lambda: bench.body.take_over(None)
    results = bench.wait(seconds)
    bench.on_period = lambda: None
    return results


@pytest.mark.parametrize("base", ["turtlebot3", "whill"])
def test_a_takeover_stops_the_drive_back_until_two_seconds_after_it(localised, base):
    made = localised(base, max_steps=1)
    made.body.next_start = lambda: made.task.start.pose.moved(0.8)
    made.body.command(FORWARD, made.body.step_id)
    while made.sent[0] < 0.19:
        made.period()
    before = made.true_pose
    holding_a_takeover(made, 0.02)
    made.on_period = lambda: None if made.sent == (0, 0) else pytest.fail("it has moved")
    made.wait(1.0)
    assert not holding_a_takeover(made, 3.0) + made.wait(1.9)
    assert made.true_pose.distance_to(before) < 0.04
    assert made.settle()[-1].outcome is Outcome.START
    assert made.true_pose.distance_to(made.body.start) < 0.04


def test_a_key_stops_the_drive_back_too(localised):
    made = localised("turtlebot3", max_steps=1)
    made.body.next_start = lambda: made.task.start.pose.moved(0.8)
    made.body.command(FORWARD, made.body.step_id)
    made.wait(1.5)
    assert made.sent[0] > 0.1
    made.body.command(LEFT, None)
    made.period()
    assert made.sent == (0, 0)


def test_a_takeover_cuts_a_long_step_short_and_the_person_goes_on_from_there(localised):
    made = localised("create3", actions=LONG_STEPS)
    made.body.command(FORWARD, made.body.step_id)
    made.wait(0.2)
    made.body.command(LEFT, None)
    made.period()
    assert made.sent == (0, 0)
    aborted, start, step = made.settle()
    assert (aborted.outcome, start.outcome) == (Outcome.ABORTED, Outcome.START)
    assert 0.005 < start.pose.distance_to(made.task.start.pose) < 0.05
    assert (step.action, step.by) == (LEFT, "person")
    assert step.pose.seen_from(start.pose) == pytest.approx(Pose(0, 0, 0.1), abs=0.02)


def test_a_persons_own_long_step_is_not_cut_short(localised):
    made = localised("create3", actions=LONG_STEPS)
    made.body.command(FORWARD, None)
    made.wait(0.1)
    assert [(step.action, step.by) for step in holding_a_takeover(made, 3)] == [(2, "person")]


@pytest.mark.parametrize("starts", ["varied", "random"])
@pytest.mark.parametrize("base", ["turtlebot3", "create3", "whill"])
def test_it_drives_to_each_drawn_start_and_is_not_stopped(localised, base, starts):
    made = localised(base, max_steps=1)
    made.body.next_start = partial(draw_start, made.task, starts, np.random.default_rng(0))
    visited = set()
    for _ in range(8):
        made.body.command(FORWARD, made.body.step_id)
        last, start = made.settle()[-1], made.body.start
        assert (made.body.fault, last.outcome) == (None, Outcome.START)
        assert made.true_pose.distance_to(start) < 0.03 + 0.01 * made.task.arena.width
        assert abs(wrap(made.true_pose.yaw - start.yaw)) < 0.06
        visited.add(start)
    assert len(visited) == 8
    assert made.closest > 0


def test_backing_out_of_the_dock_is_finished_after_a_takeover(bench, tmp_path):
    task = task_file(tmp_path, dock={"x": 0.3, "y": 0.12, "yaw": 0.1})
    made, poses = bench(lines="contact: {topic: /dock}", task=str(task)), []

    def feel_the_dock():
        made.base.on_contact(made.true_pose.x > 0.29)
        poses.append(made.true_pose)

    made.on_period = feel_the_dock
    while not any(result.outcome is Outcome.DOCKED for result in made.period()):
        made.body.command(FORWARD, made.body.step_id)
    while made.true_pose.x > 0.28:
        made.period()
    made.body.take_over(None)
    assert made.settle()[-1].outcome is Outcome.START
    assert next(pose for pose in poses if abs(pose.yaw - 0.1) > 0.1).x < 0.21
