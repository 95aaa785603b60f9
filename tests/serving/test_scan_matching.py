"""Finding a taught dock by the scanner, in PyBullet and in the scans of a real TurtleBot3."""

import math

import numpy as np
import pytest

from helpers.teaching import room_of
from real_scans import places, read_scans
from table_robot.bases.base import LaserScan
from table_robot.geometry import Pose
from table_robot.localisation.dock_finder import KEPT_SCANS
from table_robot.localisation.dock_search import MOST_MISSES
from table_robot.localisation.dock_track import DockTrack
from table_robot.localisation.scan_matching import ScanMatcher, alike
from table_robot.localisation.views import View
from table_robot.task.room_parts import Scanner

HERE = Pose(0, 0, 0)
WALL = 0, 0.6, 40, 0.2


def taught(pupil, task, name):
    robot = pupil(task)
    return robot, robot.teach(name, robot.task.docks[name].pose).pose


@pytest.mark.parametrize(
    ("task", "name", "out"),
    [("bedroom", "desk", -1), ("bedroom", "bed", -1), ("charger", "charger", 1)],
)
def test_a_dock_is_found_though_the_localiser_is_far_out_and_a_box_has_come(pupil, task, name, out):
    robot, dock = taught(pupil, task, name)
    robot.base.scene.add_obstacle(dock.then(Pose(1.3 * out, 0.5, 0.3)), 0.45, 0.45)
    rng = np.random.default_rng(0)
    for distance in np.linspace(0.5, 0, 8):
        robot.finder.forget()
        truth = dock.then(Pose(distance * out, 0.01, 0.03))
        found = robot.locate(truth, Pose(*rng.choice([-0.3, 0.3], 3)))
        assert found.distance_to(truth) < 0.006 and abs(found.yaw - truth.yaw) < 0.01
        assert not robot.doubt


@pytest.mark.parametrize("sought", ["desk", ""])
def test_a_robot_at_rest_is_set_right_though_it_is_a_metre_out_and_faces_the_wrong_way(
    pupil, sought
):
    robot, dock = taught(pupil, "bedroom", "desk")
    robot.finder.forget()
    robot.sought, truth = sought, dock.then(Pose(-1.2, 0.1, 0.4))
    assert alike(robot.locate(truth, Pose(-0.7, 0.7, 2.5), scans=6), truth, 0.015)


def test_a_robot_that_is_carried_out_of_its_dock_is_found_though_odometry_saw_nothing(pupil):
    robot, dock = taught(pupil, "charger", "charger")
    truth = dock.then(Pose(0.3, 0.0, 2.0))
    for _ in range(MOST_MISSES + 2):
        robot.base.place(truth)
        scan = robot.scan._replace(scan=robot.base.take_scans()[-1].scan)
        found = robot.finder.on_scan(scan, "charger").pose
    assert alike(found, truth, 0.01) and not robot.doubt


def test_the_corrected_pose_stays_put_when_the_localiser_jumps(pupil):
    robot, dock = taught(pupil, "bedroom", "desk")
    poses = [robot.locate(dock, Pose(*[0.1 * (-1) ** n] * 3)) for n in range(20)]
    assert all(alike(pose, dock, 0.003) for pose in poses)
    assert robot.finder.correct(robot.reading).uncertainty < 0.02


def test_a_scan_from_another_place_is_not_trusted(pupil):
    robot, dock = taught(pupil, "bedroom", "desk")
    for name in ("bed", "hall"):
        robot.finder.forget()
        truth = robot.task.docks[name].pose
        believed = robot.locate(truth, dock.seen_from(truth))
        assert alike(believed, dock, 1e-6) and robot.doubt
        assert "does not recognise" in robot.doubt


def test_a_hall_that_looks_alike_from_both_ends_does_not_confirm_a_localiser_turned_round(pupil):
    robot, dock = taught(pupil, "bedroom", "hall")
    robot.finder.forget()
    truth, believed = dock.then(Pose(-1.32, 0.68, 3.12)), dock.then(Pose(0.12, 0.18, 0))
    robot.locate(truth, believed.seen_from(truth))
    assert "fits better in another place" in robot.doubt


def test_a_dock_whose_surroundings_are_hidden_falls_into_doubt_until_they_show_again(pupil):
    robot, dock = taught(pupil, "charger", "charger")
    robot.locate(dock)
    screens = [
        robot.base.scene.add_obstacle(dock.then(Pose(0, 0, yaw)).moved(0.2), 0.02, 0.5)
        for yaw in (-1.5, 0, 1.5)
    ]
    for _ in range(MOST_MISSES):
        assert not robot.doubt
        robot.locate(dock)
    assert robot.doubt
    for screen in screens:
        robot.base.scene.remove_obstacle(screen)
    assert alike(robot.locate(dock, scans=3), dock, 0.005) and not robot.doubt


def test_a_dock_that_was_not_taught_or_has_been_moved_goes_by_the_localiser(pupil):
    robot, dock = taught(pupil, "bedroom", "desk")
    moved = robot.task.docks["desk"].model_copy(update={"y": dock.y - 0.2})
    robot.task = robot.task.model_copy(update={"docks": robot.task.docks | {"desk": moved}})
    error = Pose(0.1, 0, 0)
    for name in ("desk", "bed", ""):
        robot.sought = name
        assert robot.locate(dock, error) == dock.then(error) and not robot.doubt


@pytest.mark.parametrize(
    ("boxes", "why"),
    [
        ([WALL], "slide"),
        ([WALL, (0, -0.6, 40, 0.2)], "slide"),
        ([WALL, *((x, 0.4, 0.12, 0.2) for x in np.arange(-9, 9, 0.3))], "more than one place"),
        ([(3, 3, 0.3, 0.3)], "too little"),
    ],
)
def test_a_bare_wall_a_corridor_and_a_row_of_equal_pillars_cannot_be_taught(pupil, boxes, why):
    robot = pupil(room_of(*boxes))
    with pytest.raises(ValueError, match=f"{why}.*add `spot: {{x: 0.000, y: 0.000, yaw: 0.000}}`"):
        robot.teach("spot", HERE)
    assert not robot.docks.by_name and not robot.docks.folder.exists()


def test_after_a_restart_the_robot_finds_itself_near_a_dock_and_nowhere_else(pupil):
    robot, desk = taught(pupil, "bedroom", "desk")
    hall = robot.task.docks["hall"].pose
    bed = robot.teach("bed", robot.task.docks["bed"].pose).pose
    for truth in (desk, bed, desk.then(Pose(-1.0, 0.1, 2.0)), hall):
        robot.restart()
        robot.base.located = False
        robot.locate(truth, Pose(5, 5, 1), KEPT_SCANS)
        assert robot.finder.find_robot() is None  # one dock is still to be tried
        found = robot.finder.find_robot()
        assert found is None if truth == hall else alike(found, truth, 0.01)


def test_a_robot_does_not_guess_which_way_it_faces_in_a_symmetric_room(pupil):
    walls = (0, 1, 4, 0.1), (0, -1, 4, 0.1), (1.5, 0, 0.1, 2), (-1.5, 0, 0.1, 2)
    robot = pupil(room_of(*walls))
    robot.teach("middle", Pose(0.3, 0.1, 0))
    robot.restart()
    robot.base.located = False
    robot.locate(Pose(0.3, 0.1, 0), scans=KEPT_SCANS)
    assert robot.finder.find_robot() is None


def test_one_stray_sighting_does_not_move_the_dock_but_two_alike_do():
    place, stray = Pose(1, 0, 0), Pose(1.3, 0, 0)
    track = DockTrack(place, HERE)
    assert not track.on_sighting(stray, HERE) and track.place == place
    assert track.on_sighting(place, HERE) and not track.on_sighting(stray, HERE)
    assert track.on_sighting(stray, HERE) and alike(track.place, stray, 1e-9)


def test_a_view_leaves_out_passers_by_blind_sectors_and_the_robots_own_parts():
    ranges = np.full((10, 360), 2.0)
    ranges[:3, 10:20], ranges[:5, 30:40], ranges[:, 180:190] = 1.0, 1.0, 0.3
    ranges[:, 50:53] = math.nan, math.inf, 0
    scanner, outline = Scanner(blind=((-0.51, -0.01),)), 0.4 * np.array([1, 1j, -1, -1j])
    views = [View.of(LaserScan(row, 0, math.tau / 360), scanner) for row in ranges]
    points = View.averaged(views).outside(outline, 0.0).points
    assert abs(points) == pytest.approx(2.0)
    left_out = set(range(360)) - set(np.rint(np.angle(points, deg=True)) % 360)
    assert left_out == {*range(30, 40), *range(50, 53), *range(180, 190), *range(331, 360)}


@pytest.mark.parametrize("angles", [(math.nan, 0.01), (0, math.nan), (0, 0), (0, math.inf), (0, 9)])
def test_a_scan_whose_angles_are_not_valid_is_not_trusted(pupil, angles):
    robot, _ = taught(pupil, "charger", "charger")
    robot.finder.forget()
    scan = robot.scan._replace(scan=LaserScan(np.ones(360), *angles))
    assert robot.finder.on_scan(scan, "charger").pose == scan.pose and robot.doubt


def test_real_scans_agree_with_their_odometry(test_data):
    scans = read_scans(test_data / "bags" / "tb3-jazzy-stamped")
    place, _ = places(scans, KEPT_SCANS)[0]
    matcher = ScanMatcher(place.view)
    for scan in scans[KEPT_SCANS::6]:
        odometry = scan.odometry.seen_from(place.odometry)
        match = matcher.match(scan.view, odometry.then(Pose(0.2, -0.2, 0.3)))
        assert not match.doubt and alike(match.pose, odometry, 0.015 + 0.04 * scan.travel)
    other_room = read_scans(test_data / "bags" / "tb3-odom-reset")
    assert all(matcher.match(scan.view, HERE).doubt for scan in other_room[::6])
