"""Standing still until asked to dock or to undock."""

import math
from collections.abc import Callable

from table_robot.control.common import Phase
from table_robot.control.director import Script
from table_robot.control.goals import Goal
from table_robot.control.leaving import Leaving
from table_robot.control.parking import Parking
from table_robot.control.room_body import RoomBody
from table_robot.geometry import Pose
from table_robot.protocol.requests import Error, Request
from table_robot.task.file import Outcome
from table_robot.task.fit import misfit
from table_robot.task.room_parts import RoomDock

TRIES = 3
PATIENCE = 12.0  # seconds without progress, after which a try is given up
FAR = 3.5  # metres, past which a dock without a route is too far rather than blocked
LOOK_FOR = 2.0  # seconds that the scans may take to confirm a dock at which the robot stands
STOOD_FOR = 30.0  # seconds that a request may go without a step

WAITED_FOR = {
    "held": "the dead-man was not held, or another node was driving,",
    "no_scan": "no scan came",
    "waiting": "no agent answered",
    "planning": "the search for a route went on",
}
FAILURES = {
    Error.BLOCKED: "the robot got no nearer",
    Error.NO_CONTACT: "the charger made no contact",
    Error.NOT_DETECTED: "the scans did not confirm the dock",
    Error.TIMEOUT: "the time ran out",
}


class DockServer(Leaving):
    """One request at a time. A fault ends it, and nothing but a new one moves the robot again."""

    def __init__(self, body: RoomBody, clock: Callable[[], float]) -> None:
        super().__init__(body)
        self._clock = clock
        self.request: Request | None = None  # the newest
        self._goal: Goal | None = None  # of that request
        self._parking, self._undocking = Parking(body), False
        self._began = self._moved_at = self._deadline = 0.0

    @property
    def docked(self) -> str | None:
        """The name of the dock in which the robot rests."""
        dock = self._parking.dock
        return dock.name if dock else None

    def dock(
        self,
        name: str,
        place: RoomDock | None = None,
        max_seconds: float | None = None,
        staging_seconds: float = math.inf,
    ) -> Request:
        """Dock at one of the task's docks or, under any name, at `place`.

        From beyond the dock's routes, it drives nearer first, for at most `staging_seconds`.
        """
        request, docks = self._begin(name, max_seconds), self.body.task.docks
        if not place and name not in docks:
            known = ", ".join(docks) or "none"
            self._end(Error.UNKNOWN_DOCK, f"there is no dock {name!r}: choose from {known}")
        elif place and place != docks.get(name) and (why := misfit(self.body.task, place)):
            self._end(Error.BAD_REQUEST, f"the robot does not fit there: {why}")
        else:
            self._goal = Goal(name or "dock", place or docks[name], patience=PATIENCE)
            self._parking.asked = self._goal
            self._script = self._dock(request, staging_seconds)
        self.watch()
        return request

    def undock(self, max_seconds: float | None = None) -> Request:
        """Drive clear of the dock at which the robot stands."""
        request = self._begin("", max_seconds)
        self._script, self._undocking = self._undock(request), True
        self.watch()
        return request

    def cancel(self, request: Request | None = None) -> None:
        """Stop at once, if this request, or else any, is under way."""
        if request is None or request is self.request:
            self._end(Error.CANCELLED, "the request was cancelled", at_once=True)

    def move_dock(self, place: RoomDock) -> None:
        """The dock of the request under way lies a little elsewhere."""
        if self.busy and self._goal and not self._undocking:
            self._goal = self._parking.asked = self._goal._replace(place=place)
            if not self.body.going_back:
                self.body.move_goal(self._goal)

    def start_afresh(self, why: str) -> None:
        self._end(Error.STOPPED, why)
        self._parking.start_afresh()
        self._came_by = "", ()

    def watch(self) -> None:
        body, request, now = self.body, self.request, self._clock()
        if not request or request.done:
            return
        request.seconds, why = now - self._began, body.why
        request.distance = self._distance_to(self._goal) if self._goal else 0.0
        if why == "person" or (body.phase is Phase.STEPPING and why != "no_scan"):
            self._moved_at = now
        if body.fault:
            self._end(Error.STOPPED, str(body.fault))
        elif now - self._moved_at > STOOD_FOR:
            cause = WAITED_FOR.get(why, "the robot did not come to rest")
            self._end(Error.STOPPED, f"{cause} for {STOOD_FOR:.0f} s")
        elif now > self._deadline:
            self._end(Error.TIMEOUT, "the time that the request allowed ran out")

    def _begin(self, name: str, max_seconds: float | None) -> Request:
        self._end(Error.REPLACED, "another request has come")
        self.request, self._began = Request(dock=name), self._clock()
        self._goal, self._undocking = None, False
        self._moved_at, self._deadline = self._began, self._began + (max_seconds or math.inf)
        return self.request

    def _end(self, error: Error | None, detail: str, at_once: bool = False) -> None:
        if self.request and not self.request.done:
            self.request.end(error, detail)
            self.body.abandon(at_once)
            self._script = None

    def _dock(self, request: Request, staging_seconds: float) -> Script[None]:
        assert self._goal
        has_route = yield from self._plan(self._goal)
        if not self._is_clear_of(self._goal) and self.body.motion.doubt:
            yield from self._wait(LOOK_FOR)
        named = self._goal.is_of(self.body.task)
        if self._parking.is_in(self._goal) or (named and self.docked == self._goal.name):
            return self._end(None, f"already docked at {self._goal.name}")
        if other := self._parking.dock:
            if not (has_route or (staging_seconds and (yield from self._staging_pose(self._goal)))):
                return self._refuse(self._goal)
            request.phase = "leaving"
            if not (yield from self._leave(other)):
                return self._end(Error.BLOCKED, f"the way out of {other.name} is not free")
        # Leaving a dock may have taken the robot past the end of the routes, too.
        if not ((yield from self._stage(request, self._goal, staging_seconds)) or has_route):
            if request.phase not in ("leaving", "staging"):
                return self._refuse(self._goal)
            return self._end(Error.BLOCKED, f"the robot did not get near {self._goal.name}")
        while True:
            request.tries, request.phase = request.tries + 1, "docking"
            while (episode := (yield from self._play(self._goal))).outcome is Outcome.ABORTED:
                pass  # it was held
            self._came_by = self._goal.name, episode.poses
            if episode.outcome is Outcome.DOCKED:
                self._parking.park(self._goal)
                return self._end(None, f"docked at {self._goal.name}")
            doubt = self.body.motion.doubt if episode.error is Error.NOT_DETECTED else ""
            request.phase = "leaving"
            is_clear = yield from self._leave(self._goal)
            if request.tries >= TRIES:
                detail = f"{FAILURES[episode.error]} in {TRIES} tries" + (doubt and f": {doubt}")
                stuck = "" if is_clear else "; it could not drive clear of the dock"
                return self._end(episode.error, detail + stuck)

    def _staging_pose(self, dock: Goal) -> Script[Pose | None]:
        navigator, start = self.body.navigator, self.body.read().pose
        return (yield from self._compute(lambda: navigator.staging_pose(dock.place, start)))

    def _stage(self, request: Request, dock: Goal, seconds: float) -> Script[bool]:
        """Whether the dock has a route, once the path follower has driven nearer if need be."""
        steps, drives = seconds / self.body.task.velocities.period, 0
        while not (yield from self._plan(dock)):
            if drives >= TRIES or steps < 1 or not (pose := (yield from self._staging_pose(dock))):
                return False
            request.phase, goal = "staging", self._return_to(pose)
            goal = goal._replace(max_steps=int(min(steps, goal.max_steps or steps)))
            episode = yield from self._play(goal)
            steps -= len(episode.poses)
            drives += episode.outcome is not Outcome.ABORTED
        return True

    def _refuse(self, dock: Goal) -> None:
        if self._distance_to(dock) > FAR:
            away = f"{dock.name} is {self._distance_to(dock):.1f} m away"
            self._end(Error.TOO_FAR, f"{away}: bring the robot within 3 m of it")
        else:
            self._end(Error.BLOCKED, f"the map shows no short way from here to {dock.name}")

    def _undock(self, request: Request) -> Script[None]:
        dock = self._goal = self._parking.dock or self._parking.nearest
        if not dock or self._is_clear_of(dock):
            return self._end(None, "not at a dock")
        request.dock, request.phase = dock.name, "leaving"
        while request.tries < TRIES:
            request.tries += 1
            if (yield from self._leave(dock)):
                return self._end(None, f"clear of {dock.name}")
        return self._end(Error.BLOCKED, f"the way out of {dock.name} is not free")
