"""Making a dock of the place where the robot stands, or saying why it cannot be one."""

from collections.abc import Sequence
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from table_robot.bases.base import Reading
from table_robot.bases.real import RealBase
from table_robot.control.room_body import RoomBody
from table_robot.control.steps import is_at_rest
from table_robot.localisation.dock_finder import DockFinder
from table_robot.localisation.dock_search import ORIGIN
from table_robot.localisation.map_matching import pose_on_map
from table_robot.localisation.scan_matching import FEWEST_POINTS, ScanMatcher, alike
from table_robot.localisation.taught_docks import TaughtDock
from table_robot.localisation.views import View
from table_robot.settings.validation import Strict, validate
from table_robot.task.fit import misfit
from table_robot.task.room import DockName, RoomTask
from table_robot.task.room_parts import RoomDock

FEWEST_SCANS = 6
REPEATS = 0.03  # metres or radians within which each scan must match their mean
UNPLACED = 0.1  # metres by which a dock that was typed into the task may be out
CHARGER_TOLERANCE = 0.02  # metres, for a new dock that has one


class DockDetails(Strict):
    """What a person may say of a dock that the task's file does not name."""

    charger: Literal["front", "rear"] | None = None
    tolerance: float | None = None
    yaw_tolerance: float | None = None


class Lesson:
    """What a body at rest knows of its place. It is refused with a `ValueError` or a `Fault`."""

    def __init__(self, body: RoomBody, name: str, details: DockDetails) -> None:
        self._body, self._name, self._details = body, name, details
        self._finder, self._task, reading = _idle_finder(body), body.task, body.read()
        if name in self._finder.docks.given and details != DockDetails():
            raise ValueError(
                f"the tolerances and charger of {name!r} are in a file: edit them there"
            )
        if not body.motion.sees:
            raise ValueError("no scan has come")
        if isinstance(body.base, RealBase):
            body.base.check_sensors()  # or it may have been pushed here with its odometry off
        if not is_at_rest(reading, body.base.limits):
            raise ValueError("the robot has to stand still")
        # A dock nearby may have corrected the pose, but not that dock's own error on the map.
        reading = reading._replace(uncertainty=body.base.read().uncertainty)
        self._reading = reading if body.base.located else _placed_by_name(name, body.task, reading)
        self._views = self._finder.views_at_rest()

    @property
    def ready(self) -> bool:
        """Whether the robot has stood still for enough scans."""
        return len(self._views) >= FEWEST_SCANS

    def store(self) -> TaughtDock:
        """Check the dock and write it, on any thread."""
        taught = dock_here(self._name, self._task, self._reading, self._views, self._details)
        self._finder.docks.store(taught)
        return taught

    def task_with(self, taught: TaughtDock) -> RoomTask:
        """Let the body find the stored dock, and return its task with that dock."""
        self._finder.learn(taught, self._reading.odometry)
        task = self._body.task
        return task.model_copy(update={"docks": task.docks | {taught.name: taught.dock}})


def teach(body: RoomBody, name: str, details: DockDetails | None = None) -> RoomTask | None:
    """Store a dock, and return the task with it. None means that more scans are needed."""
    lesson = Lesson(body, name, details or DockDetails())
    return lesson.task_with(lesson.store()) if lesson.ready else None


def unteach(body: RoomBody, name: str) -> RoomTask:
    """Delete a taught dock, and return the task with that dock as its file has it, if at all."""
    finder = _idle_finder(body)
    if name not in finder.docks.by_name:
        known = ", ".join(finder.docks.by_name) or "none"
        raise ValueError(f"no dock {name!r} has been taught: choose from {known}")
    finder.unlearn(name)
    docks = {key: dock for key, dock in body.task.docks.items() if key != name}
    if name in finder.docks.given:
        docks[name] = finder.docks.given[name]
    return body.task.model_copy(update={"docks": docks})


def dock_here(
    name: str,
    task: RoomTask,
    reading: Reading,
    views: Sequence[View],
    details: DockDetails | None = None,
) -> TaughtDock:
    """From a reading, and the scans since the robot came to rest."""
    try:
        TypeAdapter(DockName).validate_python(name)
    except ValidationError as error:
        raise ValueError(
            "a dock's name is up to 64 letters, digits, spaces, points and hyphens"
        ) from error
    model = _model(name, task, reading, details or DockDetails())
    view, pose, uncertainty = View.averaged(views), reading.pose, reading.uncertainty
    if why := _unmatchable(view, views):
        typed = f"{name}: {{x: {pose.x:.3f}, y: {pose.y:.3f}, yaw: {pose.yaw:.3f}}}"
        raise ValueError(
            f"the scanner could not find this place again, as {why}. Put something with a corner "
            f"near it, or rely on the localiser and add `{typed}` to the task's docks"
        )
    # Routes and boxes are tied to the map, so the dock should not inherit the localiser's error.
    grid = task.map
    if grid and uncertainty > grid.resolution / 2 and (on_map := pose_on_map(grid, view, pose)):
        pose, uncertainty = on_map, grid.resolution / 2
    dock = model.model_copy(update=pose._asdict())
    if cause := misfit(task.model_copy(update={"docks": task.docks | {name: dock}}), dock):
        raise ValueError(f"the robot does not fit here: {cause}")
    return TaughtDock.of(name, dock, uncertainty, view)


def _idle_finder(body: RoomBody) -> DockFinder:
    if body.in_episode or (body.director and body.director.busy):
        raise ValueError("the robot is busy: wait for its request to end, or cancel that")
    assert isinstance(body.locator, DockFinder)
    return body.locator


def _placed_by_name(name: str, task: RoomTask, reading: Reading) -> Reading:
    """A robot that does not know its pose is in the dock of that name, or begins a new frame."""
    if name in task.docks:
        return reading._replace(pose=task.docks[name].pose, uncertainty=UNPLACED if task.map else 0)
    if task.map or task.docks or task.obstacles or task.keep_out:
        raise ValueError(
            "the robot does not know where it is: start its localiser, or begin at a dock that "
            "the task has, and drive it here from there"
        )
    return reading._replace(pose=ORIGIN, uncertainty=0.0)


def _unmatchable(view: View, views: Sequence[View]) -> str:
    if len(view.points) < FEWEST_POINTS:
        return "it sees too little"
    matcher = ScanMatcher(view)
    for match in (matcher.match(each, ORIGIN) for each in (views[0], views[-1])):
        if match.doubt or not alike(match.pose, ORIGIN, REPEATS):
            return match.doubt or "the scans differ from one another"
    return ""


def _model(name: str, task: RoomTask, reading: Reading, details: DockDetails) -> RoomDock:
    """The new dock's tolerances and charger."""
    chargers = [dock for dock in task.docks.values() if dock.charger and reading.contact]
    nearest = min(chargers, key=lambda dock: dock.pose.distance_to(reading.pose), default=None)
    model = task.docks.get(name, nearest)
    values = model.model_dump(exclude_none=True) if model else ORIGIN._asdict()
    said = details.model_dump(exclude_none=True)
    if details.charger:
        said["charger"] = values.get("charger", {}) | {"end": details.charger}
        values.setdefault("tolerance", CHARGER_TOLERANCE)
    elif reading.contact and not model:
        raise ValueError("the robot is on a charger: add `--charger rear` or `--charger front`")
    return validate(RoomDock, values | said)
