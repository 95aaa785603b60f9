"""Looking for one taught dock, scan after scan."""

import math
from functools import cached_property

from table_robot.geometry import Pose
from table_robot.localisation.correlation import Window
from table_robot.localisation.dock_track import DockTrack
from table_robot.localisation.scan_matching import Match, ScanMatcher
from table_robot.localisation.taught_docks import TaughtDock
from table_robot.localisation.views import View

FRESH, MOST_MISSES = 0.25, 10  # metres and scans without a match, after which a dock is in doubt
LOST = 1.5  # metres without a match, after which the base's own pose is the better one
SEARCH_EVERY = 10  # scans; between them, the last match is only refined
WIDE = Window(1.6, math.pi)
SURE_AGREEMENT, SURE_SHARE = 0.8, 0.45  # of a match in that window
ORIGIN = Pose(0, 0, 0)


class DockSearch:
    """All poses that it takes and gives are in the map's frame, but for `odometry`."""

    def __init__(self, taught: TaughtDock) -> None:
        self.taught, self.pose = taught, taught.dock.pose
        self._refined = 0
        self.lose("it is not in sight")

    @property
    def confirmed(self) -> bool:
        """Whether it has been matched of late."""
        return bool(self.track and self.track.travel < FRESH and self.misses < MOST_MISSES)

    def lose(self, why: str) -> None:
        """Drop all sightings."""
        self.track: DockTrack | None = None
        self.why, self.misses = why, 0

    def on_odometry(self, odometry: Pose) -> None:
        """Follow the robot."""
        if self.track:
            self.track.on_odometry(odometry)
            self.track = self.track if self.track.travel < LOST else None

    def robot(self, odometry: Pose) -> Pose:
        """The robot's pose, if the dock lies where it was taught."""
        assert self.track
        return self.pose.then(odometry.seen_from(self.track.place))

    def look(self, view: View, odometry: Pose, guess: Pose, widely: bool = False) -> bool:
        """Match a scan, and say whether it was believed."""
        guess, self._refined = guess.seen_from(self.pose), (self._refined + 1) % SEARCH_EVERY
        if widely:
            match = self._sure_match(view, guess)
        elif not self.confirmed:
            match = self._matcher.acquire(view, guess)
        elif self._refined and not self.misses:
            match = self._matcher.refine(view, guess)
        else:
            match = self._matcher.match(view, guess)
        self.why = match.doubt or "one match differs from the next"
        believed = not match.doubt and self.sight(match.pose, odometry)
        self.misses = 0 if believed else self.misses + 1
        return believed

    def sight(self, from_dock: Pose, odometry: Pose) -> bool:
        """Take it that the robot is here in the dock's frame. False if that is not believed yet."""
        place = odometry.then(ORIGIN.seen_from(from_dock))
        if self.track:
            return self.track.on_sighting(place, odometry)
        self.track = DockTrack(place, odometry)
        return True

    def recognise(self, view: View) -> Pose | None:
        """Where a robot stands that has no guess, if it is near this dock."""
        match = self._sure_match(view, ORIGIN)
        return None if match.doubt else self.pose.then(match.pose)

    @cached_property
    def _matcher(self) -> ScanMatcher:
        return ScanMatcher(self.taught.view)

    def _sure_match(self, view: View, guess: Pose) -> Match:
        match = self._matcher.acquire(view, guess, WIDE)
        enough = match.agreeing >= SURE_SHARE * len(view.points)
        if match.doubt or (enough and match.agreement >= SURE_AGREEMENT):
            return match
        return match._replace(doubt="the scan shows other surroundings")
