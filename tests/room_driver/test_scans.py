"""A scanner that goes on talking while it is wrong, and real ones that are not."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rosbags.highlevel import AnyReader

from bdpi_agent.bags.decoding import typestore
from serving_failures import trial
from table_robot.bases.base import LaserScan
from table_robot.bases.profile import Scan, load_base
from table_robot.bases.room import RealRoomBase
from table_robot.geometry import Pose
from table_robot.localisation.deskew import deskewed, upright
from table_robot.options import BaseOptions
from table_robot.protocol.contract import nanoseconds, read_pose
from table_robot.safety.room_scans import EVERYWHERE
from table_robot.task.fit import gap
from table_sim.rehearsal import failures


def drive_at_the_wall(made, failure=None):
    """From the hall's dock backwards, and then forwards at the wall as fast as is allowed."""
    made.carry_to(made.task.docks["hall"].pose.moved(-0.7))
    fastest = made.task.velocities.targets.index((max(made.task.velocities.linear), 0))
    for period in range(300):
        if failure and period == 60:
            made.filters["scanner"] = failure
        made.body.take_over(fastest)
        made.period()
    assert made.world.contacts == 0
    return made.body.fault and made.body.fault.reason


@pytest.mark.parametrize(
    ("failure", "stops"),
    [
        (failures.held_up(3), {None}),
        (failures.held_up(20), {"stale_scan"}),
        (failures.late_scans(4), {"scan_mismatch"}),
        (failures.late_scans(3, loop=True), {"scan_mismatch", "frozen_scan"}),
        (failures.freeze_sector(math.pi / 2), {None}),
        (failures.blind(math.inf, width=math.pi / 2), {None}),
        (failures.mounted_wrongly(0.35), {"scan_mismatch"}),
    ],
)
def test_a_scanner_that_is_wrong_lets_the_robot_touch_nothing(bench, failure, stops):
    assert drive_at_the_wall(bench("whill"), failure) in stops


def test_the_guard_counts_the_profiles_latency(bench):
    made = bench("whill", {"limits": {"latency": 0.5}}, latency=0.25)
    assert not drive_at_the_wall(made)
    assert gap(made.task, made.true_pose) < 0.3


def test_the_benchmarks_trial_stops_for_a_frozen_scanner(bench):
    reason, touched, _ = trial(bench("turtlebot3"), "scanner freezes", np.random.default_rng(0))
    assert (reason, touched) == ("frozen_scan", False)


@settings(max_examples=50)
@given(st.floats(-0.3, 0.3), st.floats(-1, 1), st.floats(-3, 3), st.booleans())
def test_a_scan_from_a_moving_robot_shows_a_round_room_where_it_is(speed, spin, yaw, upside_down):
    mounting, step = Scan(topic="/scan", x=0.1, yaw=yaw, upside_down=upside_down), math.tau / 360
    poses = np.array(
        [Pose(0, 0, 0).moved(speed * t, spin * t) for t in np.linspace(-0.1, 0.1, 360)]
    )
    origins = poses[:, 0] + 1j * poses[:, 1] + 0.1 * np.exp(1j * poses[:, 2]) - 0.8j
    beams = np.exp(1j * (poses[:, 2] + yaw + step * np.arange(360) * (-1 if upside_down else 1)))
    along = (origins * beams.conj()).real
    taken = LaserScan(np.sqrt(along**2 + 1.5**2 - abs(origins) ** 2) - along, 0.0, step)
    scan = upright(deskewed(taken, mounting, poses.T, Pose(0, 0, 0)), mounting)
    bearings = yaw + scan.angle_min + scan.angle_increment * np.arange(360)
    radii = abs(0.1 + scan.ranges * np.exp(1j * bearings) - 0.8j)
    assert np.isfinite(radii).sum() > 330
    assert np.nanmax(abs(radii - 1.5)) < 0.011


@pytest.mark.parametrize(
    ("name", "slips"), [("tb3-jazzy-stamped", False), ("tb3-odom-reset", True)]
)
def test_a_real_turtlebots_scans_agree_with_odometry_until_it_hits_a_wall(test_data, name, slips):
    now, doubted, reasons = [0.0], [], set()
    profile, task = load_base(BaseOptions(base="turtlebot3", task="charger"))
    base = RealRoomBase(profile, task, lambda: now[0], lambda: now[0], lambda *_: None)
    base.tracker.lose = lambda fault: reasons.add(fault.reason)
    with AnyReader([test_data / "bags" / name], default_typestore=typestore()) as bag:
        wanted = [each for each in bag.connections if each.topic in ("/odom", "/scan")]
        for connection, time, data in bag.messages(wanted):
            if doubted and time / 1e9 - now[0] > 1:
                break
            now[0], message = time / 1e9, bag.deserialize(data, connection.msgtype)
            stamp = nanoseconds(message) / 1e9
            if connection.topic == "/odom":
                twist = message.twist.twist
                base.on_odometry(
                    read_pose(message.pose.pose), twist.linear.x, twist.angular.z, stamp
                )
                continue
            scan = LaserScan(*(getattr(message, field) for field in LaserScan._fields))
            base.on_scan(scan, stamp, message.time_increment * (len(scan.ranges) - 1))
            doubted += [placed.time < 0 for placed in base.take_scans()]
    assert len(doubted) > 180
    assert "scan_mismatch" in reasons if slips else not reasons
    assert sum(doubted[:130] if slips else doubted) <= 1


def test_a_scan_that_is_in_doubt_does_not_show_where_a_taught_dock_is(bench):
    made = bench("turtlebot3")
    made.teach("charger")
    made.wait(0.3)
    finder, scan = made.body.locator, made.body.scan
    matched, driven_on = finder.matched, scan.odometry.moved(0.05)
    doubted = scan._replace(odometry=driven_on, unseen=EVERYWHERE)
    assert finder.on_scan(doubted, "charger").pose.distance_to(scan.pose) == pytest.approx(0.05)
    assert finder.matched == matched
