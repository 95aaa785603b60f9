"""What the doctor finds before a run, on rehearsed bases in simulated time."""

import numpy as np
import pytest

from edges import rehearse
from table_robot.geometry import Pose
from table_robot.safety.examination import Examination
from table_sim.rehearsal.failures import blind, freeze, slide


def failures_of(bench, arm=True):
    lines = []
    examination = Examination(
        bench.base, bench.body, bench.world.now, lambda *line: lines.append(line)
    )
    bench.wait(0.5)
    for _ in examination.standing():
        bench.period()
    if arm:
        examination.results += bench.home_and_arm()
        for _ in examination.moving():
            examination.results += bench.period()
    assert lines
    return "\n".join(text for good, text in lines if not good)


def changing(field, change):
    return lambda report: report._replace(**{field: change(getattr(report, field))})


@pytest.mark.parametrize(
    ("base", "pose_from"),
    [
        ("turtlebot3", "odometry alone"),
        ("turtlebot3", "localiser"),
        ("turtlebot4", "AMCL"),
        ("whill", "localiser"),
    ],
)
def test_a_sound_robot_passes(base, pose_from):
    with rehearse(base, pose_from, seed=0) as bench:
        assert not failures_of(bench)


@pytest.mark.parametrize(
    ("sensor", "failure", "found"),
    [
        ("localiser", slide("fix", x=0.001), "the localiser slides at 1."),
        ("localiser", slide("fix", yaw=0.005), "and 0.005 rad/s"),
        ("odometry", slide("odometry", y=0.005), "odometry slides at 5.0 mm/s"),
        ("scanner", blind(width=1.0), "no return in the"),
        ("scanner", blind(0.125, towards=0.0, width=0.1), "within the robot's radius"),
    ],
)
def test_some_failures_show_without_moving(bench, sensor, failure, found):
    made = bench(localiser="/fix", task="floor", armed=False)
    made.filters[sensor] = failure
    assert found in failures_of(made, arm=False)


def test_a_localiser_that_speaks_only_once_is_found(bench):
    made = bench(localiser="/fix", armed=False)
    made.wait(0.3)
    made.filters["localiser"] = lambda _: None
    assert "no new pose" in failures_of(made)


def test_a_localiser_that_is_noisier_than_stated_is_found(bench):
    assert "scatters" in failures_of(bench(localiser="/fix", noise=0.004, armed=False), arm=False)


@pytest.mark.parametrize(("docked", "found"), [(True, "stuck"), (None, "does not say")])
def test_a_contact_signal_that_is_of_no_use_is_found(bench, docked, found):
    made = bench(lines="contact: {topic: /dock}", armed=False)
    made.base.on_contact(docked)
    assert found in failures_of(made, arm=False)


@pytest.mark.parametrize(
    ("sensor", "failure", "found"),
    [
        ("localiser", freeze("fix"), "the localiser is frozen"),
        ("localiser", changing("fix", lambda p: Pose(p.x, -p.y, -p.yaw)), "the sign of one"),
        ("localiser", changing("fix", lambda p: Pose(1.2 * p.x, 1.2 * p.y, p.yaw)), "the scale"),
        ("localiser", changing("fix", lambda p: p.moved(0, 0.4)), "its heading is not"),
        ("scanner", freeze("scan"), "frozen_scan"),
        ("scanner", changing("scan", lambda s: s._replace(ranges=np.flip(s.ranges))), "opposite"),
    ],
)
def test_other_failures_show_when_it_moves(bench, sensor, failure, found):
    made = bench(localiser="/fix", armed=False)
    made.filters[sensor] = failure
    assert found in failures_of(made)


def test_odometry_at_a_wrong_scale_is_found_without_a_localiser(bench):
    made = bench("create3", armed=False)
    made.filters["odometry"] = changing("odometry", lambda p: Pose(0.6 * p.x, 0.6 * p.y, p.yaw))
    assert "of what was commanded" in failures_of(made)
