"""A localiser as sparse, late and noisy as AMCL."""

from collections import deque

import numpy as np

from table_robot.geometry import Pose, wrap

UPDATE_DISTANCE, UPDATE_ANGLE = 0.25, 0.2  # Nav2's defaults, in m and rad
DELAY = 0.2  # seconds from a scan to its pose
CARRIED = 0.05  # metres between two samples, which no driving explains


class SparseLocaliser:
    """Gives a pose once odometry has moved far enough, or the robot has been put down elsewhere.

    Each pose has a new error: Gaussian, and cut off at three standard deviations, which are
    `error` and `yaw_error`.
    """

    def __init__(self, error: float, yaw_error: float, rng: np.random.Generator) -> None:
        self._error, self._yaw_error, self._rng = error, yaw_error, rng
        self._odometry: Pose | None = None
        self._true: Pose | None = None
        self._pending: deque[tuple[float, Pose]] = deque()

    def update(self, now: float, odometry: Pose, true: Pose) -> Pose | None:
        """Take a sample, and return the pose that is published with it, if there is one."""
        last, before, self._true = self._odometry, self._true or true, true
        if (
            last is None
            or odometry.distance_to(last) > UPDATE_DISTANCE
            or abs(wrap(odometry.yaw - last.yaw)) > UPDATE_ANGLE
            or true.distance_to(before) > CARRIED
        ):
            self._odometry = odometry
            self._pending.append((now + DELAY, true.then(self._noise())))
        return self._pending.popleft()[1] if self._pending and self._pending[0][0] <= now else None

    def _noise(self) -> Pose:
        x, y, yaw = self._rng.normal(0, 1 / 3, 3).tolist()
        scale = self._error / max(abs(complex(x, y)), 1.0)
        return Pose(scale * x, scale * y, self._yaw_error * min(max(yaw, -1.0), 1.0))
