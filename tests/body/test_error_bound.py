"""The true error of the pose never exceeds the bound that the geofence relies on."""

import cmath
import math

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from helpers.driving import FORWARD, LEFT, step
from helpers.runs import task_file
from table_robot.bases.profile import Localiser, load_base
from table_robot.geometry import Pose
from table_robot.localisation.drift import DriftBound
from table_robot.localisation.estimator import DeadReckoning, Fix, Localisation
from table_robot.options import BaseOptions

MOVES = st.tuples(st.floats(-0.3, 0.3), st.floats(-1, 1), st.floats(-1, 1), st.floats(-1, 1))


@given(st.lists(MOVES, max_size=30))
def test_the_drift_bound_holds_for_any_errors_within_its_share(moves):
    believed = true = Pose(1, 2, 3)
    bound = DriftBound(believed, 0, 0)
    for forward, turn, forward_error, turn_error in moves:
        believed = believed.moved(forward).moved(0, turn)
        true = true.moved(forward * (1 + 0.05 * forward_error)).moved(
            0, turn * (1 + 0.05 * turn_error)
        )
        bound.add(believed, 0.05 * abs(forward), 0.05 * abs(turn))
        errors = believed.distance_to(true), abs(believed.x - true.x), abs(believed.y - true.y)
        assert all(e <= most + 1e-6 for e, most in zip(errors, bound.errors(believed), strict=True))


BASES = {name: load_base(BaseOptions(base=name)) for name in ("turtlebot3", "create3", "whill")}
SHARE = st.sampled_from([-1.0, 1.0]) | st.floats(-1, 1)  # of the largest error
ERROR = st.tuples(SHARE, st.floats(-math.pi, math.pi), SHARE)  # its size, direction and heading
LEG = st.tuples(
    st.floats(-0.5, 0.5), st.floats(-2, 2), SHARE, SHARE, st.none() | ERROR
)  # a drive and a turn, odometry's error in each, and the error of the fix that follows, if any
PIECES = 10  # odometry samples in a move


def wrong(pose, error, size, yaw_size):
    shift = cmath.rect(error[0] * size, error[1])
    return pose.then(Pose(shift.real, shift.imag, error[2] * yaw_size))


@given(
    st.sampled_from(sorted(BASES)),
    st.none() | st.tuples(st.floats(0.001, 0.1), st.floats(0.001, 0.1)),
    ERROR,
    ERROR,
    st.lists(LEG, max_size=12),
)
@example("whill", (0.02, 0.05), (1, 1.6, 1), (1, 1.6, 1), [(0.5, 0, 0, 0, (-1, 1.6, 0))] * 5)
def test_the_true_error_never_exceeds_the_bound(base, errors, placed, first_fix, legs):
    (profile, task), anywhere = BASES[base], Pose(3, -2, 1)
    start = task.start.pose
    true = wrong(start, placed, profile.homing_error, profile.homing_yaw_error)
    estimate = DeadReckoning(profile, start)
    if errors:
        localiser = Localiser(topic="/fix", error=errors[0], yaw_error=errors[1])
        profile = profile.model_copy(update={"localiser": localiser})
        fix = Fix(anywhere.then(wrong(true, first_fix, *errors)), *errors)
        estimate = Localisation(profile, start, fix)
    for forward, turn, scale_error, turn_error, fix_error in legs:
        for ahead, angle in [(forward / PIECES, 0)] * PIECES + [(0, turn / PIECES)] * PIECES:
            true = true.moved(ahead, angle)
            wheels = abs(angle) + 2 * abs(ahead) / profile.limits.track
            # The wheels share their allowance between errors of distance and of heading.
            ahead *= 1 + profile.drift * scale_error * (1 - abs(turn_error))
            estimate.move(Pose(0, 0, 0).moved(ahead, angle + profile.drift * turn_error * wheels))
        if errors and fix_error:
            estimate.correct(anywhere.then(wrong(true, fix_error, *errors)), 0, 0)
        pose, bound = estimate.pose, estimate.bound
        assert pose.distance_to(true) <= bound.distance + 1e-9
        assert abs(pose.x - true.x) <= bound.x + 1e-9
        assert abs(pose.y - true.y) <= bound.y + 1e-9


LOOSE = "localiser: {topic: /fix, error: 0.02, yaw_error: 0.05}"


def test_a_wheelchair_homed_on_a_wrong_heading_keeps_within_its_bound(bench, tmp_path):
    task = task_file(tmp_path, "wheelchair", arena={"margin": 1.1})
    made = bench("whill", LOOSE, task=str(task), armed=False, noise=0.0)
    made.filters["localiser"] = lambda report: report._replace(fix=report.fix.moved(0, 0.05))
    made.home_and_arm(Pose(0, 0, 0.02))
    made.filters.clear()
    for action in [LEFT] * 2 + [FORWARD] * 45:
        step(made, action)
    reading = made.base.read()
    assert made.body.fault is None
    assert 0.14 < reading.pose.distance_to(made.true_pose) <= reading.uncertainty


def test_a_margin_without_room_for_the_fix_at_homing_is_refused(bench):
    with pytest.raises(ValueError, match=r"need a margin of 1\.048 m"):
        bench("whill", LOOSE)
