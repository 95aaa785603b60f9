"""What the actions `dock_robot` and `undock_robot` do, apart from their messages."""

import math
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Protocol

from table_robot.control.serving import DockServer
from table_robot.geometry import Pose
from table_robot.localisation.dock_finder import DockFinder
from table_robot.nav2.database import DockDatabase
from table_robot.nav2.detections import DockFollower
from table_robot.nav2.dock_types import DockType, backs_into
from table_robot.protocol.requests import Error, Request
from table_robot.task.fit import gap
from table_robot.task.room import RoomTask
from table_robot.task.room_parts import RoomDock

Script = Generator[None, None, Request]
STAGING, FURTHER = 0.7, (0.0, 0.25, 0.5, 0.75, 1.0)  # metres from the dock
ROOM = 0.2  # metres round the outline that Nav2 should have there


@dataclass(frozen=True)
class DockGoal:
    """A dock's name, or else its pose in the map's frame as Nav2 gives it."""

    dock: str | Pose
    dock_type: str = ""
    may_stage: bool = True
    staging_seconds: float = math.inf


class Navigation(Protocol):
    """Whoever can drive the robot a long way."""

    @property
    def available(self) -> bool:
        """Whether it is there to be asked."""

    def go(self, pose: Pose) -> Request:
        """Set off, and keep the request up to date."""

    def cancel(self) -> None:
        """Stop, if it is under way."""


class DockActions:
    """One goal at a time, each told by one `Request`. Call `update` many times a second."""

    def __init__(
        self,
        server: DockServer,
        database: DockDatabase,
        clock: Callable[[], float],
        navigation: Navigation | None = None,
    ) -> None:
        self._server, self._database, self._clock = server, database, clock
        self._body, self._navigation = server.body, navigation
        self.follower = DockFollower(server)
        self._status = Request().end(None, "")
        self._script: Script | None = None
        self._part: Request | None = None  # what the server was last asked for this goal
        self._began = 0.0

    @property
    def at_charger(self) -> bool:
        """Whether the robot is where its charger should make contact."""
        goal = self._body.goal
        return bool(goal and goal.place.charger and goal.place.holds(self._body.read().pose))

    def dock(self, goal: DockGoal) -> Request:
        """Dock, after Nav2, or else the path follower, has brought the robot near if need be."""
        return self._begin(self._dock(goal))

    def undock(self, dock_type: str = "", max_seconds: float = 0.0) -> Request:
        """Drive clear of the dock."""
        return self._begin(self._undock(dock_type, max_seconds))

    def refuse(self, error: Error, why: str) -> Request:
        """End a goal that cannot be read. It replaces the last one all the same."""
        self._end(Error.REPLACED, "another goal has come")
        return Request().end(error, why)

    def cancel(self, status: Request) -> None:
        """Stop at once, if that goal is under way."""
        if status is self._status:
            self._end(Error.CANCELLED, "the goal was cancelled")

    def update(self) -> None:
        """Go on with the goal, and with following the dock of any request."""
        if self._script:
            self._status.seconds = self._clock() - self._began
            try:
                next(self._script)
            except StopIteration as stop:
                last = stop.value
                self._end(Error(last.error) if last.error else None, last.detail)
            except ValueError as error:
                self._end(Error.BAD_REQUEST, str(error))
        request, docks = self._server.request, self._body.task.docks
        others = request and request is not self._part and request is not self.follower.request
        if request and others and request.dock in docks:
            kind = self._database.type_of(request.dock)
            self.follower.follow(request, docks[request.dock], kind)
        self.follower.update(self._clock())

    def _begin(self, script: Script) -> Request:
        self._end(Error.REPLACED, "another goal has come")
        self._status, self._script, self._began = Request(), script, self._clock()
        self.update()
        return self._status

    def _end(self, error: Error | None, detail: str) -> None:
        if self._script:
            self._script.close()
            self._status.end(error, detail)
            self._script = None
        if self._part:
            self._server.cancel(self._part)

    def _wait_for(self, part: Request, counts: bool = True) -> Script:
        self._part = part
        while True:
            self._status.tries = part.tries * counts
            if part.done:
                return part
            self._status.phase, self._status.distance = part.phase, part.distance
            yield

    def _undock(self, dock_type: str, max_seconds: float) -> Script:
        if dock_type:
            self._database.type_named(dock_type)
        limit = max_seconds if max_seconds > 0 else None
        return (yield from self._wait_for(self._server.undock(limit)))

    def _dock(self, goal: DockGoal) -> Script:
        database, task = self._database, self._body.task
        if isinstance(goal.dock, str):
            name, place, kind = goal.dock, task.docks.get(goal.dock), database.type_of(goal.dock)
            if not place and name in database.left_out:
                raise ValueError(database.left_out[name])
        else:
            name, kind = "", database.type_named(goal.dock_type)
            place = database.dock_at(goal.dock, goal.dock_type, task)
        by_itself = goal.may_stage and not (self._navigation and self._navigation.available)
        last = yield from self._approach(
            name, place, kind, goal.staging_seconds if by_itself else 0
        )
        if place and not last.tries and last.error in (Error.TOO_FAR, Error.BLOCKED):
            last.error = Error.TOO_FAR.value  # to Nav2, both are a failure to stage
            if goal.may_stage:
                pose = staging_pose(task, place, kind)
                last = (yield from self._stage(pose, goal.staging_seconds)) or last
                if last.succeeded:
                    return (yield from self._approach(name, place, kind))
        return last

    def _approach(
        self, name: str, place: RoomDock | None, kind: DockType | None, staging_seconds: float = 0
    ) -> Script:
        part = self._server.dock(name, None if name else place, staging_seconds=staging_seconds)
        if place:
            self.follower.follow(part, place, kind)
        yield from self._wait_for(part)
        needs_marker = kind and kind.use_external_detection_pose and not self.follower.has_seen
        if part.succeeded and part.tries and needs_marker and not self._is_confirmed(name):
            why = "the robot is where the localiser puts the dock, but no dock was detected"
            return Request().end(Error.NOT_DETECTED, why)
        return part

    def _is_confirmed(self, name: str) -> bool:
        finder = self._body.locator
        taught = isinstance(finder, DockFinder) and name in finder.docks.by_name
        return taught or bool(self._body.read().contact)

    def _stage(self, pose: Pose, seconds: float) -> Generator[None, None, Request | None]:
        if not (self._navigation and self._navigation.available):
            return None
        if not (left := (yield from self._wait_for(self._server.undock(), False))).succeeded:
            return left
        way, self._status.phase = self._navigation.go(pose), "staging"
        try:
            while not way.done:
                if self._body.fault:
                    return Request().end(Error.STOPPED, str(self._body.fault))
                if self._server.request is not left:
                    return Request().end(Error.REPLACED, "another request has come")
                if self._status.seconds > seconds:
                    return Request().end(Error.TOO_FAR, "the time for staging ran out")
                yield
        finally:
            self._navigation.cancel()
        return way


def staging_pose(task: RoomTask, dock: RoomDock, kind: DockType | None) -> Pose:
    """The first pose on the dock's axis, from Nav2's offset outwards, at which there is room."""
    out = 1 if backs_into(dock, kind) else -1
    least = abs(kind.staging_x_offset) if kind else STAGING
    poses = [dock.pose.moved(out * (least + further)) for further in FURTHER]
    return max(poses, key=lambda pose: gap(task, pose, ROOM))
