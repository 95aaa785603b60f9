"""A better pose than the localiser's, for the way to a taught dock that is not yet in sight.

With an error of 10 cm, the route misses a door, and scanned furniture seems to close the way.
"""

from table_robot.bases.base import Reading
from table_robot.geometry import Pose
from table_robot.localisation.dock_search import ORIGIN
from table_robot.localisation.dock_track import DockTrack
from table_robot.localisation.map_matching import pose_on_map
from table_robot.localisation.views import View
from table_robot.task.room import RoomTask

DRIFT = 0.01  # metres for each metre since the match
LASTS = 5.0  # metres


class MapFix:
    """One match with the map, carried on by odometry."""

    def __init__(self) -> None:
        self._track: DockTrack | None = None  # of the map's origin

    def forget(self) -> None:
        """Go by the localiser again."""
        self._track = None

    def match(self, task: RoomTask, view: View, odometry: Pose, reading: Reading) -> None:
        """It takes too long for a moving robot. A match past the localiser's bound is dropped."""
        if not task.map or reading.uncertainty <= task.map.resolution:
            return
        pose = pose_on_map(task.map, view, reading.pose)
        if pose and pose.distance_to(reading.pose) <= reading.uncertainty:
            self._track = DockTrack(odometry.then(ORIGIN.seen_from(pose)), odometry)

    def follow(self, reading: Reading) -> None:
        """Drop the match once it is old, or the localiser rules it out."""
        if self._track and (pose := self.pose(reading.odometry)):
            self._track.on_odometry(reading.odometry)
            apart = pose.distance_to(reading.pose) - DRIFT * self._track.travel
            if self._track.travel > LASTS or apart > reading.uncertainty:
                self.forget()

    def pose(self, odometry: Pose) -> Pose | None:
        """The robot's, on the map."""
        return odometry.seen_from(self._track.place) if self._track else None

    def correct(self, task: RoomTask, reading: Reading) -> Reading:
        """The task's boxes stay at least as far away as the localiser alone would keep them."""
        if not (self._track and task.map and (pose := self.pose(reading.odometry))):
            return reading
        error = task.map.resolution / 2 + DRIFT * self._track.travel
        if task.obstacles or task.keep_out:
            error = reading.uncertainty + pose.distance_to(reading.pose)
        return reading._replace(pose=pose, uncertainty=error, axis_uncertainty=None)
