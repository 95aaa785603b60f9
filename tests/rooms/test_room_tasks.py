"""Room tasks: extending one, its docks and boxes, and whether the robot fits."""

import math
import shutil

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.spatial import ConvexHull

from table_robot.geometry import Pose
from table_robot.task.file import SHIPPED, load_task, parse_task
from table_robot.task.fit import gap
from table_robot.task.occupancy import OccupancyMap
from table_robot.task.room_parts import Box
from table_robot.task.shapes import corners_of, gaps, hull, placed

LAB = """extends: bedroom
map: maps/bedroom.yaml
obstacles: []
docks:
  desk: {x: 3.35, y: 3.12, yaw: 1.5708, tolerance: 0.05, yaw_tolerance: 0.1}
"""
ON_DESK = "[{x: 3.35, y: 3.3, length: 0.1, width: 0.1}]"
BEDROOM = load_task("bedroom")


@pytest.fixture
def load(tmp_path):
    shutil.copytree(SHIPPED / "maps", tmp_path / "maps")

    def write_and_load(content, name="lab.yaml"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_task(tmp_path / name)

    return write_and_load


@pytest.mark.parametrize(
    "content",
    [
        LAB,
        LAB.replace("\n", "\r\n").encode("utf-8-sig"),
        LAB.encode("utf-16"),
        LAB.replace("[]", ""),
    ],
)
def test_a_few_lines_put_a_shipped_robot_in_ones_own_room(load, content):
    docks = {"desk": BEDROOM.docks["desk"]}
    assert load(content) == BEDROOM.model_copy(update={"name": "lab", "docks": docks})


def test_each_file_names_others_from_its_own_folder_and_replaces_whole_keys(load, tmp_path):
    load(LAB + "latency: 0.2\n")
    (tmp_path / "deeper").mkdir()
    task = load("extends: ../lab.yaml\nscanner: {noise: 0.02}\n", "deeper/noisy.yaml")
    assert (task.name, task.map, task.latency) == ("noisy", BEDROOM.map, 0.2)
    assert (task.scanner.noise, task.scanner.blind) == (0.02, ())


def test_a_room_needs_neither_a_map_nor_docks(load):
    task = load("extends: charger\nmap:\ndocks:\n")
    assert (task.map, task.docks, task.robot) == (None, {}, "turtlebot3")


@pytest.mark.parametrize("name", ["bedroom", "charger"])
def test_a_task_written_out_holds_its_map(name):
    task = load_task(name)
    assert parse_task(task.to_yaml(), "the topic") == task


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("y: 3.12", "y: 3.6", "does not fit the dock 'desk': it would overlap a cell of the map"),
        ("y: 3.12", "y: 30", "dock 'desk': it lies outside the map"),
        ("[]", "[]\nclearance: 0.3", "dock 'desk': it would stand 0.1.. m from a cell"),
        ("[]", ON_DESK, "dock 'desk': it would overlap obstacles.0"),
        ("obstacles: []", f"keep_out: {ON_DESK}", "dock 'desk': it would overlap keep_out.0"),
        ("1.5708", "90", "docks.desk.yaw.*radians"),
        ("yaw_tolerance: 0.1", "yaw_tolerance: 5", "write 0.0873 for 5 degrees"),
        ("3.35", "3,35", "decimals with a point"),
        ("  desk:", "  - desk:", "docks is"),
        ("docks:\n", "docks:\n  desk: {}\n", "'desk' is repeated"),
        ("obstacles", "obstacle", "unknown key 'obstacle'"),
        ("extends: bedroom", "extends: kitchen", "extends: no task"),
        ("extends: bedroom", "extends: lab.yaml", "extends itself"),
        ("extends: bedroom", "extends: table", "`table` has an arena"),
        ("extends: bedroom\n", "", "begin with `extends: bedroom`"),
        ("maps/bedroom.yaml", "bedroom.yaml", "there is no map"),
        ("bedroom.yaml", "bedroom.png", "name the YAML file"),
        ("[]", "[]\noutline: [[1, 1], [1, 0.5], [0.5, 1]]", "past the axle's middle"),
        ("[]", "[]\nscanner: {blind: [[1, 0.5]]}", "anticlockwise"),
        (LAB, (SHIPPED / "maps/bedroom.yaml").read_text(), "is a map, and not a task"),
        (LAB, "extends: bedroom\nmap: maps/charger.yaml", "'desk'.*from the task that it extends"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_gets_one_line_that_names_it(load, old, new, message):
    with pytest.raises(ValueError, match=f"lab.yaml.*{message}"):
        load(LAB.replace(old, new))


def test_a_dock_may_touch_its_own_charger_only(load):
    docks = "{a: {x: 0, y: 0, yaw: 0, charger: {}}, b: {x: %s, y: 0, yaw: 0}}"
    assert len(load("extends: charger\nmap:\ndocks: " + docks % -0.3).solid_boxes) == 1
    with pytest.raises(ValueError, match="dock 'b': it would overlap the charger of 'a'"):
        load("extends: charger\nmap:\ndocks: " + docks % -0.2)


places = st.floats(-2, 2)
sizes = st.floats(0.05, 2)
poses = st.builds(Pose, places, places, st.floats(-math.pi, math.pi))
boxes = st.builds(Box, x=places, y=places, yaw=st.floats(-3, 3), length=sizes, width=sizes)


@given(st.lists(st.tuples(st.integers(-9, 9), st.integers(-9, 9)), min_size=3, max_size=12))
def test_the_hull_is_qhulls(points):
    assume(np.linalg.matrix_rank(np.subtract(points, points[0])) == 2)
    corners, expected = hull(points), ConvexHull(points)
    assert set(corners) == {complex(*points[each]) for each in expected.vertices}
    assert (corners.conj() * np.roll(corners, -1)).imag.sum() / 2 == pytest.approx(expected.volume)


@given(boxes, boxes)
def test_a_gap_is_the_least_distance_between_the_boxes_points(one, other):
    def rim_to_box(rim, box):
        points = np.linspace(rim, np.roll(rim, 1), 401) - complex(box.x, box.y)
        points *= np.exp(-1j * box.yaw)
        outside = abs(points.real) - box.length / 2, abs(points.imag) - box.width / 2
        return np.hypot(*np.maximum(outside, 0)).min()

    corners = corners_of([one, other])
    expected = min(rim_to_box(corners[0], other), rim_to_box(corners[1], one))
    assert gaps(corners[0], corners[1:])[0] == pytest.approx(expected, abs=0.003)


@given(poses, poses)
def test_a_cell_is_as_far_away_as_a_box_in_its_place_however_the_map_is_turned(origin, pose):
    occupied = np.zeros((90, 100), bool)
    occupied[44, 52] = True
    corner = origin.then(Pose(-10.0, -9.0, 0.0))
    (middle,) = placed(np.array([52.5 + 44.5j]) * 0.2, corner)
    box = Box(x=middle.real, y=middle.imag, yaw=origin.yaw, length=0.2, width=0.2)
    mapped = BEDROOM.model_copy(update={"map": OccupancyMap.of(occupied, 0.2, corner)})
    boxed = BEDROOM.model_copy(update={"map": None, "obstacles": (box,)})
    assert gap(mapped, pose) == pytest.approx(gap(boxed, pose), abs=1e-9)
