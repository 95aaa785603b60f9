"""Reading Nav2's parameters and its dock database."""

import math

import pytest

from table_robot.geometry import Pose
from table_robot.localisation.scan_matching import alike
from table_robot.nav2.database import DockDatabase
from table_robot.options import Nav2Options
from table_robot.task.file import load_task

PARAMS = """
amcl:
  ros__parameters: {alpha1: 0.2}
docking_server:
  ros__parameters:
    max_retries: 3
    dock_plugins: ["charging", 'parking']
    charging:
      plugin: "opennav_docking::SimpleChargingDock"
      dock_direction: backward
      docking_threshold: 0.02
    parking.plugin: "opennav_docking::SimpleNonChargingDock"
    docks: [home, spot]
    home: {type: charging, frame: map, pose: [2.0, 3.218, 1.5708]}
    spot: {type: parking, pose: [2, 2, 0], id: "7"}
"""
DATABASE = "docks:\n  corner:\n    type: parking\n    pose: [2.0, 2.2, 1.0]\n"


@pytest.fixture
def read(tmp_path):
    def read(params=None, database=None, docks=None):
        paths = {}
        for key, text in {"nav2_params": params, "dock_database": database}.items():
            if text is not None:
                (tmp_path / key).write_bytes(text if isinstance(text, bytes) else text.encode())
                paths[key] = str(tmp_path / key)
        found = DockDatabase(Nav2Options(**paths))
        task = load_task("charger").model_copy(update={"docks": docks or {}})
        return found, found.added_to(task).docks

    return read


def test_a_dock_that_is_backed_into_faces_away_from_the_pose_that_nav2_has(read):
    _, docks = read(PARAMS)
    assert alike(docks["home"].pose, load_task("charger").docks["charger"].pose, 1e-4)
    assert (docks["home"].charger.end, docks["home"].tolerance) == ("rear", 0.02)
    assert (docks["spot"].pose, docks["spot"].charger) == ((2, 2, 0), None)


def test_the_older_switch_for_backing_in_holds_for_every_type(read):
    _, docks = read(PARAMS + "    dock_backwards: true\n")
    assert abs(docks["spot"].yaw) == pytest.approx(math.pi)


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + PARAMS.replace("\n", "\r\n").encode(),
        PARAMS.encode("utf-16"),
        PARAMS.replace("docking_server", "/**/docking_server"),
        PARAMS.replace("docking_server", "/**"),
        PARAMS.replace("      dock_direction: backward\n", "")
        + "/**: {ros__parameters: {charging.dock_direction: backward, docks: [other]}}",
        "robot1:" + PARAMS.replace("\n", "\n  "),
    ],
)
def test_the_parameters_are_found_however_the_file_was_saved_and_in_any_namespace(read, saved):
    assert read(saved)[1] == read(PARAMS)[1]


def test_a_database_takes_the_place_of_the_docks_among_the_parameters(read, tmp_path):
    (tmp_path / "docks.yaml").write_text(DATABASE)
    assert list(read(PARAMS + "    dock_database: docks.yaml\n")[1]) == ["corner"]
    assert list(read(PARAMS + "    dock_database: gone.yaml\n", DATABASE)[1]) == ["corner"]


def test_a_dock_that_the_task_names_keeps_its_charger_and_is_backed_into(read):
    own = load_task("charger").docks
    _, docks = read(database="docks: {charger: {type: any, pose: [2.01, 3.2, 1.5708]}}", docks=own)
    assert alike(docks["charger"].pose, Pose(2.01, 3.2, -1.5708), 1e-4)
    assert docks["charger"].charger == own["charger"].charger


@pytest.mark.parametrize(
    ("entry", "why"),
    [
        ("other: {type: parking, frame: floor_2, pose: [2, 2, 0]}", "its frame is 'floor_2'"),
        ("other: {type: parking, pose: [50, 2, 0]}", "outside the map"),
        ("other: {type: flying, pose: [2, 2, 0]}", "no dock type 'flying'"),
        ("a/b: {type: parking, pose: [2, 2, 0]}", "should match pattern"),
    ],
)
def test_a_dock_that_cannot_be_used_is_left_out_with_its_reason(read, entry, why):
    found, docks = read(PARAMS, f"{DATABASE}  {entry}\n")
    assert list(docks) == ["corner"]
    assert why in found.left_out[entry.partition(":")[0]]


@pytest.mark.parametrize(
    ("params", "database", "why"),
    [
        (None, "dock: {}", "dock_database: docks is missing"),
        (None, DATABASE.replace(", 1.0]", "]"), "docks.corner.pose.2 is missing"),
        (None, DATABASE.replace("2.2", ".nan"), "docks.corner.pose.1"),
        (None, DATABASE.replace("1.0]", "90]"), "docks.corner.pose.2.*radians"),
        (PARAMS + "r2/docking_server: {ros__parameters: {docks: []}}", None, "several sections"),
        (DATABASE, None, "no `ros__parameters` for `docking_server`"),
        (PARAMS.replace("backward", "back"), None, "charging.dock_direction is 'back'"),
        (PARAMS.replace("[home,", "[hom,"), None, "hom.type is missing"),
    ],
)
def test_a_mistake_is_named(read, params, database, why):
    with pytest.raises(ValueError, match=why):
        read(params, database)
