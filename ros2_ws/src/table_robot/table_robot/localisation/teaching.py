"""Making a dock of the place where the robot stands, or saying why it cannot be one."""

from collections.abc import Sequence

from pydantic import TypeAdapter, ValidationError

from table_robot.bases.base import Reading
from table_robot.geometry import Pose
from table_robot.localisation.map_matching import pose_on_map
from table_robot.localisation.scan_matching import FEWEST_POINTS, ScanMatcher, alike
from table_robot.localisation.taught_docks import TaughtDock
from table_robot.localisation.views import View
from table_robot.task.fit import misfit
from table_robot.task.room import DockName, RoomTask
from table_robot.task.room_parts import RoomDock

FEWEST_SCANS = 6
REPEATS = 0.03  # metres or radians within which each scan must match their mean


def dock_here(name: str, task: RoomTask, reading: Reading, views: Sequence[View]) -> TaughtDock:
    """From the base's own reading, and the scans since the robot came to rest."""
    try:
        TypeAdapter(DockName).validate_python(name)
    except ValidationError as error:
        raise ValueError(
            "a dock's name is up to 64 letters, digits, spaces, points and hyphens"
        ) from error
    if len(views) < FEWEST_SCANS:
        raise ValueError(f"the robot has to stand still for {FEWEST_SCANS} scans")
    view, pose, uncertainty = View.averaged(views), reading.pose, reading.uncertainty
    if why := _unmatchable(view, views):
        typed = f"{name}: {{x: {pose.x:.3f}, y: {pose.y:.3f}, yaw: {pose.yaw:.3f}}}"
        raise ValueError(
            f"the scanner could not find this place again, as {why}. Put something with a corner "
            f"near it, or rely on the localiser and add `{typed}` to the task's docks"
        )
    # Routes and boxes are tied to the map, so the dock should not inherit the localiser's error.
    if task.map and uncertainty and (on_map := pose_on_map(task.map, view, pose)):
        pose, uncertainty = on_map, task.map.resolution
    dock = _model(name, task, reading).model_copy(update=pose._asdict())
    if why := misfit(task.model_copy(update={"docks": task.docks | {name: dock}}), dock):
        raise ValueError(f"the robot does not fit here: {why}")
    return TaughtDock.of(name, dock, uncertainty, view)


def _unmatchable(view: View, views: Sequence[View]) -> str:
    if len(view.points) < FEWEST_POINTS:
        return "it sees too little"
    matcher, here = ScanMatcher(view), Pose(0, 0, 0)
    for match in (matcher.match(each, here) for each in (views[0], views[-1])):
        if match.doubt or not alike(match.pose, here, REPEATS):
            return match.doubt or "the scans differ from one another"
    return ""


def _model(name: str, task: RoomTask, reading: Reading) -> RoomDock:
    """The dock whose tolerances and charger the new one takes."""
    if name in task.docks:
        return task.docks[name]
    if not reading.contact:
        return RoomDock(x=0, y=0, yaw=0)
    if chargers := [dock for dock in task.docks.values() if dock.charger]:
        return min(chargers, key=lambda dock: dock.pose.distance_to(reading.pose))
    raise ValueError("the robot is on a charger: first give the task a dock that has a `charger`")
