"""What Nav2's goals do to a robot in PyBullet, with the path follower as its agent."""

import math

import numpy as np
import pytest
from transforms3d.euler import euler2mat

from helpers.room_rig import BEFORE_CHARGER, RoomRig
from table_robot.bases.base import Fault
from table_robot.control.serving import DockServer
from table_robot.geometry import Pose
from table_robot.localisation.scan_matching import alike
from table_robot.nav2 import codes
from table_robot.nav2.actions import DockActions, DockGoal, staging_pose
from table_robot.nav2.database import DockDatabase
from table_robot.nav2.detections import Detection
from table_robot.nav2.dock_types import DockType
from table_robot.options import Nav2Options
from table_robot.protocol.requests import Error, Request
from table_robot.task.file import load_task
from table_robot.task.fit import gap
from table_robot.task.room_parts import RoomDock

SPOT = RoomDock(x=2.0, y=2.2, yaw=-1.5708)
FAR = RoomDock(x=9.0, y=2.0, yaw=0.0)
MARKED = DockType(plugin="SimpleNonChargingDock", use_external_detection_pose=True)


class Carrier:
    """Takes goals as Nav2 would, and leaves it to the test to move the robot."""

    available, pose, cancelled = True, None, False

    def go(self, pose):
        self.pose, self.way = pose, Request()
        return self.way

    def cancel(self):
        self.cancelled = not self.way.done


class Served(RoomRig):
    def __init__(self):
        task = load_task("charger")
        docks = task.docks | {"spot": SPOT, "far": FAR}
        super().__init__(task.model_copy(update={"docks": docks, "map": None}), BEFORE_CHARGER)
        self.server, self.nav2 = DockServer(self.body, self.world.now), Carrier()
        self.database = DockDatabase(Nav2Options())
        self.actions = DockActions(self.server, self.database, self.world.now, self.nav2)
        self.world.scene.add_obstacle(Pose(2.0, 3.6, 0), 3.0, 0.1)
        self.states, self.status, self.detector = [], None, lambda: None

    def period(self):
        super().period()
        if self.world.periods % 3 == 0:
            self.detector()
            self.actions.update()
            if self.status and not self.status.done:
                self.states.append(codes.feedback_state(self.status, self.actions.at_charger))

    def finish(self, status):
        self.status = status
        self.until(lambda: status.done)
        return status

    def detect(self, dock, age=0.0):
        """A marker 0.2 m past the dock, as a detector gives it whose z points out of it."""
        x, y, yaw = dock.moved(0.2).seen_from(self.pose)
        rotation = euler2mat(0, 0, yaw) @ euler2mat(-1.57, 1.57, 0).T
        seen = Detection(np.array([x, y, 0.3]), rotation, self.world.now() - age)
        return self.actions.follower.on_detection(seen, self.world.now())


@pytest.fixture
def robot():
    made = Served()
    yield made
    made.world.close()


def test_it_docks_stays_docked_and_undocks(robot):
    status = robot.finish(robot.actions.dock(DockGoal("charger")))
    assert status.succeeded and robot.world.read().contact and codes.retries(status) == 0
    assert "CONTROLLING" in robot.states and status.seconds > 3
    docked_at = robot.pose
    assert robot.finish(robot.actions.dock(DockGoal("charger"))).succeeded
    assert alike(robot.pose, docked_at, 1e-3)
    assert robot.finish(robot.actions.undock()).succeeded
    assert robot.pose.distance_to(docked_at) > 0.2


def test_a_goal_that_gives_the_pose_of_a_charger_backs_on_to_it(robot):
    dock = robot.task.docks["charger"]
    assert robot.finish(robot.actions.dock(DockGoal(Pose(dock.x, dock.y, math.pi / 2)))).succeeded
    assert robot.world.read().contact


def test_a_cancel_commands_zero_at_once_and_a_new_goal_replaces_the_last(robot):
    first = robot.actions.dock(DockGoal("charger"))
    robot.until(lambda: robot.speed > 0.05)
    second = robot.actions.dock(DockGoal("spot"))
    robot.actions.cancel(first)
    assert first.error == Error.REPLACED and not second.done
    robot.until(lambda: second.tries and robot.speed > 0.05)
    robot.actions.cancel(second)
    assert second.error == Error.CANCELLED and robot.sent[-1] == (0, 0)
    robot.sent.clear()
    robot.run(1)
    assert not np.any(robot.sent)


def test_a_goal_that_cannot_be_met_names_its_error_and_moves_nothing(robot):
    robot.database.types["only"], robot.database.left_out["upstairs"] = MARKED, "another frame"
    on_the_charger = robot.task.charger_of(robot.task.docks["charger"]).pose
    for goal, error in [
        (DockGoal("nowhere"), Error.UNKNOWN_DOCK),
        (DockGoal("upstairs"), Error.BAD_REQUEST),
        (DockGoal(SPOT.pose, "other"), Error.BAD_REQUEST),
        (DockGoal(on_the_charger), Error.BAD_REQUEST),
        (DockGoal("far", may_stage=False), Error.TOO_FAR),
    ]:
        assert robot.finish(robot.actions.dock(goal)).error == error
    assert robot.finish(robot.actions.undock("other")).error == Error.BAD_REQUEST
    robot.body.halt(Fault("estop", ""))
    assert robot.finish(robot.actions.dock(DockGoal("far"))).error == Error.STOPPED
    assert not np.any(robot.sent) and not robot.nav2.pose


def test_for_a_far_dock_it_undocks_has_nav2_drive_and_then_docks(robot):
    robot.body.place(robot.task.docks["charger"].pose)
    robot.status = status = robot.actions.dock(DockGoal("far"))
    robot.until(lambda: robot.nav2.pose)
    assert alike(robot.nav2.pose, FAR.pose.moved(-0.7), 1e-6) and not robot.world.read().contact
    robot.run(0.5)
    assert robot.states[-1] == "NAV_TO_STAGING_POSE"
    robot.body.place(robot.nav2.pose)
    robot.nav2.way.end(None, "")
    assert robot.finish(status).succeeded and FAR.holds(robot.pose) and status.tries == 1


def test_without_nav2_the_robot_stages_by_itself_if_the_goal_allows_it(robot):
    robot.nav2.available, pose = False, Pose(robot.pose.x + 4.5, robot.pose.y, 0.0)
    robot.database.types["only"] = DockType(plugin="SimpleNonChargingDock")
    assert robot.finish(robot.actions.dock(DockGoal(pose, may_stage=False))).error == Error.TOO_FAR
    robot.status = robot.actions.dock(DockGoal(pose))
    robot.until(lambda: robot.speed > 0.05)
    assert robot.states[-1] == "NAV_TO_STAGING_POSE" and not robot.nav2.pose


@pytest.mark.parametrize(
    ("act", "error"),
    [
        (lambda robot: robot.actions.cancel(robot.status), Error.CANCELLED),
        (lambda robot: robot.body.halt(Fault("estop", "")), Error.STOPPED),
        (lambda robot: robot.server.undock(), Error.REPLACED),
        (lambda robot: None, Error.TOO_FAR),
    ],
)
def test_nav2_is_stopped_by_whatever_ends_the_goal(robot, act, error):
    robot.status = status = robot.actions.dock(DockGoal("far", staging_seconds=2))
    robot.until(lambda: robot.nav2.pose)
    act(robot)
    assert robot.finish(status).error == error and robot.nav2.cancelled


def test_the_staging_pose_of_a_long_robot_lies_clear_of_the_desk():
    task = load_task("bedroom")
    assert gap(task, staging_pose(task, task.docks["desk"], None)) >= 0.2


def test_it_docks_where_the_marker_is_though_that_goes_out_of_sight(robot):
    robot.database.types["only"] = MARKED
    truth = SPOT.pose.then(Pose(0.15, 0.15, 0.2))
    robot.detector = lambda: robot.pose.distance_to(truth) > 0.3 and robot.detect(truth)
    assert robot.finish(robot.actions.dock(DockGoal("spot"))).succeeded
    assert robot.pose.distance_to(truth) <= SPOT.tolerance
    robot.sent.clear()
    assert robot.finish(robot.actions.dock(DockGoal("spot"))).succeeded and not np.any(robot.sent)


def test_an_old_detection_and_one_of_another_dock_are_ignored_and_the_goal_fails(robot):
    robot.database.types["only"] = MARKED
    status = robot.actions.dock(DockGoal("spot"))
    assert "old" in robot.detect(SPOT.pose.moved(0.2), age=1.5)
    assert "another" in robot.detect(SPOT.pose.moved(-0.8))
    assert "another" in robot.detect(SPOT.pose.moved(0, 2.0))
    assert robot.finish(status).error == Error.NOT_DETECTED and SPOT.holds(robot.pose)


HUMBLE = {"NONE", "DOCK_NOT_VALID", "FAILED_TO_CONTROL", "UNKNOWN"}  # undocking, and Jazzy's too
DOCKING = {"DOCK_NOT_IN_DB", "FAILED_TO_STAGE", "FAILED_TO_DETECT_DOCK", "FAILED_TO_CHARGE"}


def test_each_error_has_a_code_that_the_release_knows():
    def code(error, known):
        return codes.error_code(Request().end(error, ""), known)

    kilted = HUMBLE | DOCKING | {"TIMEOUT"}
    for known in (HUMBLE, HUMBLE | DOCKING, kilted):
        assert {code(error, known) for error in Error} == known
        assert code(None, known) == "NONE"
    assert code(Error.TIMEOUT, HUMBLE) == "FAILED_TO_CONTROL"
    assert code(Error.NO_CONTACT, kilted) == "FAILED_TO_CHARGE"
