"""What PyBullet counts as a touch, and what its scanner sees."""

import math
from contextlib import closing

import numpy as np
import pytest

from table_robot.geometry import Pose
from table_robot.task.file import load_task
from table_robot.task.fit import gap
from table_robot.task.occupancy import OccupancyMap
from table_robot.task.room_parts import Box, Scanner
from table_sim.physics.ride import Ride
from table_sim.physics.room_base import SimulatedBase

BOX = Box(x=1.0, y=0.3, yaw=0.4, length=0.1, width=0.1)
HERE = Pose(0.0, 0.0, 0.0)


def bare(name="bedroom", **changes):
    return load_task(name).model_copy(update={"map": None, "docks": {}} | changes)


def speck(x, y):
    """One cell of 2 cm at this place, on a large map that is turned."""
    occupied = np.zeros((1000, 1000), bool)
    occupied[700, 300] = True
    return OccupancyMap.of(occupied, 0.02, Pose(x, y, 2.0).then(Pose(-6.01, -14.01, 0.0)))


def drive(base, start, linear, angular, seconds):
    """The poses, up to the first touch."""
    base.place(start)
    base.contacts, poses = 0, []
    base.drive(linear, angular)
    while len(poses) < seconds / 0.02 and not base.contacts:
        base.advance()
        poses.append(base.read().odometry)
    return poses


@pytest.mark.parametrize(
    ("changes", "velocity"),
    [
        ({"obstacles": (BOX,)}, (0.1, 0.0)),
        ({"keep_out": (BOX,)}, (0.1, 0.0)),
        ({"map": speck(2.5, 0.27)}, (0.2, 0.0)),  # its tile is put up on the way
        ({"map": speck(-0.4, 0.0)}, (-0.1, 0.0)),
        ({"map": speck(0.3, 0.72)}, (0.0, 0.2)),  # only the corner sweeps it
    ],
)
def test_a_touch_is_counted_when_the_outline_gets_there(changes, velocity):
    with closing(SimulatedBase(task := bare(**changes))) as base:
        poses = drive(base, HERE, *velocity, 12)
        assert base.contacts == 1 and base.crashed
    assert gap(task, poses[-1]) < 0.003 and gap(task, poses[-4]) > 0


def test_passing_close_by_is_no_touch():
    with closing(SimulatedBase(task := bare(map=speck(1.0, 0.3)))) as base:
        poses = drive(base, HERE, 0.2, 0.0, 8)
        assert not base.contacts
    assert poses[-1].x > 1.4 and gap(task, poses[200]) < 0.01


def test_furniture_is_solid():
    with closing(SimulatedBase(bare(obstacles=(Box(x=1, y=0, length=0.2, width=2),)))) as base:
        drive(base, HERE, 0.3, 0.0, 2)
        for _ in range(100):
            base.advance()
        assert base.read().pose.x == pytest.approx(0.9 - 0.74, abs=0.005)


def test_far_boxes_cost_no_bodies_but_are_seen_and_are_solid_when_reached():
    row = tuple(Box(x=5 * number, y=0, length=0.2, width=2) for number in range(1, 101))
    with closing(SimulatedBase(bare(obstacles=row, scanner=Scanner(noise=0, dropout=0)))) as base:
        assert base.bullet.getNumBodies() == 2  # the floor and the robot
        assert base.take_scans()[-1].scan.ranges[0] == pytest.approx(4.9)
        for x in (502.5, 7.5, 502.5):
            poses = drive(base, Pose(x, 0.0, math.pi), 0.3, 0.0, 7)
            assert base.contacts == 1 and base.bullet.getNumBodies() == 3
            assert poses[-1].x == pytest.approx(x - 2.4 + 0.74, abs=0.01)


@pytest.mark.parametrize(("speed", "contacts"), [(0.04, 0), (0.09, 1)])
def test_a_charger_may_be_touched_slowly_and_then_gives_its_signal(speed, contacts):
    task = load_task("charger")
    dock = task.docks["charger"].pose
    with closing(SimulatedBase(task)) as base:
        drive(base, dock.moved(0.05), 0.0, 0.0, 0.1)
        assert base.read().contact is False
        poses = drive(base, dock.moved(0.05), -speed, 0.0, 3)
        assert (base.contacts, base.read().contact) == (contacts, True)
    assert poses[-1].distance_to(dock) < 0.003


@pytest.mark.parametrize("latency", [0.0, 0.1, 0.3])
def test_a_command_takes_effect_after_the_latency(latency):
    with closing(SimulatedBase(bare("charger", latency=latency))) as base:
        poses = drive(base, HERE, 0.1, 0.0, 1)
    assert poses[-1].x == pytest.approx(0.1 * (1 - latency), abs=0.003)


def test_the_scanner_sees_what_pybullets_own_rays_hit():
    mounting = Scanner(x=0.3, y=-0.1, yaw=2.0, noise=0, dropout=0, range_min=0)
    task = load_task("bedroom")
    turned = task.map.model_copy(update={"origin": (1.0, -1.0, 0.5)})
    task = task.model_copy(update={"map": turned, "scanner": mounting, "obstacles": (BOX,)})
    pose = Pose(1.0, -1.0, 0.5).then(Pose(3.0, 1.7, 1.0))
    with closing(SimulatedBase(task)) as base:
        base.place(pose)
        base.scene.show_all()
        (seen,) = base.take_scans()
        x, y, yaw = pose.then(Pose(0.3, -0.1, 2.0))
        ends = [
            (x + 8 * math.cos(a), y + 8 * math.sin(a), 0.18) for a in yaw + np.radians(range(360))
        ]
        hits = base.bullet.rayTestBatch([(x, y, 0.18)] * 360, ends, collisionFilterMask=2)
    assert np.isclose(seen.scan.ranges, [8 * hit[2] for hit in hits], atol=0.005).mean() > 0.99


def test_the_scanner_has_its_rate_blind_sectors_noise_and_missing_returns():
    with closing(SimulatedBase(load_task("bedroom"))) as base:
        base.place(Pose(3.3, 1.5, 0.0))
        scans = []
        for _ in range(250):
            base.advance()
            scans += [each.scan.ranges for each in base.take_scans()]
    ranges, bearings = np.array(scans), np.radians(range(360))
    blind = abs(abs(np.angle(np.exp(1j * bearings))) - 1.57) < 0.22
    assert len(ranges) == 51 and np.isnan(ranges[:, blind]).all()
    assert np.isnan(ranges[:, ~blind]).mean() == pytest.approx(0.1, abs=0.01)
    assert np.median(np.nanstd(ranges[:, ~blind], axis=0)) == pytest.approx(0.01, abs=0.001)


def test_a_ride_counts_only_the_stops_that_change_no_direction():
    def measures(*spells):
        with closing(SimulatedBase(bare())) as base:
            ride, reading = Ride(0.5), base.read()
        for linear, angular in np.repeat(spells, 25, axis=0).tolist():
            ride.add(reading._replace(linear=linear, angular=angular))
        return ride.measures()

    assert measures((0.1, 0), (0, 0), (-0.1, 0), (0, 0), (0, 0.3))["stops"] == 0
    assert measures((0, 0), (0.1, 0), (0, 0), (0.1, 0.1), (0, 0))["stops"] == 1
    steady = measures((0.1, 0.2), (0.1, 0.2))  # one jump from rest, in one of 50 periods
    assert steady["seconds"] == 1
    assert steady["rms_acceleration"] == pytest.approx(0.1 / 0.02 / math.sqrt(50))
    assert steady["rms_angular_acceleration"] == pytest.approx(2 * steady["rms_acceleration"])
