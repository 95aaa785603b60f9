"""Reaching target velocities within the limits on acceleration."""

from collections import deque
from typing import NamedTuple

from table_robot.geometry import Pose

KEPT_FOR = 2.0  # seconds of commands, more than any latency


def approach(value: float, target: float, change: float) -> float:
    """Move a velocity towards its target by at most `change`. Numba can compile this."""
    return value + min(max(target - value, -change), change)


class Velocity(NamedTuple):
    """In m/s and rad/s."""

    linear: float = 0.0
    angular: float = 0.0


class VelocityRamp:
    """The velocity that is commanded, and the commands that odometry has yet to show."""

    def __init__(self) -> None:
        self.velocity = Velocity()
        self._sent: deque[tuple[float, Velocity]] = deque()

    def advance(
        self, target: tuple[float, float], changes: tuple[float, float], now: float
    ) -> Velocity:
        """The velocity to command from `now` on: nearer the target by at most `changes`."""
        self.velocity = Velocity(*map(approach, self.velocity, target, changes))
        self._sent.append((now, self.velocity))
        while self._sent[0][0] < now - KEPT_FOR:
            self._sent.popleft()
        return self.velocity

    def sent_at(self, time: float) -> Velocity:
        """The velocity that was commanded then."""
        return next((sent for at, sent in reversed(self._sent) if at < time - 1e-6), Velocity())

    def in_flight(self, now: float, latency: float) -> Pose:
        """The motion that was commanded in the last `latency` seconds, from where it began."""
        pose, end = Pose(0.0, 0.0, 0.0), now
        for time, (linear, angular) in reversed(self._sent):
            seconds, end = end - max(time, now - latency), time
            pose = Pose(0.0, 0.0, 0.0).moved(linear * seconds, angular * seconds).then(pose)
            if time <= now - latency:
                break
        return pose
