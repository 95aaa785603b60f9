"""Where odometry had the robot of late, for pairing other sensors' messages with it."""

import math
from collections import deque
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from table_robot.bases.base import Reading
from table_robot.geometry import Pose, arc_end, wrap

KEPT = 2.0  # seconds
OLDEST = 1.0  # seconds; a message whose stamp makes it older has a clock of its own
AHEAD = 0.3  # seconds past the newest sample, for which the robot is taken to keep its velocity


class PoseHistory:
    """Its times are odometry's stamps, or the times of arrival where there are none."""

    def __init__(self, latency: float = 0.0, date: Callable[[], float] = lambda: math.inf) -> None:
        self._latency, self._date = latency, date
        self._samples: deque[tuple[float, float, float, float]] = deque()
        self._velocity, self._offset = (0.0, 0.0), 0.0

    def add(self, reading: Reading, stamp: float) -> None:
        """Take a sample."""
        samples, time, (x, y, yaw) = self._samples, stamp or reading.time, reading.odometry
        if samples and time <= samples[-1][0]:
            self.clear()
        last_yaw = samples[-1][3] if samples else yaw
        samples.append((time, x, y, last_yaw + wrap(yaw - last_yaw)))
        while samples[0][0] < time - KEPT:
            samples.popleft()
        self._velocity, self._offset = (reading.linear, reading.angular), time - reading.time

    def clear(self) -> None:
        """Forget it all, as after a jump."""
        self._samples.clear()

    def __bool__(self) -> bool:
        return bool(self._samples)

    def time_of(self, arrival: float) -> float:
        """The time of what arrives now, if it is as prompt as odometry."""
        return arrival + self._offset

    def time_of_stamp(self, stamp: float, now: float, oldest: float = OLDEST) -> float | None:
        """The time of a stamp that is on odometry's clock or on this computer's, or else None."""
        newest = self.time_of(now)
        by_date = newest + self._latency / 2 - (self._date() - stamp)  # half is odometry's own
        times = (stamp, by_date) if stamp else ()
        return next((t for t in times if -oldest < t - newest < self._latency + 0.1), None)

    def at(self, time: float) -> Pose:
        """The pose at one time."""
        x, y, yaw = self.during(np.array([time]))[:, 0].tolist()
        return Pose(x, y, wrap(yaw))

    def during(self, times: NDArray[np.float64]) -> NDArray[np.float64]:
        """[x, y or unwrapped yaw, time]."""
        newest, x, y, yaw = self._samples[-1]
        linear, angular = self._velocity
        if len(self._samples) > 1:  # a TurtleBot3's own figure spikes as its yaw passes ±π
            before = self._samples[-2]
            turning = (yaw - before[3]) / (newest - before[0])
            angular = math.copysign(min(abs(angular), 2 * abs(turning)), turning)
        ahead = newest + AHEAD, *arc_end(x, y, yaw, linear * AHEAD, angular * AHEAD)
        known, *axes = np.array([*self._samples, ahead]).T
        return np.array([np.interp(times, known, axis) for axis in axes])
