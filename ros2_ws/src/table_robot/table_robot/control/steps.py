"""Closed-loop motion steps: a straight move or a turn of a given size.

A step can be shorter than the odometry's delay, so stopping once the target has been passed would
be far too late. Instead a pulse of velocity is planned whose integral is the step. Once the robot
is at rest, odometry shows what is left; further pulses trim that, and later steps allow for it.
"""

import math

from table_robot.bases.base import CONTROL_PERIOD, Fault, Limits, Reading
from table_robot.geometry import wrap

TOLERANCE = 0.08  # share of a step that may be left over
MOST_PULSES = 4
PATIENCE = 0.5  # seconds, past the latency, that the base gets to start or to stop
AT_REST = 0.005  # m/s at a wheel
GAIN_RANGE, GAIN_RATE = (0.7, 1.5), 0.3


def is_at_rest(reading: Reading, limits: Limits) -> bool:
    """Whether both wheels stand still."""
    return abs(reading.linear) + abs(reading.angular) * limits.track / 2 <= AT_REST


class StepController:
    """Carries out one move at a time. All lengths are metres rolled by a wheel."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._gains = {False: 1.0, True: 1.0}  # commanded over achieved, by whether it turns
        self._speed = self._time = 0.0
        self._stopped_at: float | None = None
        self.was_cut_short = False

    @property
    def left(self) -> float:
        """What odometry has yet to see of the move."""
        return abs(self._goal - self._done)

    def begin(self, forward: float, turn: float, reading: Reading, now: float) -> None:
        """Start a move, from rest."""
        self._turning = bool(turn)
        self._goal = turn * self._limits.track / 2 if turn else forward
        self._last, self._done, self._pulses = reading.odometry, 0.0, 0
        self._speed, self.was_cut_short = 0.0, False
        self._plan_pulse(now)

    def cut_short(self, now: float) -> None:
        """Stop at once. The move is over as soon as the robot is at rest."""
        self.was_cut_short = True
        if self._stopped_at is None:
            self._speed, self._stopped_at = 0.0, now

    def velocity(self, reading: Reading, now: float) -> tuple[float, float] | None:
        """The linear and angular velocity to command now, or None once the move is over."""
        self._measure(reading)
        self._sent += self._speed * (now - self._time)
        elapsed, self._time = now - self._time or CONTROL_PERIOD, now
        if self._stopped_at is None:
            self._watch_progress(now)
            self._speed = self._next_speed(min(elapsed, CONTROL_PERIOD))
            if not self._speed:
                self._stopped_at = now
        if self._stopped_at is not None and self._has_settled(reading, self._stopped_at):
            if self.was_cut_short or not self._needs_trim():
                return None
            self._plan_pulse(now)
        wheel = math.copysign(self._speed, self._pulse)
        return (0.0, wheel * 2 / self._limits.track) if self._turning else (wheel, 0.0)

    def _plan_pulse(self, now: float) -> None:
        self._pulse = (self._goal - self._done) * self._gains[self._turning]
        self._sent, self._time, self._stopped_at = 0.0, now, None
        self._pulses += 1
        self._watched = now, self._done, 0.0

    def _watch_progress(self, now: float) -> None:
        """A long pulse must not go on against a blocked wheel, nor past its goal."""
        since, done, sent = self._watched
        direction = math.copysign(1, self._pulse)
        if (self._done - self._goal) * direction > 0:
            self._sent = max(self._sent, abs(self._pulse))
        if now - since > PATIENCE + self._limits.latency:
            if (self._done - done) * direction < 0.1 * (self._sent - sent):
                raise Fault("stall", "the base does not follow its commands")
            self._watched = now, self._done, self._sent

    def _measure(self, reading: Reading) -> None:
        if self._turning:
            self._done += wrap(reading.odometry.yaw - self._last.yaw) * self._limits.track / 2
        else:
            self._done += reading.odometry.seen_from(self._last).x
        self._last = reading.odometry

    def _next_speed(self, elapsed: float) -> float:
        limits, left = self._limits, abs(self._pulse) - self._sent
        change = limits.acceleration * CONTROL_PERIOD
        # The speed from which slowing by `change` each period covers exactly what is left.
        periods = math.floor(math.sqrt(0.25 + 2 * max(left, 0) / (change * CONTROL_PERIOD)) - 0.5)
        braking = left / ((periods + 1) * CONTROL_PERIOD) + change * periods / 2
        speed = min(braking, self._speed + limits.acceleration * elapsed, limits.max_speed)
        speed = max(speed, self._speed - change)
        slowest = max(limits.min_speed, 1e-4)
        if left < slowest * CONTROL_PERIOD / 2 and self._speed <= max(change, slowest) * 1.001:
            return 0.0
        return max(speed, slowest)

    def _has_settled(self, reading: Reading, stopped_at: float) -> bool:
        waited = reading.time - stopped_at - self._limits.latency
        if waited <= 0:
            return False
        if not is_at_rest(reading, self._limits):
            if waited > PATIENCE:
                raise Fault("runaway", "the base keeps moving after it was told to stop")
            return False
        return self._done / self._goal > 0.3 or waited > PATIENCE  # or it has yet to start

    def _needs_trim(self) -> bool:
        share = self._done / self._goal
        if share < 0.1 or (self._pulses >= MOST_PULSES and abs(share - 1) > 0.5):
            raise Fault("stall", f"the base made {share:.0%} of a step")
        if self._pulses == 1:
            gain = self._gains[self._turning] * (1 + GAIN_RATE * (1 / share - 1))
            self._gains[self._turning] = min(max(gain, GAIN_RANGE[0]), GAIN_RANGE[1])
        worth_a_pulse = max(TOLERANCE * abs(self._goal), self._limits.shortest_move)
        return self._pulses < MOST_PULSES and self.left > worth_a_pulse
