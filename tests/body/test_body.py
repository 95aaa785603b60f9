"""The body, over PyBullet."""

import numpy as np
import pytest

from helpers.runs import changed_task
from table_robot.bases.base import Fault
from table_robot.control.body import Body
from table_robot.geometry import Pose
from table_robot.task.file import Outcome, load_task
from table_sim.physics.world import World


def settle(body):
    results = []
    while body.busy:
        results += body.tick()
        body.base.advance()
    return results


def armed_body(task=None, **world):
    task = task or load_task()
    base = World(task, **world)
    body = Body(task, base, base.now)
    body.arm()
    return body, settle(body)[0]


@pytest.mark.parametrize(("slip", "tolerance"), [(0, 0.03), (0.3, 0.1)])
def test_steps_have_their_size(slip, tolerance):
    body, last = armed_body(changed_task(start={"x": 0.35, "yaw": 3.0, "y": 0.5}), slip=slip)
    for action in np.random.default_rng(0).integers(3, size=200):
        body.command(action, last.step_id)
        (result,) = settle(body)
        made, move = result.pose.seen_from(last.pose), body.task.actions[action]
        share = made.yaw / move.turn if move.turn else made.x / move.forward
        assert share == pytest.approx(1, abs=tolerance)
        assert result[:4] == (last.step_id + 1, action, "agent", Outcome.RUNNING)
        last = result


def test_only_an_answer_to_the_newest_result_moves_the_robot_and_only_once():
    body, start = armed_body()
    for stale in (start.step_id - 1, start.step_id + 1, 0):
        body.command(2, stale)
        assert not settle(body)
    body.command(2, start.step_id)
    body.command(0, start.step_id)
    assert [result.action for result in settle(body)] == [2]
    body.command(2, start.step_id)
    assert not settle(body)
    body.command(1, None)
    assert [(result.action, result.by) for result in settle(body)] == [(1, "person")]


def test_a_restarted_body_repeats_no_id():
    assert armed_body()[1].step_id + 1000 < armed_body()[1].step_id


def test_an_episode_ends_and_the_next_begins_at_the_start():
    body, last = armed_body(changed_task(start={"yaw": 3.14}))
    results = []
    while len(results) < 2:
        body.command(2, last.step_id)
        last = (results := settle(body))[-1]
    assert [result.outcome for result in results] == [Outcome.OUT_OF_BOUNDS, Outcome.START]
    assert -0.006 < results[0].pose.x < 0
    assert results[1].pose == pytest.approx(body.task.start.pose)


def test_a_halt_aborts_the_step_and_nothing_moves_until_armed():
    body, start = armed_body()
    body.command(2, start.step_id)
    body.tick()
    body.halt(Fault("estop", "pressed"))
    (aborted,) = settle(body)
    assert (aborted.outcome, aborted.by) == (Outcome.ABORTED, "safety")
    body.command(2, aborted.step_id)
    assert not settle(body)
    assert body.base.read().pose == pytest.approx(start.pose, abs=1e-4)
    body.arm()
    assert [result.outcome for result in settle(body)] == [Outcome.START]


def test_without_the_body_the_robot_really_falls():
    world = World(load_task())
    world.place(Pose(0.1, 0.5, np.pi))
    world.drive(0.1, 0)
    while not world.crashed and world.now() < 10:
        world.advance()
    assert world.crashed
    assert -0.35 < world.read().pose.x < -0.14


def test_the_fence_stops_a_robot_that_is_already_outside():
    body, _ = armed_body()
    body.halt(Fault("disarmed", ""))
    body.start = Pose(-0.044, 0.5, np.pi)
    body.arm()
    body.command(2, settle(body)[-1].step_id)
    assert [result.outcome for result in settle(body)] == [Outcome.ABORTED]
    assert body.fault.reason == "fence"
    assert body.base.read().pose.x > -0.045


def test_a_task_with_no_room_for_the_robot_is_refused():
    with pytest.raises(ValueError, match="does not fit the robot"):
        armed_body(changed_task(arena={"margin": 0.11}))
