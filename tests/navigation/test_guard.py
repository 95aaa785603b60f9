"""What the collision guard allows. The wheelchair reaches 0.74 m ahead and 0.28 m to each side."""

import math

import numpy as np
import pytest

from bdpi.networks.probabilities import pick
from helpers.floors import ORIGIN, allowed, box, floor, navigator_among, scan_of, state
from table_robot.control.velocities import Velocity
from table_robot.geometry import Pose
from table_robot.task.file import load_task
from table_robot.task.room_parts import Charger, RoomDock, Scanner
from table_sim.rooms.fleet import Fleet, generated_scenes
from table_sim.rooms.robots import CONTACT, Variation

FULL_SPEED, CREEP = (0.3, 0.0), (0.08, 0.0)


def wall_ahead(gap):
    return box(0.74 + gap, 2, -2, 2)


def test_an_empty_floor_allows_everything():
    assert allowed(navigator_among([]), state()) == set(floor().velocities.targets)


def test_a_wall_ahead_leaves_only_backing_and_braking():
    left = allowed(navigator_among([wall_ahead(0.02)]), state())
    assert {(-0.19, 0.0), (0.0, 0.0)} <= left
    assert not [target for target in left if target[0] > 0]


@pytest.mark.parametrize(("latency", "too_near", "enough"), [(0.0, 0.22, 0.27), (0.3, 0.31, 0.37)])
def test_it_counts_the_step_the_latency_and_the_braking(latency, too_near, enough):
    driving = state(0.3, latency=latency)
    assert FULL_SPEED not in allowed(navigator_among([wall_ahead(too_near)]), driving)
    assert FULL_SPEED in allowed(navigator_among([wall_ahead(enough)]), driving)


def test_an_old_scan_is_carried_along_by_odometry():
    navigator = navigator_among([wall_ahead(0.5)])
    assert FULL_SPEED in allowed(navigator, state(0.3))
    assert FULL_SPEED not in allowed(navigator, state(0.3, pose=Pose(0.3, 0.0, 0.0)))


def test_it_passes_a_near_wall_slowly():
    navigator = navigator_among([box(-2, 2, 0.28 + 0.035, 1)])
    assert CREEP in allowed(navigator, state(0.08))
    assert FULL_SPEED not in allowed(navigator, state(0.3))
    assert FULL_SPEED in allowed(navigator_among([box(-2, 2, 0.28 + 0.09, 1)]), state(0.3))


@pytest.mark.parametrize("veer", [0.45, -0.45])
def test_it_allows_for_a_base_that_veers(veer):
    navigator = navigator_among([box(-2, 2, 0.28 + 0.09, 1)])
    veering = state(0.3)._replace(measured=Velocity(0.3, 0.3 * veer))
    left = [allowed(navigator, veering) for _ in range(5)][-1]
    assert (FULL_SPEED in left) == (veer < 0)


@pytest.mark.parametrize("kind", ["obstacles", "keep_out"])
def test_the_tasks_boxes_count_where_no_scan_shows_them(kind):
    navigator = navigator_among([], floor(**{kind: (wall_ahead(0.1),)}))
    assert CREEP in allowed(navigator, state())
    assert CREEP not in allowed(navigator, state()._replace(uncertainty=0.08))
    assert FULL_SPEED not in allowed(navigator, state(0.3))


@pytest.mark.parametrize("near", [box(0.98, 1.1, -0.6, 0.6), box(-0.2, 1, 0.45, 1)])
def test_a_robot_that_was_put_within_a_grown_box_may_back_straight_out(near):
    navigator = navigator_among([], floor(obstacles=(near,)))
    inside = state(-0.06)._replace(measured=Velocity(-0.06, -0.002), uncertainty=0.28)
    left = [allowed(navigator, inside) for _ in range(9)][-1]
    assert (-0.06, 0.0) in left and (-0.06, 0.45) not in left


@pytest.mark.parametrize("nothing", [math.nan, 0.0])
def test_a_missing_return_clears_nothing(nothing):
    navigator, scan = navigator_among([wall_ahead(0.02)]), scan_of([])
    for _ in range(20):
        navigator.on_scan(scan._replace(ranges=np.full(360, nothing)), ORIGIN, ORIGIN)
    assert CREEP not in allowed(navigator, state())
    for _ in range(3):
        navigator.on_scan(scan_of([wall_ahead(1.0)]), ORIGIN, ORIGIN)
    assert CREEP in allowed(navigator, state())


def test_it_does_not_back_into_space_that_it_has_never_seen():
    navigator = navigator_among([], floor(scanner=Scanner(blind=((2.0, -2.0),))))
    assert (-0.19, 0.0) not in allowed(navigator, state(-0.06))
    for x in np.arange(0, 0.8, 0.03):
        navigator.on_scan(scan_of([]), *[Pose(x, 0.0, 0.0)] * 2)
    assert (-0.19, 0.0) in allowed(navigator, state(-0.06, pose=Pose(x, 0.0, 0.0)))


@pytest.mark.parametrize(
    ("speed", "yaw", "may_touch"), [(-0.04, 0.0, True), (-0.09, 0.0, False), (-0.04, 0.5, False)]
)
def test_only_the_charger_may_be_touched_slowly_and_squarely(speed, yaw, may_touch):
    dock = RoomDock(x=-0.012, y=0, yaw=yaw, tolerance=0.02, charger=Charger())
    task = floor("charger", docks={"charger": dock})
    navigator = navigator_among([task.charger_of(dock)], task, dock)
    assert ((speed, 0.0) in allowed(navigator, state(speed))) == may_touch
    assert (speed, 0.0) not in allowed(navigator_among([task.charger_of(dock)], task), state(speed))


@pytest.mark.parametrize("name", ["bedroom", "charger"])
def test_reckless_commands_touch_nothing_in_generated_rooms(name):
    task, rng = load_task(name), np.random.default_rng(0)
    weak = Variation(left_gain=(0.8, 1.05), right_gain=(0.9, 1.05))
    fleet = Fleet(task, generated_scenes(task), 6, 16, 0, weak, near_share=0.5)
    held, refused = np.zeros(fleet.size, int), 0
    for _ in range(250):
        blocked = fleet.masked[np.arange(fleet.size), held]
        held = np.where(
            blocked | (rng.random(fleet.size) < 0.05), pick(~fleet.masked, 1, rng), held
        )
        refused += blocked.sum()
        assert CONTACT not in fleet.step(held).outcome
    assert refused > 300


@pytest.mark.parametrize("limits", [(math.nan, 8.0), (0.12, math.nan), (-1.0, -1.0), (0.0, 0.0)])
def test_a_scan_that_states_no_valid_limits_still_shows_a_wall(limits):
    navigator, scan = navigator_among([]), scan_of([wall_ahead(0.02)])
    navigator.on_scan(scan._replace(range_min=limits[0], range_max=limits[1]), ORIGIN, ORIGIN)
    assert CREEP not in allowed(navigator, state())
