"""Standing still until asked to dock or to undock."""

import math
from collections.abc import Callable

from table_robot.control.common import Phase
from table_robot.control.director import Director, Script
from table_robot.control.episode import NEAR, Episode
from table_robot.control.goals import Goal
from table_robot.control.room_body import RoomBody
from table_robot.geometry import Pose
from table_robot.protocol.requests import Error, Request
from table_robot.task.file import Outcome
from table_robot.task.fit import misfit
from table_robot.task.room_parts import RoomDock

TRIES = 3
PATIENCE = 12.0  # seconds without progress, after which a try is given up
FAR = 3.5  # metres, past which a dock without a route is too far rather than blocked
WAITS, PAUSE = 5, 2.0  # for a blocked way to clear, so many times so many seconds
STOOD_FOR = 30.0  # seconds that a request may wait for the dead-man, a scan or the agent
STILL_THERE = 0.01, 0.03  # in m and rad by odometry, for a robot that has docked

WAITED_FOR = {
    "held": "the dead-man was not held, or the agent was silent,",
    "no_scan": "no scan came",
    "waiting": "no agent answered",
}
FAILURES = {
    Error.BLOCKED: "the robot got no nearer",
    Error.NO_CONTACT: "the charger made no contact",
    Error.NOT_DETECTED: "the scans did not confirm the dock",
    Error.TIMEOUT: "the time ran out",
}


class DockServer(Director):
    """One request at a time. A fault ends it, and nothing but a new one moves the robot again."""

    def __init__(self, body: RoomBody, clock: Callable[[], float]) -> None:
        super().__init__(body)
        self._clock = clock
        self.request: Request | None = None  # the newest
        self._goal: Goal | None = None  # the newest dock that was asked for or left
        self._parked: tuple[Goal, Pose] | None = None  # where it docked, by odometry
        self._began = self._moved_at = self._deadline = 0.0

    @property
    def docked(self) -> str | None:
        """The name of the dock in which the robot rests."""
        return next((dock.name for dock in self._docks() if self._is_in(dock)), None)

    def dock(
        self, name: str, place: RoomDock | None = None, max_seconds: float | None = None
    ) -> Request:
        """Dock at one of the task's docks or, under any name, at `place`."""
        request, docks = self._begin(name, max_seconds), self.body.task.docks
        if not place and name not in docks:
            known = ", ".join(docks) or "none"
            self._end(Error.UNKNOWN_DOCK, f"there is no dock {name!r}: choose from {known}")
        elif place and place != docks.get(name) and (why := misfit(self.body.task, place)):
            self._end(Error.BAD_REQUEST, f"the robot does not fit there: {why}")
        else:
            self._goal = Goal(name or "dock", place or docks[name], patience=PATIENCE)
            self._script = self._dock(request)
        self.watch()
        return request

    def undock(self, max_seconds: float | None = None) -> Request:
        """Drive clear of the dock at which the robot stands."""
        request = self._begin("", max_seconds)
        self._script = self._undock(request)
        self.watch()
        return request

    def cancel(self, request: Request | None = None) -> None:
        """Stop at once, if this request, or else any, is under way."""
        if request is None or request is self.request:
            self._end(Error.CANCELLED, "the request was cancelled", at_once=True)

    def move_dock(self, place: RoomDock) -> None:
        """The dock of the request under way lies a little elsewhere."""
        if self.busy and self._goal:
            self._goal = self._goal._replace(place=place)
            if not self.body.going_back:
                self.body.move_goal(self._goal)

    def start_afresh(self, why: str) -> None:
        self._end(Error.STOPPED, why)
        self._goal = None
        if self._parked and self.body.task.docks.get(self._parked[0].name) != self._parked[0].place:
            self._parked = None

    def watch(self) -> None:
        body, request, now = self.body, self.request, self._clock()
        if not request or request.done:
            return
        request.seconds, why = now - self._began, body.why
        request.distance = self._distance_to(self._goal) if self._goal else 0.0
        if why not in WAITED_FOR or (body.phase is Phase.STEPPING and why != "no_scan"):
            self._moved_at = now
        if body.fault:
            self._end(Error.STOPPED, str(body.fault))
        elif now - self._moved_at > STOOD_FOR:
            self._end(Error.STOPPED, f"{WAITED_FOR[why]} for {STOOD_FOR:.0f} s")
        elif now > self._deadline:
            self._end(Error.TIMEOUT, "the time that the request allowed ran out")

    def _begin(self, name: str, max_seconds: float | None) -> Request:
        self._end(Error.REPLACED, "another request has come")
        self.request, self._began = Request(dock=name), self._clock()
        self._moved_at, self._deadline = self._began, self._began + (max_seconds or math.inf)
        return self.request

    def _end(self, error: Error | None, detail: str, at_once: bool = False) -> None:
        if self.request and not self.request.done:
            self.request.end(error, detail)
            self.body.abandon(at_once)
            self._script = None

    def _docks(self) -> list[Goal]:
        """The nearest first."""
        own = [goal for goal in (self._parked and self._parked[0], self._goal) if goal]
        docks = [*own, *(Goal(*dock) for dock in self.body.task.docks.items())]
        return sorted(docks, key=self._distance_to)

    def _is_in(self, dock: Goal) -> bool:
        """A localiser may jump while the robot stays docked, so odometry has a say."""
        body, reading = self.body, self.body.read()
        if self._distance_to(dock) > NEAR + reading.uncertainty or not body.motion.at_rest:
            return False
        apart = dock.place.charger and reading.contact is False
        if self._parked and self._parked[0].place == dock.place and not apart:
            x, y, yaw = reading.odometry.seen_from(self._parked[1])
            if math.hypot(x, y) <= STILL_THERE[0] and abs(yaw) <= STILL_THERE[1]:
                return True
        known = body.task.docks.get(dock.name) == dock.place
        doubt = known and body.locator and body.locator.doubt(dock.name)
        return Episode(dock, body.task, 0.0).is_there(reading, not doubt)

    def _dock(self, request: Request) -> Script[None]:
        assert self._goal
        if self._distance_to(self._goal) <= NEAR:
            yield from self._aim(self._goal)
            if self.body.motion.doubt:
                yield from self._wait(PAUSE)
            if self._is_in(self._goal):
                return self._end(None, f"already docked at {self._goal.name}")
        if not (yield from self._find_route(request)):
            return self._refuse(self._goal)
        other = next((dock for dock in self._docks() if self._is_in(dock)), None)
        if other and not (yield from self._leave(request, other)):
            return self._end(Error.BLOCKED, f"the robot cannot leave {other.name}")
        while True:
            request.tries, request.phase = request.tries + 1, "docking"
            while (episode := (yield from self._play(self._goal))).outcome is Outcome.ABORTED:
                pass  # it was held
            if episode.outcome is Outcome.DOCKED:
                self._parked = self._goal, self.body.read().odometry
                return self._end(None, f"docked at {self._goal.name}")
            doubt = self.body.motion.doubt if episode.error is Error.NOT_DETECTED else ""
            is_clear = yield from self._leave(request, self._goal)
            if request.tries >= TRIES:
                detail = f"{FAILURES[episode.error]} in {TRIES} tries" + (doubt and f": {doubt}")
                stuck = "" if is_clear else "; it could not drive clear of the dock"
                return self._end(episode.error, detail + stuck)

    def _find_route(self, request: Request) -> Script[bool]:
        assert self._goal
        for _ in range(WAITS):
            if (found := (yield from self._plan(self._goal))) or self._is_far(self._goal):
                return found
            request.phase = "waiting"
            yield from self._wait(PAUSE)
        return False

    def _is_far(self, dock: Goal) -> bool:
        return self._distance_to(dock) > FAR

    def _refuse(self, dock: Goal) -> None:
        if self._is_far(dock):
            away = f"{dock.name} is {self._distance_to(dock):.1f} m away"
            self._end(Error.TOO_FAR, f"{away}: bring the robot within 3 m of it")
        else:
            self._end(Error.BLOCKED, f"no short way to {dock.name} is free")

    def _undock(self, request: Request) -> Script[None]:
        near = [dock for dock in self._docks() if self._distance_to(dock) <= NEAR]
        if not near:
            return self._end(None, "not at a dock")
        self._goal, request.dock, request.tries = near[0], near[0].name, 1
        while not (yield from self._leave(request, self._goal)):
            if request.tries >= TRIES:
                return self._end(Error.BLOCKED, f"the way out of {request.dock} is not free")
            request.tries += 1
        return self._end(None, f"clear of {request.dock}")

    def _leave(self, request: Request, dock: Goal) -> Script[bool]:
        """Whether the robot has got clear of the dock."""
        while way_out := (yield from self._way_out(dock)):
            request.phase = "leaving"
            outcome = (yield from self._play(way_out)).outcome
            if outcome is not Outcome.ABORTED:
                return outcome is Outcome.ARRIVED or not (yield from self._way_out(dock))
        return True
