"""Teaching a serving body, and docking at what it was taught."""

import pytest

from helpers.room_rig import RoomRig
from helpers.teaching import room_of
from table_robot.control.serving import DockServer
from table_robot.geometry import Pose
from table_robot.localisation.dock_finder import DockFinder
from table_robot.localisation.scan_matching import alike
from table_robot.localisation.taught_docks import TaughtDocks
from table_robot.localisation.teaching import DockDetails, teach, unteach
from table_robot.task.file import load_task

WALLS = (0, 1.2, 4, 0.1), (0, -1.6, 4, 0.1), (1.5, 0, 0.1, 3), (-1.9, 0, 0.1, 3), (1, 0.8, 0.4, 0.5)
ON_THE_CHARGER = 2.0, 3.218, -1.5708


class Taught(RoomRig):
    """Its localiser is out by `error`."""

    def __init__(self, task, start):
        super().__init__(task, start)
        self.error, read, take = Pose(0, 0, 0), self.world.read, self.world.take_scans
        self.world.read = lambda: (r := read())._replace(pose=self.error.then(r.odometry))
        self.world.take_scans = lambda: [
            scan._replace(pose=self.error.then(scan.odometry)) for scan in take()
        ]
        self.docks = TaughtDocks(self.task, simulated=True)
        self.body.locator = DockFinder(self.docks, self.world, lambda: self.body.task)
        self.server = DockServer(self.body, self.world.now)

    def teach(self, name, **details):
        self.run(1.5)
        self.body.set_task(teach(self.body, name, DockDetails(**details)))
        return self.body.task.docks[name]

    def finish(self, request):
        self.until(lambda: request.done)
        return request


@pytest.fixture
def robot():
    made = []

    def make(task, start):
        made.append(Taught(task, start))
        return made[-1]

    yield make
    for each in made:
        each.world.close()


def test_a_room_with_no_map_and_no_docks_is_taught_and_docked_in_with_a_wrong_pose(robot):
    rig = robot(room_of(), (0, 0, 0))
    for wall in WALLS:
        rig.put_box(*wall)
    dock = rig.teach("spot", tolerance=0.03)
    assert rig.finish(rig.server.dock("spot")).detail == "already docked at spot"
    rig.body.place(Pose(-0.7, 0.1, 0.2))
    rig.error = Pose(0.3, -0.25, 0.2)
    rig.put_box(0.2, -0.8, 0.45, 0.45)
    assert rig.finish(rig.server.dock("spot")).succeeded
    assert rig.pose.distance_to(dock.pose) < 0.035


def test_a_robot_that_does_not_know_its_pose_stands_in_the_dock_of_that_name(robot):
    rig = robot("charger", ON_THE_CHARGER)
    rig.world.located, rig.error = False, Pose(-4, 1, 2)
    with pytest.raises(ValueError, match="does not know where it is"):
        rig.teach("other")
    assert alike(rig.teach("charger").pose, Pose(*ON_THE_CHARGER), 0.01)
    assert alike(rig.body.locator.find_robot(), rig.pose, 0.01)


def test_a_new_charger_needs_its_end_and_a_dock_of_the_task_takes_no_details(robot):
    rig = robot("charger", ON_THE_CHARGER)
    with pytest.raises(ValueError, match="edit them there"):
        rig.teach("charger", tolerance=0.1)
    rig.body.set_task(rig.task.model_copy(update={"docks": {}}))
    with pytest.raises(ValueError, match="add `--charger rear`"):
        rig.teach("home")
    with pytest.raises(ValueError, match="tolerance is 5"):
        rig.teach("home", charger="rear", tolerance=5)
    assert not rig.docks.by_name
    assert rig.teach("home", charger="rear").charger.end == "rear"


def test_it_is_taught_only_at_rest_and_waits_for_its_scans(robot):
    rig = robot("charger", (2.0, 2.65, -1.5708))
    rig.run(0.2)
    assert teach(rig.body, "spot") is None
    rig.server.dock("charger")
    with pytest.raises(ValueError, match="the robot is busy"):
        rig.teach("spot")


def test_forgetting_restores_the_dock_of_the_task_and_removes_a_new_one(robot):
    rig = robot("charger", (2.008, 3.215, -1.56))
    rig.teach("charger")
    rig.body.place(Pose(2.0, 2.2, 0))
    rig.teach("spot")
    for name in ("charger", "spot"):
        rig.body.set_task(unteach(rig.body, name))
    assert rig.body.task.docks == load_task("charger").docks
    assert not TaughtDocks(rig.task, simulated=True).by_name
    with pytest.raises(ValueError, match="no dock 'spot' has been taught"):
        unteach(rig.body, "spot")
