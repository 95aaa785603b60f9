"""How a body in a room carries out commands, whoever sends them."""

import numpy as np
import pytest

from helpers.room_rig import ALONG_THE_BEDROOM, BEFORE_CHARGER, BEFORE_DESK, RoomRig, crate_ahead
from table_robot.bases.base import CONTROL_PERIOD, Fault


def driving(lock_step=False):
    """A wheelchair at full speed, whose agent asks for more of the same."""
    rig = RoomRig("bedroom", ALONG_THE_BEDROOM, lock_step)
    rig.policy = lambda _: rig.action(1)
    rig.body.go("desk")
    rig.until(lambda: rig.speed > 0.29)
    return rig


@pytest.mark.parametrize("lock_step", [False, True])
def test_steps_keep_their_rate_and_the_limits_on_acceleration(lock_step):
    rig = RoomRig("bedroom", (3.2, 1.3, 0.0), lock_step)
    rng, velocities = np.random.default_rng(0), rig.task.velocities
    rig.policy = lambda result: int(rng.choice(np.flatnonzero(~result.room.masked)))
    rig.body.go("desk")
    rig.until(lambda: len(rig.results) > 40)
    assert np.diff(rig.times) == pytest.approx(velocities.period)
    assert {result.by for result in rig.results[1:]} == {"agent"}
    hardest = abs(np.diff(rig.sent, axis=0)).max(0) / CONTROL_PERIOD
    assert hardest == pytest.approx((velocities.acceleration, velocities.angular_acceleration))


def test_an_answer_that_comes_a_little_late_changes_nothing():
    rig = driving()
    rig.delay, before = 2, len(rig.results)
    rig.run(2)
    assert {result.by for result in rig.results[before:]} == {"agent"}
    assert np.diff(rig.times[before:]) == pytest.approx(rig.task.velocities.period)
    assert {linear for linear, _ in rig.sent[-90:]} == {0.3}


def test_a_late_command_brakes_and_the_robot_goes_on_when_answers_come_again():
    rig = driving()
    ahead, rig.policy = rig.policy, lambda _: None
    rig.until(lambda: rig.body.why == "late", 0.4)
    rig.until(lambda: rig.speed < 0.005, 1.0)
    rig.run(1)
    last = rig.results[-1]
    assert (last.by, last.action) == ("safety", rig.task.velocities.stop)
    assert rig.body.why == "waiting" and not rig.body.fault

    rig.body.command(rig.action(1), last.step_id - 1)  # the answer to an older result
    rig.run(0.5)
    assert rig.speed < 0.005
    rig.policy = ahead
    rig.body.command(rig.action(1), last.step_id)
    rig.until(lambda: rig.speed > 0.29, 2)


@pytest.mark.parametrize("who", ["agent", "person", "person between episodes"])
def test_nobody_can_drive_the_robot_into_a_box(who):
    rig = RoomRig("bedroom", ALONG_THE_BEDROOM)
    crate_ahead(rig, 0.6)
    rig.policy = lambda _: rig.action(1)
    if who != "person between episodes":
        rig.body.go("desk")
        rig.run(0.1)
    for _ in range(60):
        if who != "agent":
            rig.body.command(rig.action(1), None)
        rig.run(0.1)
    assert 0.3 < rig.pose.x - ALONG_THE_BEDROOM[0] < 0.6 - rig.task.clearance / 2
    assert rig.body.why == "guard"
    assert not rig.world.contacts and not rig.body.fault
    for before, result in zip(rig.results, rig.results[1:], strict=False):
        assert not before.room.masked[result.action]  # what is reported is what was executed


def test_a_box_that_steps_into_the_way_is_waited_out():
    rig = driving()
    crate = crate_ahead(rig, 0.2)
    rig.run(3)
    assert rig.speed < 0.005 and not rig.world.contacts and not rig.body.fault
    rig.world.scene.remove_obstacle(crate)
    rig.until(lambda: rig.speed > 0.29, 3)
    assert not rig.outcomes


def test_without_scans_the_robot_stands_until_they_come_again():
    rig = driving()
    take_scans, rig.world.take_scans = rig.world.take_scans, list
    rig.until(lambda: rig.speed < 0.005, 1.3)
    assert rig.body.why == "no_scan" and not rig.body.fault
    rig.world.take_scans = take_scans
    rig.until(lambda: rig.speed > 0.29, 3)


def test_to_pass_through_the_dock_is_not_to_dock():
    rig = RoomRig("bedroom", BEFORE_DESK)
    desk = rig.task.docks["desk"]
    rig.body.go("desk")
    rig.until(lambda: rig.outcomes)
    assert rig.outcomes == ["docked"] and rig.speed < 0.01
    assert sum(desk.holds(result.pose) for result in rig.results) > 1  # it was there while moving
    docked_at = rig.pose
    rig.run(1)
    assert rig.pose.distance_to(docked_at) < 0.002


def test_the_charger_is_touched_slowly_however_fast_the_agent_wants_to_go():
    rig = RoomRig("charger", BEFORE_CHARGER)
    targets = rig.task.velocities.targets
    backwards = sorted((v, n) for n, (v, w) in enumerate(targets) if v <= 0 and not w)
    rig.policy = lambda result: next(n for _, n in backwards if not result.room.masked[n])
    rig.body.go("charger")
    rig.until(lambda: rig.world.read().contact)
    assert rig.speed <= 0.05
    rig.until(lambda: rig.outcomes)
    assert rig.outcomes == ["docked"] and not rig.world.contacts
    assert min(linear for linear, _ in rig.sent) == min(rig.task.velocities.linear)


def test_a_person_takes_over_and_the_agent_goes_on_two_seconds_later():
    rig = driving()
    before = len(rig.results)
    rig.body.command(rig.action(-1), None)
    rig.run(1.9)
    assert rig.speed < 0.005
    assert [result.by for result in rig.results[before:]].count("agent") <= 1
    assert rig.action(-1) in [result.action for result in rig.results if result.by == "person"]
    rig.run(0.2)
    rig.body.command(rig.action(1), rig.body.step_id)  # the body repeats, and so does the agent
    rig.until(lambda: rig.speed > 0.29, 2)


def test_a_stop_aborts_the_episode_and_a_command_that_is_no_action_is_refused():
    rig = driving()
    with pytest.raises(Fault, match="bad_command"):
        rig.body.command(len(rig.task.velocities.targets), rig.body.step_id)
    rig.body.halt(Fault("estop", "pressed"))
    assert rig.sent[-1] == (0.0, 0.0)
    rig.run(1)
    assert rig.outcomes == ["aborted"] and rig.speed < 0.005


def test_a_base_whose_wheels_do_not_turn_is_disarmed():
    rig = RoomRig("bedroom", ALONG_THE_BEDROOM)
    rig.world.drive, rig.policy = lambda *_: None, lambda _: rig.action(1)
    rig.body.go("desk")
    rig.until(lambda: rig.body.fault, 3)
    assert rig.body.fault.reason == "stall"


def test_what_is_too_near_to_be_scanned_is_not_forgotten_when_the_task_is_edited():
    rig = RoomRig("charger", (2.0, 2.2, 0.0))
    rig.put_box(2.25, 2.2, 0.03, 0.03)
    for _ in range(2):
        for _ in range(40):
            rig.body.command(rig.task.velocities.targets.index((0.05, 0)), None)
            rig.run(0.12)
        assert rig.pose.x > 2.15 and not rig.world.contacts
        rig.body.set_task(rig.task)
