"""Corrects the robot's pose near a taught dock, so that the dock lies where it truly is."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

from table_robot.bases.base import Reading, RoomBase
from table_robot.geometry import Pose
from table_robot.localisation.correlation import Window
from table_robot.localisation.dock_track import DockTrack
from table_robot.localisation.scan_matching import Match, ScanMatcher, alike
from table_robot.localisation.taught_docks import TaughtDock, TaughtDocks
from table_robot.localisation.views import View
from table_robot.safety.collision import LaserScan
from table_robot.task.room import RoomTask
from table_robot.task.shapes import hull

REACH = 3.0  # metres from a dock within which scans are matched
OWN = 0.03  # metres round the outline within which a return may be of the robot itself
MATCH_ERROR, DRIFT = 0.01, 0.05  # metres, and metres for each metre since the last match
FRESH, MOST_MISSES = 0.25, 10  # metres and scans without a match, after which a dock is in doubt
LOST = 1.5  # metres without a match, after which the base's own pose is the better one
AT_REST = 0.003  # metres or radians
KEPT_SCANS = 12
ANYWHERE_NEAR = Window(1.6, math.pi)
SURE_AGREEMENT, SURE_SHARE = 0.8, 0.45  # of a match for which there was no guess


class _Taken(NamedTuple):
    scan: LaserScan
    odometry: Pose
    unseen: Sequence[tuple[float, float]]


class DockFinder:
    """The body's locator. `task` gives the task in force, in which a dock may have been moved."""

    def __init__(self, docks: TaughtDocks, base: RoomBase, task: Callable[[], RoomTask]) -> None:
        self.docks, self._base, self._task = docks, base, task
        self._outline = hull(task().outline)
        self._matchers = {name: ScanMatcher(dock.view) for name, dock in docks.by_name.items()}
        self._at_rest: deque[_Taken] = deque(maxlen=KEPT_SCANS)
        self._guesses: dict[str, Pose | None] = {}
        self._sought: TaughtDock | None = None
        self.matched = 0  # the number of matches that were believed
        self._lose()

    @property
    def confirmed(self) -> bool:
        """Whether the sought dock has been matched of late, if it is a taught one."""
        fresh = self._track and self._track.travel < FRESH and self._misses < MOST_MISSES
        return bool(fresh or not self._sought)

    @property
    def doubt(self) -> str:
        """Why it is not confirmed."""
        return "" if self.confirmed else f"the scanner does not recognise the dock: {self._why}"

    def seek(self, name: str | None) -> None:
        """Go by this dock from now on. One that was not taught leaves the pose as it is."""
        if (taught := self._taught(name or "")) is not self._sought:
            self._sought = taught
            self._lose()

    def forget(self) -> None:
        """The robot was placed, or its odometry has jumped."""
        self._at_rest.clear()
        self._guesses.clear()
        self._lose()

    def learn(self, taught: TaughtDock) -> None:
        """Store a dock, so that it can be sought."""
        self.docks.store(taught)
        self._matchers[taught.name] = ScanMatcher(taught.view)
        self.seek(None)

    def on_scan(
        self, scan: LaserScan, odometry: Pose, unseen: Sequence[tuple[float, float]] = ()
    ) -> None:
        """Keep a scan, with the odometry of its moment."""
        if self._at_rest and not alike(odometry, self._at_rest[0].odometry, AT_REST):
            self._at_rest.clear()
            self._guesses.clear()
        self._at_rest.append(_Taken(scan, odometry, unseen))

    def update(self, pose: Pose, odometry: Pose) -> Pose:
        """Match the newest scan, and correct the base's pose."""
        if self._sought and self._at_rest and (taken := self._at_rest[-1]) is not self._tried:
            self._tried = taken
            if self._track:
                self._track.on_odometry(taken.odometry)
                self._track = self._track if self._track.travel < LOST else None
            # In doubt, the last match and the base's own pose take turns as the guess.
            own = not self.confirmed and self._misses % 2
            guess = pose if own else self.corrected(pose, odometry)
            self._match(self._sought, taken, guess.then(taken.odometry.seen_from(odometry)))
        return self.corrected(pose, odometry)

    def corrected(self, pose: Pose, odometry: Pose) -> Pose:
        """The pose relative to the sought dock once that has been found, and else the base's."""
        if not (self._sought and self._track):
            return pose
        return self._sought.dock.pose.then(odometry.seen_from(self._track.place))

    def correct(self, reading: Reading) -> Reading:
        """The same for a whole reading, with the bound on its error."""
        if not (self._sought and self._track):
            return reading
        task, error = self._task(), MATCH_ERROR + DRIFT * self._track.travel
        if task.obstacles or task.keep_out:  # these are tied to the map, and not to the dock
            error += self._sought.uncertainty
        pose = self.corrected(reading.pose, reading.odometry)
        return reading._replace(pose=pose, uncertainty=error, axis_uncertainty=None)

    def views_at_rest(self) -> list[View]:
        """The newest scans since the robot last moved."""
        return list(map(self._view, self._at_rest))

    def find_robot(self) -> Pose | None:
        """Where a robot at rest stands on the map, if it is near a dock. A call tries one dock."""
        names = list(filter(self._taught, self.docks.by_name))
        if not names or len(self._at_rest) < KEPT_SCANS // 2:
            return None
        if untried := [name for name in names if name not in self._guesses]:
            view = View.averaged(self.views_at_rest())
            match = self._matchers[untried[0]].match(view, Pose(0, 0, 0), ANYWHERE_NEAR)
            self._guesses[untried[0]] = match.pose if _is_sure(match, view) else None
        if len(untried) > 1:
            return None
        found = sorted(
            (math.hypot(pose.x, pose.y), self.docks.by_name[name].dock.pose.then(pose))
            for name, pose in self._guesses.items()
            if pose
        )
        self._guesses.clear()
        agreed = found and all(alike(pose, found[0][1], 0.4) for _, pose in found)
        return found[0][1] if agreed else None

    def _lose(self) -> None:
        self._track: DockTrack | None = None
        self._tried: _Taken | None = None
        self._why, self._misses = "there has been no scan", 0

    def _taught(self, name: str) -> TaughtDock | None:
        taught, dock = self.docks.by_name.get(name), self._task().docks.get(name)
        return taught if taught and dock and alike(dock.pose, taught.dock.pose, 1e-3) else None

    def _match(self, taught: TaughtDock, taken: _Taken, guess: Pose) -> None:
        self._misses, self._why = self._misses + 1, "it is too far away"
        if guess.distance_to(taught.dock.pose) > REACH:
            return
        guess = guess.seen_from(taught.dock.pose)
        match = self._matchers[taught.name].match(self._view(taken), guess)
        self._why = match.doubt or "one match differs from the next"
        place = taken.odometry.then(Pose(0, 0, 0).seen_from(match.pose))
        if not match.doubt and (not self._track or self._track.on_sighting(place, taken.odometry)):
            self._track = self._track or DockTrack(place, taken.odometry)
            self._misses, self.matched = 0, self.matched + 1

    def _view(self, taken: _Taken) -> View:
        return View.of(taken.scan, self._base.scanner, taken.unseen).outside(self._outline, OWN)


def _is_sure(match: Match, view: View) -> bool:
    enough = match.agreeing >= SURE_SHARE * len(view.points)
    return not match.doubt and enough and match.agreement >= SURE_AGREEMENT
