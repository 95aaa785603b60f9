"""The scanner stops the robot before obstacles, and when it cannot be trusted to see them."""

import math
from contextlib import suppress

import numpy as np
import pytest
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from helpers.driving import FORWARD, LEFT, assert_stopped, step
from table_robot.bases.arena import ArenaBase
from table_robot.bases.base import Fault, LaserScan
from table_robot.bases.profile import Scan, load_base
from table_robot.geometry import Pose
from table_robot.options import BaseOptions
from table_robot.protocol.contract import nanoseconds, read_pose
from table_robot.safety.collision import Obstacles
from table_robot.task.file import Outcome
from table_sim.rehearsal.failures import blind, freeze, freeze_sector, late_scans


def showing(scan):
    return lambda report: report._replace(scan=scan)


def drive_at_a_post(made, gap, failure=None, after=3):
    """The reason for the stop, and the room that was left. The post is `gap` ahead."""
    radius = made.profile.limits.radius
    post = made.true_pose.moved(radius + gap + 0.025)
    made.world.scene.add_obstacle(post, 0.05, 0.05)
    for number in range(100):
        if failure and number == after:
            made.filters["scanner"] = failure
        if not made.body.fault:
            step(made, FORWARD)
    made.wait(0.5)
    return made.body.fault and made.body.fault.reason, post.distance_to(
        made.true_pose
    ) - radius - 0.025


@pytest.mark.parametrize(
    ("angle", "distance", "action", "stops"),
    [
        (0.3, 0.12, FORWARD, True),
        (0, -np.inf, FORWARD, True),
        (0, 0.3, FORWARD, False),
        (np.pi, 0.11, FORWARD, False),
        (np.pi / 2, 0.12, FORWARD, False),
        (0, 0.12, LEFT, False),
        (2, 0.1, LEFT, True),
        (0, np.nan, FORWARD, False),
        (0, 0.0, FORWARD, False),
    ],
)
def test_an_obstacle_stops_it_only_in_its_path(bench, angle, distance, action, stops):
    made = bench(lines="scan: {x: 0}", armed=False)

    def scan(report):
        ranges = [np.inf, distance, 5 + report.stamp % 1]
        return report._replace(scan=LaserScan(ranges, angle - 0.1, 0.1, 0.05))

    made.filters["scanner"] = scan
    made.home_and_arm()
    assert (step(made, action)[-1].outcome is Outcome.ABORTED) == stops
    made.filters["scanner"] = lambda _: None
    assert_stopped(made, "obstacle" if stops else "stale_scan", within=0.6)


@pytest.mark.parametrize("base", ["turtlebot3", "turtlebot4"])
def test_a_base_that_has_a_scanner_stops_before_a_post_by_default(bench, base):
    reason, room = drive_at_a_post(bench(base), 0.2)
    assert reason == "obstacle"
    assert 0 < room < 0.1


def test_a_scanner_that_is_turned_off_is_not_waited_for(bench):
    made = bench(lines="scan: off")
    assert made.profile.scan is None
    assert step(made, FORWARD)[-1].outcome is Outcome.RUNNING


def test_the_simulated_scanner_measures_from_its_mounting_and_misses_beams(bench):
    made = bench(lines="scan: {x: -0.04, y: 0.03, yaw: 1.0}")
    scans = []
    made.filters["scanner"] = lambda report: scans.append(report.scan) or report
    made.wait(1)
    ranges = np.concatenate([scan.ranges for scan in scans])
    assert 0.08 < np.isnan(ranges).mean() < 0.16
    assert (ranges == 0).mean() > 0.5
    points = Obstacles(made.profile.scan, scans[-1]).points
    wall = [made.true_pose.then(Pose(point.real, point.imag, 0)).x for point in points]
    assert np.mean(wall) == pytest.approx(-1.6, abs=0.003)
    assert 0.001 < np.std(wall) < 0.01


@pytest.mark.parametrize(
    ("failure", "reason"),
    [
        (blind(), "blind_scan"),
        (blind(0.0), "blind_scan"),
        (blind(math.inf), "blind_scan"),
        (blind(width=1.5), "blind_scan"),
        (showing(LaserScan([], 0, 0.01)), "blind_scan"),
        (showing(LaserScan([2.0] * 9, math.nan, 0.7)), "blind_scan"),
        (showing(LaserScan([2.0] * 9, 0, math.nan)), "blind_scan"),
        (showing(LaserScan([2.0] * 9, 0, 0)), "blind_scan"),
        (freeze("scan"), "frozen_scan"),
        (late_scans(2, loop=True), "frozen_scan"),
        (late_scans(15), "frozen_scan"),
        (freeze("stamp"), "stale_scan"),
    ],
)
def test_a_scanner_that_fails_before_a_post_stops_it(bench, failure, reason):
    stopped_by, room = drive_at_a_post(bench(), 0.25, failure)
    assert stopped_by == reason
    assert room > 0


def test_a_sector_that_was_blind_from_the_start_is_not_driven_into(bench):
    made = bench("turtlebot4", armed=False)
    made.filters["scanner"] = blind(towards=-made.profile.scan.yaw, width=1.0)
    made.home_and_arm()
    assert step(made, LEFT)[-1].outcome is Outcome.RUNNING
    reason, room = drive_at_a_post(made, 0.1)
    assert reason == "blind_scan"
    assert room > 0.09


@pytest.mark.parametrize(
    ("around", "ahead", "is_blind"),
    [
        (2.0, math.nan, True),
        (2.0, 0.0, True),
        (math.inf, math.nan, True),
        (0.0, math.nan, True),
        (2.0, math.inf, False),
        (7.5, 0.0, False),  # the walls fade out of range
        (0.0, 0.0, False),
        (math.nan, math.nan, False),
    ],
)
def test_a_gap_ahead_is_blind_unless_it_could_be_open_space(around, ahead, is_blind):
    ranges = np.full(360, around)
    ranges[150:210], ranges[:20] = ahead, 1.0
    scan = LaserScan(ranges, -math.pi, math.radians(1), 0.12, 8.0)
    seen = Obstacles(Scan(topic="/scan"), scan)
    assert seen.blind_sector(forwards=True) == pytest.approx(is_blind * math.radians(60))
    assert not seen.blind_sector(forwards=False)


def test_a_blind_scanner_keeps_it_from_being_homed(bench):
    made = bench(armed=False)
    made.filters["scanner"] = blind()
    with pytest.raises(Fault, match="no beam has a return"):
        made.home_and_arm()


def test_a_frozen_sector_ahead_stops_it_while_the_rest_is_live(bench):
    reason, room = drive_at_a_post(bench(task="floor"), 0.4, freeze_sector(math.pi / 2))
    assert reason == "frozen_scan"
    assert room > 0


@pytest.mark.parametrize("task", ["table", "floor"])
def test_arming_again_does_not_forget_what_a_dead_scanner_saw(bench, task):
    made = bench(task=task)
    assert drive_at_a_post(made, 0.25, blind(math.inf))[0] == "blind_scan"
    stood = made.true_pose
    with suppress(Fault):
        made.body.arm()
    made.body.start = stood.moved(0.3)
    made.wait(5)
    assert made.body.fault.reason == "blind_scan"
    assert made.true_pose.distance_to(stood) < 0.02


@pytest.mark.parametrize("open_space", [math.inf, 8.0, 9.0])
def test_an_empty_hall_is_no_fault(bench, open_space):
    made = bench(armed=False)
    made.filters["scanner"] = blind(open_space)
    made.home_and_arm()
    assert {step(made, FORWARD)[-1].outcome for _ in range(20)} == {Outcome.RUNNING}


def test_it_drives_on_once_the_post_is_gone(bench):
    made = bench()
    drive_at_a_post(made, 0.05)
    made.world.bullet.removeBody(made.world.scene.walls.pop())
    made.wait(0.5)
    made.body.arm()
    made.settle()
    assert {step(made, FORWARD)[-1].outcome for _ in range(30)} == {Outcome.RUNNING}


def test_something_too_near_counts_even_if_the_scanner_states_no_least_range():
    mounting = load_base(BaseOptions(base="turtlebot3"))[0].scan
    assert len(Obstacles(mounting, LaserScan([-np.inf], 0, 0.1, 0.0)).points) == 1


@pytest.mark.parametrize(
    ("name", "stops"),
    [
        ("tb3-jazzy-stamped", set()),
        ("tb3-odom-reset", {"obstacle"}),
    ],  # the second drove into a wall
)
def test_a_real_turtlebots_sensors_are_not_taken_for_failing(test_data, name, stops):
    """The recorded motion is replayed as if it had been commanded, up to the first silence."""
    now, scans, faults = [0.0], 0, set()
    base = ArenaBase(*load_base(BaseOptions(base="turtlebot3")), lambda: now[0], lambda *_: None)
    store = get_typestore(Stores.ROS2_HUMBLE)
    with AnyReader([test_data / "bags" / name], default_typestore=store) as bag:
        wanted = [each for each in bag.connections if each.topic in ("/odom", "/scan")]
        for connection, time, data in bag.messages(wanted):
            if scans and time / 1e9 - now[0] > 1:
                break
            now[0], message = time / 1e9, bag.deserialize(data, connection.msgtype)
            stamp = nanoseconds(message) / 1e9
            if connection.topic == "/scan":
                fields = (getattr(message, field) for field in LaserScan._fields)
                base.on_scan(LaserScan(*fields), stamp)
                scans += 1
                continue
            linear, angular = message.twist.twist.linear.x, message.twist.twist.angular.z
            base.on_odometry(read_pose(message.pose.pose), linear, angular, stamp)
            if scans == 1:
                base.tracker.home()
            try:
                if scans:
                    base.check_sensors()
                    base.drive(linear, angular if abs(angular) < 3 else 0.0)
            except Fault as fault:
                faults.add(fault.reason)
    assert scans > 100
    assert faults == stops
    assert base.tracker.lost is None
