"""Whether a base follows velocities that never stop between steps."""

from collections import deque

from table_robot.bases.base import CONTROL_PERIOD, Fault, Limits, Reading
from table_robot.control.steps import PATIENCE

SURELY_TURNS = 0.07  # m/s, above the dead band of any wheel that is fit to dock
TOO_FAST, SLACK = 1.5, 0.02  # times the fastest command, and m/s more


def wheel_speeds(linear: float, angular: float, limits: Limits) -> tuple[float, float]:
    """Left and right, in m/s."""
    sideways = angular * limits.track / 2
    return linear - sideways, linear + sideways


class FollowingCheck:
    """Compares each wheel's speed with the commands that it may still be following."""

    def __init__(self, limits: Limits) -> None:
        self._limits, self._window = limits, limits.latency + PATIENCE
        periods = round(self._window / CONTROL_PERIOD)
        self._commands = deque[float](maxlen=periods), deque[float](maxlen=periods)
        self._stalled, self._astray = [0.0, 0.0], [0.0, 0.0]  # for so many seconds

    def check(self, commanded: tuple[float, float], reading: Reading) -> None:
        """Call this once every control period, with the velocity that is sent."""
        limits = self._limits
        measured = wheel_speeds(reading.linear, reading.angular, limits)
        for wheel, asked in enumerate(wheel_speeds(*commanded, limits)):
            commands, speed = self._commands[wheel], measured[wheel]
            commands.append(asked)
            fastest = max(commands) if speed > 0 else -min(commands)
            astray = abs(speed) > TOO_FAST * max(fastest, 0.0) + SLACK
            judged = astray and len(commands) == commands.maxlen  # it may have been moving before
            self._astray[wheel] = self._astray[wheel] + CONTROL_PERIOD if judged else 0.0
            if abs(speed) > 0.1 * SURELY_TURNS:
                self._stalled[wheel] = 0.0
            elif abs(asked) >= max(SURELY_TURNS, 2 * limits.min_speed):
                self._stalled[wheel] += CONTROL_PERIOD
        if max(self._astray) > PATIENCE:
            raise Fault("runaway", "the base moves faster than it is told to, or the other way")
        if max(self._stalled) > self._window:
            raise Fault("stall", "the base does not follow its commands")
