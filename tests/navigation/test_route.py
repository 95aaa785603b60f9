"""The route, and the geometry that it and the fast simulator stand on."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import distance_transform_edt

from helpers.floors import ORIGIN, box, floor, navigator_among, scan_of, state
from table_robot.bases.base import LaserScan
from table_robot.geometry import Pose
from table_robot.navigation import costmap
from table_robot.navigation.kernels import turns
from table_robot.navigation.robot_model import RobotModel
from table_robot.safety.scan_memory import BLIND, SILENT, bearings_in, by_bearing
from table_robot.task.room_parts import Box
from table_robot.task.shapes import corners_of, gaps, hull, placed
from table_sim.rooms import walls

poses = st.builds(Pose, st.floats(-1.5, 1.5), st.floats(-1.5, 1.5), st.floats(-3.14, 3.14))
WHEELCHAIR = RobotModel.of(floor())


def least_gap(task, route, boxes):
    return min(gaps(placed(hull(task.outline), pose), corners_of(boxes)).min() for pose in route)


@pytest.mark.parametrize(("x", "speed"), [(2.0, 0.3), (-1.0, 0.19)])
def test_a_straight_route_takes_its_length_over_the_speed(x, speed):
    navigator = navigator_among([], goal=Pose(x, 0.0, 0.0))
    assert navigator.seconds_to_go(ORIGIN) == pytest.approx(abs(x) / speed, rel=0.05)


def test_it_turns_round_before_a_corridor_that_is_too_narrow_for_that():
    sides = (box(1.2, 4, 0.45, 0.6), box(1.2, 4, -0.6, -0.45), box(3.3, 4, -0.6, 0.6))
    task = floor(obstacles=sides)
    route = navigator_among([], task, Pose(2.8, 0.0, math.pi)).route(ORIGIN)
    assert route[-1][:2] == pytest.approx((2.8, 0.0))
    assert all(math.cos(pose.yaw) < -0.9 for pose in route if pose.x > 1.6)
    assert least_gap(task, route, sides) > task.clearance


def test_a_dock_that_is_walled_in_has_no_route():
    sides = [box(1, 3.4, y, y + 0.1) for y in (-0.8, 0.7)]
    sides += [box(x, x + 0.1, -0.8, 0.8) for x in (1, 3.3)]
    navigator = navigator_among([], floor(obstacles=tuple(sides)), Pose(2.0, 0.0, 0.0))
    assert navigator.seconds_to_go(ORIGIN) == math.inf
    assert navigator.route(ORIGIN) == []


def test_no_start_lies_behind_a_gap_that_the_guard_would_close():
    sides = [box(-1.2, 2.1, y, y + 0.1) for y in (-1.3, 1.2)] + [box(2.0, 2.1, -1.3, 1.3)]
    sides += [box(-1.2, -1.1, 0.31, 1.3), box(-1.2, -1.1, -1.3, -0.31)]
    navigator = navigator_among([], floor(obstacles=tuple(sides)), ORIGIN)
    assert navigator.seconds_to_go(Pose(-2.5, 0.0, 0.0)) < 40
    rng = np.random.default_rng(0)
    assert min(navigator.draw_start(rng).x for _ in range(20)) > -1.2


def test_it_goes_round_what_only_the_scans_show_and_straight_again_once_that_has_gone():
    chair = [box(1.3, 1.7, -0.2, 0.2)]
    navigator = navigator_among(chair, goal=Pose(3.0, 0.0, 0.0))

    def widest_after_seeing(boxes):
        for _ in range(16):
            navigator.on_scan(scan_of(boxes), ORIGIN, ORIGIN)
            navigator.sense(state())
        return max(abs(pose.y) for pose in navigator.route(ORIGIN))

    assert widest_after_seeing(chair) > 0.45
    assert widest_after_seeing([box(4.5, 5, -3, 3)]) < 0.06


@given(st.floats(0, math.tau), st.floats(1e-3, 100))
def test_the_quick_arctangent_agrees_with_the_exact_one(angle, size):
    share = turns(np.float32(size * math.sin(angle)), np.float32(size * math.cos(angle)))
    assert abs(math.remainder(share - angle / math.tau, 1)) < 3e-5


@pytest.mark.parametrize("seed", range(3))
def test_distances_agree_with_scipy(seed):
    grid = np.random.default_rng(seed).random((120, 120)) < 10.0 ** -(1 + seed)
    exact = np.minimum(10 * distance_transform_edt(~grid), costmap.FARTHEST)
    assert abs(costmap.distances(grid) - exact).max() <= 0.51


@given(poses, poses, st.floats(0.6, 2))
def test_the_simulators_gap_is_never_too_large_and_is_negative_just_where_shapes_overlap(
    robot, place, length
):
    boxes = [Box(**place._asdict(), length=length, width=0.05)]
    exact = least_gap(floor(), [robot], boxes)
    sides = walls.of_boxes(costmap.boxes_near(boxes, ORIGIN, 99))
    quick = walls.gap(sides, WHEELCHAIR, tuple(robot), 5.0)
    assert exact * 0.7 - 1e-4 <= quick <= exact + 1e-4 or (exact == 0 and quick < 0)


@given(poses)
def test_each_beam_ends_on_the_side_of_a_box(pose):
    boxes = [box(-2, 2, 1.6, 2), box(-2, 2, -2, -1.6), box(1.6, 2, -2, 2), box(-2, -1.6, -2, 2)]
    ends = placed(scan_of(boxes, pose).ranges * np.exp(1j * np.radians(np.arange(360))), pose)
    assert np.maximum(abs(ends.real), abs(ends.imag)) == pytest.approx(1.6, abs=2e-3)


@given(st.integers(180, 2000), st.floats(-3, 3), st.floats(-3, 3), st.booleans())
def test_a_post_keeps_its_bearing_whatever_the_beams_and_the_mounting(
    beams, yaw, post, upside_down
):
    step = math.tau / beams * (-1 if upside_down else 1)
    ranges, beam = np.full(beams, 3.0), round((post - yaw + math.pi) / step) % beams
    ranges[beam] = 1.0
    found = by_bearing(LaserScan(ranges, -math.pi, step), yaw, bearings_in(()))
    assert set(found.tolist()) <= {1.0, 3.0, SILENT} and (found == SILENT).sum() < 20
    for bearing in np.radians(np.flatnonzero(found == 1.0)).tolist() or [post + math.pi]:
        assert abs(math.remainder(bearing - post, math.tau)) <= abs(step) + math.radians(0.6)


def test_bearings_that_a_scan_does_not_cover_are_blind():
    found = by_bearing(LaserScan(np.ones(181), -math.pi / 2, math.pi / 180), 0.0, bearings_in(()))
    assert (found[91:270] == BLIND).all() and (found[:91] == 1).all() and (found[270:] == 1).all()
