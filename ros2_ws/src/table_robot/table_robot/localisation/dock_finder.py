"""Corrects the robot's pose near a taught dock, so that the dock lies where it truly is."""

from collections import deque
from collections.abc import Callable

from table_robot.bases.base import PlacedScan, Reading, RoomBase
from table_robot.geometry import Pose
from table_robot.localisation.dock_search import MOST_MISSES, ORIGIN, DockSearch
from table_robot.localisation.map_fix import MapFix
from table_robot.localisation.scan_matching import alike
from table_robot.localisation.taught_docks import TaughtDock, TaughtDocks
from table_robot.localisation.views import View
from table_robot.task.room import RoomTask
from table_robot.task.shapes import hull

REACH = 3.0  # metres from a dock within which scans are matched
CLOSE, ELSE_EVERY = 0.6, 3  # metres within which every scan is; further out, one in so many
OWN = 0.03  # metres round the outline within which a return may be of the robot itself
MATCH_ERROR, DRIFT = 0.01, 0.05  # metres, and metres for each metre since the last match
AT_REST = 0.003  # metres or radians
KEPT_SCANS = 12
WIDELY_AT = 4, 5  # scans at rest, out of every `WIDELY_EVERY`, for which the search is a wide one
WIDELY_EVERY = 50
ON_MAP_AT = 3  # the scan at rest that is matched with the map, if no dock has been seen
AGREED = 0.4  # metres or radians within which two docks put the robot at one place


class DockFinder:
    """The body's locator. `task` gives the task in force, in which a dock may have been moved.

    It goes by the dock that is sought. If none is, as on the way out, it goes by the nearest.
    """

    def __init__(self, docks: TaughtDocks, base: RoomBase, task: Callable[[], RoomTask]) -> None:
        self.docks, self._base, self._task = docks, base, task
        self._outline = hull(task().outline)
        self._searches = {name: DockSearch(dock) for name, dock in docks.by_name.items()}
        self._at_rest: deque[PlacedScan] = deque(maxlen=KEPT_SCANS)
        self._recognised: dict[str, Pose | None] = {}
        self._sought, self._scans, self._scans_at_rest = "", 0, 0
        self._leading: DockSearch | None = None  # the one that corrects the pose
        self._fix = MapFix()
        self.matched = 0  # the number of matches that were believed

    def on_scan(self, scan: PlacedScan, dock: str) -> PlacedScan:
        """Take every scan, and correct its pose. `dock` is the one that is sought, or empty."""
        if self._at_rest and not alike(scan.odometry, self._at_rest[0].odometry, AT_REST):
            self._end_rest()
        self._at_rest.append(scan)
        self._sought, self._scans = dock, self._scans + 1
        self._scans_at_rest += 1
        searches = self._in_force()
        for search in searches.values():
            search.on_odometry(scan.odometry)
        self._fix.follow(self._base.read())
        if dock and dock not in searches:
            searches = {}
        self._choose_leader(searches)
        if self._base.located:
            self._look(searches, scan)
            self._choose_leader(searches)
            if searches and not self._leading and self._scans_at_rest == ON_MAP_AT:
                self._fix.match(self._task(), self._view(scan), scan.odometry, self._base.read())
        return scan._replace(pose=self._corrected(scan.pose, scan.odometry))

    def correct(self, reading: Reading) -> Reading:
        """The same reading with the corrected pose, and the bound on its error."""
        if not (self._leading and self._leading.track):
            return self._fix.correct(self._task(), reading) if self._seeks_taught else reading
        task, error = self._task(), MATCH_ERROR + DRIFT * self._leading.track.travel
        if task.obstacles or task.keep_out:  # these are tied to the map, and not to the dock
            error += self._leading.taught.uncertainty
        pose = self._leading.robot(reading.odometry)
        return reading._replace(pose=pose, uncertainty=error, axis_uncertainty=None)

    def doubt(self, dock: str) -> str:
        """Why the pose is not good enough to call the robot docked there, or nothing."""
        search = self._in_force().get(dock)
        if not search or (search.confirmed and search is self._leading):
            return ""
        return f"the scanner does not recognise the dock, as {search.why}"

    def forget(self) -> None:
        """The robot was placed, or its odometry has jumped."""
        self._end_rest()
        self._fix.forget()
        for search in self._searches.values():
            search.lose("it is not in sight")

    def learn(self, taught: TaughtDock, odometry: Pose) -> None:
        """Take up a dock that has just been taught at this pose."""
        self._searches[taught.name] = self._leading = DockSearch(taught)
        self._leading.sight(ORIGIN, odometry)

    def unlearn(self, name: str) -> None:
        """Delete a dock."""
        self.docks.delete(name)
        self._searches.pop(name).lose("")

    def views_at_rest(self) -> list[View]:
        """The newest scans since the robot last moved."""
        return list(map(self._view, self._at_rest))

    def find_robot(self) -> Pose | None:
        """Where a robot at rest stands on the map, if it is near a dock. A call tries one dock."""
        if self._leading and self._leading.confirmed and self._at_rest:
            return self._leading.robot(self._at_rest[-1].odometry)
        searches = self._in_force()
        if not searches or len(self._at_rest) < KEPT_SCANS // 2:
            return None
        if untried := [name for name in searches if name not in self._recognised]:
            view = View.averaged(self.views_at_rest())
            self._recognised[untried[0]] = searches[untried[0]].recognise(view)
        if len(untried) > 1:
            return None
        found = sorted(
            (pose.distance_to(searches[name].pose), pose)
            for name, pose in self._recognised.items()
            if pose and name in searches
        )
        self._recognised.clear()
        agreed = found and all(alike(pose, found[0][1], AGREED) for _, pose in found)
        return found[0][1] if agreed else None

    @property
    def _seeks_taught(self) -> bool:
        return self._sought in self._searches

    def _end_rest(self) -> None:
        self._at_rest.clear()
        self._recognised.clear()
        self._scans_at_rest = 0

    def _in_force(self) -> dict[str, DockSearch]:
        docks = self._task().docks
        return {
            name: search
            for name, search in self._searches.items()
            if name in docks and alike(docks[name].pose, search.pose, 1e-3)
        }

    def _choose_leader(self, searches: dict[str, DockSearch]) -> None:
        """The sought dock once it has been seen, and until then the one that was seen last."""
        ranks = {
            search: (name != self._sought, search.track.travel, search is not self._leading)
            for name, search in searches.items()
            if search.track
        }
        self._leading = min(ranks, key=ranks.__getitem__, default=None)

    def _corrected(self, pose: Pose, odometry: Pose) -> Pose:
        if self._leading and self._leading.track:
            return self._leading.robot(odometry)
        return (self._fix.pose(odometry) if self._seeks_taught else None) or pose

    def _look(self, searches: dict[str, DockSearch], scan: PlacedScan) -> None:
        pose = self._corrected(scan.pose, scan.odometry)
        distances = {search: pose.distance_to(search.pose) for search in searches.values()}
        if not distances:
            return
        search = searches.get(self._sought)
        if not search or distances[search] > REACH:
            search = min(distances, key=distances.__getitem__)
        carried = self._scans_at_rest > search.misses >= MOST_MISSES > search.misses - 2
        due = carried or self._scans_at_rest % WIDELY_EVERY in WIDELY_AT
        widely = due and not search.confirmed
        eager = search.misses < MOST_MISSES and (distances[search] < CLOSE or not search.track)
        if distances[search] > REACH or not (widely or eager or self._scans % ELSE_EVERY == 0):
            return
        # In doubt, the last match and the base's own pose take turns as the guess.
        guess = scan.pose if not search.confirmed and search.misses % 2 else pose
        self.matched += search.look(self._view(scan), scan.odometry, guess, widely)

    def _view(self, taken: PlacedScan) -> View:
        return View.of(taken.scan, self._base.scanner, taken.unseen).outside(self._outline, OWN)
