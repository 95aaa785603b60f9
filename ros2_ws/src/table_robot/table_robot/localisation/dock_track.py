"""A dock's place in odometry's frame, filtered over its sightings so that the goal is steady."""

import math

from table_robot.geometry import Pose
from table_robot.localisation.scan_matching import alike

GAIN = 0.3  # share of a sighting's difference that is taken, once there have been a few
JUMP = 0.08  # metres or radians of difference that need a second sighting to be believed
TURN = 0.3  # metres of travel that a radian of turning counts as


class DockTrack:
    """A sighting gives the robot's pose relative to the dock, so that is what is filtered."""

    def __init__(self, place: Pose, odometry: Pose) -> None:
        self.place, self._odometry, self._count = place, odometry, 1
        self._doubted: Pose | None = None
        self.travel = 0.0  # metres since the last sighting that was believed

    def on_odometry(self, odometry: Pose) -> None:
        """Count the way over which odometry alone has had to serve."""
        x, y, yaw = odometry.seen_from(self._odometry)
        self.travel += math.hypot(x, y) + TURN * abs(yaw)
        self._odometry = odometry

    def on_sighting(self, place: Pose, odometry: Pose) -> bool:
        """Take in the dock's place as seen from this pose. False if it is not believed yet."""
        seen, expected = odometry.seen_from(place), odometry.seen_from(self.place)
        if not alike(seen, expected, JUMP):
            doubted, self._doubted = self._doubted, place
            if not (doubted and alike(seen, odometry.seen_from(doubted), JUMP)):
                return False
            self._count = 0
        self._count += 1
        gain = max(GAIN, 1 / self._count)
        robot = expected.then(Pose(*(gain * part for part in seen.seen_from(expected))))
        self.place = odometry.then(Pose(0, 0, 0).seen_from(robot))
        self._odometry, self._doubted, self.travel = odometry, None, 0.0
        return True
