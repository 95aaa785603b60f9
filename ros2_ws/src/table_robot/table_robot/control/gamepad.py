"""What a gamepad asks for, in the layout that ROS's `joy` node gives an Xbox pad."""

from collections.abc import Sequence
from typing import NamedTuple

from table_robot.task.file import Task

TAKE_OVER, DEADMAN = 4, 5  # the left and right shoulder buttons
DEAD_ZONE = 0.5  # of the left stick


class Wish(NamedTuple):
    """One `Joy` message, read."""

    takes_over: bool
    action: int | None
    deadman: bool


def read_gamepad(task: Task, axes: Sequence[float], buttons: Sequence[int]) -> Wish:
    """The stick counts in whichever direction it is pushed farthest."""
    left, ahead = [*axes, 0.0, 0.0][:2]
    pressed = {number for number, state in enumerate(buttons) if state}
    action = None
    if max(abs(left), abs(ahead)) > DEAD_ZONE:
        action = task.action_towards(*((ahead, 0) if abs(ahead) >= abs(left) else (0, left)))
    return Wish(TAKE_OVER in pressed, action, DEADMAN in pressed)
