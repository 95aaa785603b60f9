"""Telling a jump in odometry from motion, for the driver and for recorded paths alike."""

from typing import Any

JUMP, YAW_JUMP = 0.01, 0.05  # between two samples, in m and rad, past what the speeds explain
SLACK = 1.5  # on any distance that is worked out from a speed


def position_jumped(moved: Any, explained: Any) -> Any:
    """Whether odometry moved further than the speeds explain. It takes numbers or arrays."""
    return moved > SLACK * explained + JUMP


def heading_jumped(turned: Any, explained: Any) -> Any:
    """Whether odometry turned further than the speeds explain. It takes numbers or arrays."""
    return turned > SLACK * explained + YAW_JUMP
