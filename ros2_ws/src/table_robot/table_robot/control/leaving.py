"""Driving clear of a dock."""

from collections.abc import Sequence

from table_robot.control.director import LOOSELY, Director, Script
from table_robot.control.goals import Goal
from table_robot.geometry import Pose
from table_robot.task.file import Outcome

FARTHEST = 2.0  # times the distance at which it is clear, that it drives for room to turn


class Leaving(Director):
    """A director that can leave a dock: by the map if it can, and else by the way that it came."""

    _came_by: tuple[str, Sequence[Pose]] = "", ()  # the newest try at a dock, and its poses

    @property
    def _clear(self) -> float:
        return self.body.navigator.clear_distance

    def _is_clear_of(self, dock: Goal) -> bool:
        return self._distance_to(dock) >= self._clear

    def _leave(self, dock: Goal) -> Script[bool]:
        """Whether the robot is clear of a dock, or has got clear of it."""
        for way_out in (self._by_the_map, self._as_it_came):
            outcome = Outcome.ABORTED
            while outcome is Outcome.ABORTED and not self._is_clear_of(dock):
                pose = yield from way_out(dock)
                tolerance = min(max(pose.distance_to(dock.place.pose) / 4, 0.02), LOOSELY)
                outcome = (yield from self._play(self._return_to(pose, tolerance))).outcome
            if outcome is Outcome.ARRIVED or self._is_clear_of(dock):
                return True
        return False

    def _by_the_map(self, dock: Goal) -> Script[Pose]:
        yield from self._aim(dock)
        pose = yield from self._compute(self.body.navigator.way_out)
        if pose.distance_to(dock.place.pose) <= FARTHEST * self._clear:
            return pose
        return self._last_clear(dock, self.body.navigator.route(pose)) or pose

    def _as_it_came(self, dock: Goal) -> Script[Pose]:
        """A robot that has not driven into this dock drives straight out of it."""
        yield
        (name, poses), charger = self._came_by, dock.place.charger
        out = self._clear if charger and charger.end == "rear" else -self._clear
        came_from = self._last_clear(dock, poses) if name == dock.name else None
        return came_from or dock.place.pose.moved(out)

    def _last_clear(self, dock: Goal, poses: Sequence[Pose]) -> Pose | None:
        place, clear = dock.place.pose, self._clear
        return next((pose for pose in reversed(poses) if pose.distance_to(place) >= clear), None)
