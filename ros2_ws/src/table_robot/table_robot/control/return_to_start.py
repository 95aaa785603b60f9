"""The drive back to the start, as a row of turns and straight moves."""

import math

from table_robot.bases.base import Fault
from table_robot.geometry import Pose, wrap

NEAR, AIMED = 0.01, 0.03  # in m and rad
LONGEST_LEG = 0.5  # metres between two checks of the heading
SPARE_MOVES = 30


class ReturnToStart:
    """Chooses each move from where the last one ended."""

    def __init__(self, start: Pose, pose: Pose, back_off: float, shortest: float) -> None:
        self._start, self._back_off, self._near = start, back_off, max(NEAR, 2 * shortest)
        self._moves_left = SPARE_MOVES + 3 * pose.distance_to(start) / LONGEST_LEG
        self._arrived = False

    def next_move(self, pose: Pose) -> tuple[float, float] | None:
        """How far to drive and to turn next, one of them zero; None at the start."""
        self._moves_left -= 1
        if self._moves_left < 0:
            raise Fault("stall", "the robot cannot reach the start")
        if self._back_off:
            distance, self._back_off = self._back_off, 0.0
            return -distance, 0.0
        ahead, left, turn = self._start.seen_from(pose)
        distance = math.hypot(ahead, left)
        self._arrived |= distance <= self._near
        if self._arrived:
            return (0.0, wrap(turn)) if abs(turn) > AIMED else None
        if ahead > 0 and abs(left) <= max(AIMED * distance, self._near / 2):
            return min(ahead, LONGEST_LEG), 0.0
        return 0.0, math.atan2(left, ahead)
