"""A localiser as sparse, late and noisy as AMCL."""

import cmath
import math
from collections import deque

import numpy as np

from table_robot.geometry import Pose, wrap

UPDATE_DISTANCE, UPDATE_ANGLE = 0.25, 0.2  # Nav2's defaults, in m and rad
DELAY = 0.2  # seconds from a scan to its pose
WANDER, JUMPS = 0.4, 0.15  # of an error's direction, in rad a pose; share of the poses that jump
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
        self._pending: deque[tuple[float, Pose, Pose]] = deque()
        self.found = -math.inf, Pose(0, 0, 0)  # the time and odometry of the last published pose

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
            self._pending.append((now, odometry, self._wrong(true)))
        if not self._pending or self._pending[0][0] + DELAY > now:
            return None
        time, odometry, pose = self._pending.popleft()
        self.found = time, odometry
        return pose

    def _wrong(self, true: Pose) -> Pose:
        x, y, yaw = self._rng.normal(0, 1 / 3, 3).tolist()
        scale = self._error / max(abs(complex(x, y)), 1.0)
        return true.then(Pose(scale * x, scale * y, self._yaw_error * min(max(yaw, -1.0), 1.0)))


class BiasedLocaliser(SparseLocaliser):
    """Every pose is out by the whole of both errors, so that no averaging helps.

    The error's direction wanders. Now and then it jumps to any other, and the heading's may flip.
    """

    def __init__(self, error: float, yaw_error: float, rng: np.random.Generator) -> None:
        super().__init__(error, yaw_error, rng)
        self._jump()

    def _jump(self) -> None:
        self._direction = self._rng.uniform(0, math.tau)
        self._side = float(self._rng.choice([-1, 1]))

    def _wrong(self, true: Pose) -> Pose:
        self._direction += self._rng.normal(0, WANDER)
        if self._rng.random() < JUMPS:
            self._jump()
        shift, yaw = cmath.rect(self._error, self._direction), self._side * self._yaw_error
        return Pose(true.x + shift.real, true.y + shift.imag, wrap(true.yaw + yaw))
