import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from transforms3d.euler import euler2quat

from table_robot.geometry import Pose, wrap
from table_robot.protocol.contract import planar_pose

LENGTHS, ANGLES = st.floats(-10, 10), st.floats(-3, 3)
POSES = st.builds(Pose, LENGTHS, LENGTHS, ANGLES)


@given(st.floats(-100, 100))
def test_wrapping_keeps_the_direction(angle):
    assert abs(wrap(angle)) <= math.pi
    assert (math.cos(wrap(angle)), math.sin(wrap(angle))) == pytest.approx(
        (math.cos(angle), math.sin(angle)), abs=1e-9
    )


@given(POSES, LENGTHS, ANGLES)
def test_a_move_looks_the_same_from_wherever_it_starts(pose, forward, turn):
    expected = Pose(0, 0, 0).moved(forward, turn)
    assert pose.moved(forward, turn).seen_from(pose) == pytest.approx(expected, abs=1e-9)


@given(POSES, LENGTHS, ANGLES)
def test_an_arc_is_its_two_halves(pose, forward, turn):
    halves = pose.moved(forward / 2, turn / 2).moved(forward / 2, turn / 2)
    assert halves.seen_from(pose.moved(forward, turn)) == pytest.approx((0, 0, 0), abs=1e-9)


def test_a_quarter_circle_to_the_left():
    assert Pose(0, 0, 0).moved(math.pi / 2, math.pi / 2) == pytest.approx((1, 1, math.pi / 2))


@given(st.floats(-1, 1), st.floats(-1, 1), ANGLES, st.floats(0.1, 10))
def test_a_heading_is_read_from_a_tilted_quaternion_of_any_length(roll, pitch, yaw, length):
    w, *xyz = length * euler2quat(roll, pitch, yaw)
    assert planar_pose(0, 0, *xyz, w).yaw == pytest.approx(yaw, abs=1e-9)
