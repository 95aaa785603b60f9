"""What a gamepad asks for, under ROS's `joy_node` and its `game_controller_node` alike."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from table_robot.safety.stops import Publishers
from table_robot.task.file import AnyTask, Task

# The left and right shoulder buttons. In SDL's own layout, 4 and 5 are Back and Guide. It is what
# `game_controller_node` sends for every pad, and `joy_node` for those that SDL reads directly.
# Its direction pad is four more buttons, where the kernel's layout has two more axes.
KERNEL_SHOULDERS, SDL_SHOULDERS = (4, 5), (9, 10)
SDL_AXES, SDL_BUTTONS = 6, 15  # newer versions of SDL append further buttons
DEAD_ZONE, SLACK = 0.5, 0.15  # of the left stick, for steps and for velocities
FORGET_AFTER = 1.0  # seconds of silence, after which a pad's clock may start anywhere


class Wish(NamedTuple):
    """One `Joy` message, read."""

    takes_over: bool
    action: int | None
    deadman: bool


IDLE = Wish(False, None, False)


def action_towards(task: AnyTask, ahead: float, left: float) -> int | None:
    """The action for a stick or a key, each from −1 to 1, or None where it asks for nothing.

    In an arena the direction counts that is pushed farthest, and in a room the nearest velocity.
    """
    if not math.isfinite(ahead + left):
        return None
    if isinstance(task, Task):
        if max(abs(left), abs(ahead)) <= DEAD_ZONE:
            return None
        return task.action_towards(*((ahead, 0) if abs(ahead) >= abs(left) else (0, left)))
    velocities = task.velocities
    target = _nearest(velocities.linear, ahead), _nearest(velocities.angular, left)
    return velocities.targets.index(target) if any(target) else None


def _nearest(velocities: Sequence[float], share: float) -> float:
    """A stick at its end asks for the fastest velocity that way."""
    wanted = abs(share) * (max(velocities) if share > 0 else min(velocities))
    return min(velocities, key=lambda each: abs(each - wanted)) if abs(share) > SLACK else 0.0


def read_gamepad(task: AnyTask, axes: Sequence[float], buttons: Sequence[int]) -> Wish:
    """The left stick steers, and the shoulder buttons take over and are the dead-man."""
    left, ahead = [*axes, 0.0, 0.0][:2]
    sdl = len(axes) <= SDL_AXES and len(buttons) >= SDL_BUTTONS
    take_over, deadman = SDL_SHOULDERS if sdl else KERNEL_SHOULDERS
    pressed = {number for number, state in enumerate(buttons) if state}
    return Wish(take_over in pressed, action_towards(task, ahead, left), deadman in pressed)


class _Pad(NamedTuple):
    stamp: int  # the newest so far
    heard_at: float
    wish: Wish


class Gamepads:
    """Passes on what pads hold and what they let go of. An idle pad leaves other inputs alone.

    Only a message whose stamp has advanced holds anything, so a frozen stream counts as silence.
    One without a stamp can steer, as a key can, but cannot show that the dead-man is still held.
    """

    def __init__(
        self,
        clock: Callable[[], float],
        take_over: Callable[[int | None], None],
        deadman: Callable[[bool, Publishers], None],
    ) -> None:
        self._clock, self._take_over, self._deadman = clock, take_over, deadman
        self._pads: dict[Publishers, _Pad] = {}

    def hear(self, wish: Wish, stamp: int, source: Publishers) -> None:
        """Take one message of one pad."""
        now = self._clock()
        self._pads = {k: pad for k, pad in self._pads.items() if now - pad.heard_at < FORGET_AFTER}
        newest, _, before = self._pads.get(source, _Pad(stamp, now, IDLE))
        advanced = stamp > newest
        steers = wish.takes_over and (advanced or not (stamp or newest))
        if steers or (before.takes_over and not wish.takes_over):
            self._take_over(wish.action if steers else None)
        if advanced if wish.deadman else before.deadman:
            self._deadman(wish.deadman, source)
        self._pads[source] = _Pad(max(stamp, newest), now, wish)
