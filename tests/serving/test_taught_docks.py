"""What teaching stores, what it refuses, and where a later run finds it."""

import json
import subprocess
import sys

import pytest

from table_robot.geometry import Pose
from table_robot.localisation.scan_matching import alike
from table_robot.localisation.taught_docks import TaughtDocks
from table_robot.task.file import load_task, parse_task
from table_robot.task.room_parts import Box

STORING_FOR_EVER = """
from table_robot.localisation.taught_docks import TaughtDocks
from table_robot.task.file import load_task
docks = TaughtDocks(load_task("charger"), simulated=True)
while True:
    docks.store(docks.by_name["charger"])
    print(flush=True)
"""


@pytest.fixture
def robot(pupil):
    made = pupil("charger")
    made.dock = made.task.docks["charger"]
    return made


def test_a_later_run_has_the_dock_with_the_tolerances_and_charger_of_the_task(robot):
    parked = robot.dock.pose.then(Pose(0.004, 0.01, 0.02))
    robot.teach("charger", parked)
    robot.teach("Küche 2.1", robot.dock.pose.moved(0.9))
    edited = robot.given.to_yaml().replace("tolerance: 0.02\n", "tolerance: 0.015\n")
    robot.given = parse_task(edited, "edited")
    robot.restart()
    charger, other = robot.task.docks["charger"], robot.task.docks["Küche 2.1"]
    assert alike(charger.pose, parked, 1e-6)
    assert (charger.tolerance, charger.charger) == (0.015, robot.dock.charger)
    assert other.charger is None


def test_a_new_dock_at_which_the_contact_is_made_takes_a_charger_from_the_task(robot):
    assert robot.teach("home", robot.dock.pose).charger == robot.dock.charger


def test_the_stored_pose_does_not_inherit_the_error_of_the_localiser(robot):
    taught = robot.teach("charger", robot.dock.pose, error=Pose(-0.2, 0.1, 0.2))
    assert alike(taught.pose, robot.dock.pose, 0.01)


def test_docks_belong_to_one_task_on_one_map_and_never_pass_to_a_real_robot(robot):
    robot.teach("charger", robot.dock.pose)
    task = load_task("charger")
    mapped_again = task.map.model_copy(update={"origin": (-1.0, 0.0, 0.0)})
    assert TaughtDocks(task, simulated=True).by_name
    assert not TaughtDocks(task, simulated=False).by_name
    for change in ({"name": "lab"}, {"map": mapped_again}):
        assert not TaughtDocks(task.model_copy(update=change), simulated=True).by_name


@pytest.mark.parametrize("name", ["", "../up", "a/b", "x" * 65, ".hidden", "two\nlines"])
def test_a_name_that_no_task_could_hold_is_refused(robot, name):
    with pytest.raises(ValueError, match="a dock's name is"):
        robot.teach(name, robot.dock.pose)


def test_a_dock_in_forbidden_floor_is_refused_and_the_old_one_stays(robot):
    robot.teach("spot", robot.dock.pose.moved(0.6))
    x, y, _ = pose = robot.dock.pose.moved(1.0)
    keep_out = (Box(x=x, y=y, length=0.1, width=0.1),)
    robot.task = robot.task.model_copy(update={"keep_out": keep_out})
    with pytest.raises(ValueError, match=r"does not fit here: it would overlap keep_out\.0"):
        robot.teach("spot", pose)
    robot.restart()
    assert alike(robot.task.docks["spot"].pose, robot.dock.pose.moved(0.6), 1e-6)


def test_only_the_scans_since_the_robot_stopped_count(robot):
    robot.locate(robot.dock.pose.moved(0.01), scans=12)
    robot.locate(robot.dock.pose, scans=2)
    assert len(robot.finder.views_at_rest()) == 2


@pytest.mark.parametrize(
    "damage", [lambda text: text[:200], lambda text: json.dumps(json.loads(text) | {"format": 2})]
)
def test_a_file_that_cannot_be_read_is_named_and_not_passed_over(robot, damage):
    robot.teach("charger", robot.dock.pose)
    path = robot.docks.folder / "charger.json"
    path.write_text(damage(path.read_text()))
    with pytest.raises(ValueError, match=r"charger\.json is not a taught dock"):
        robot.restart()


def test_a_dock_is_whole_at_every_moment_of_being_stored_and_after_a_kill(robot):
    robot.teach("charger", robot.dock.pose)
    stored = robot.docks.by_name
    with subprocess.Popen(
        [sys.executable, "-c", STORING_FOR_EVER], stdout=subprocess.PIPE
    ) as child:
        try:
            assert child.stdout.readline()
            for _ in range(200):
                assert TaughtDocks(robot.given, simulated=True).by_name == stored
        finally:
            child.kill()
    assert TaughtDocks(robot.given, simulated=True).by_name == stored
