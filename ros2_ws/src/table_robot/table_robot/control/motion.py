"""Driving at target velocities, under a collision guard that trusts nobody."""

import math
from collections.abc import Callable

import numpy as np

from table_robot.bases.base import CONTROL_PERIOD, Limits, PlacedScan, Reading, RoomBase
from table_robot.control.following import FollowingCheck, wheel_speeds
from table_robot.control.goals import Locator
from table_robot.control.navigator import Navigator, Percept, RobotState
from table_robot.control.steps import is_at_rest
from table_robot.control.velocities import Velocity, VelocityRamp
from table_robot.task.room import RoomTask
from table_robot.task.room_parts import Velocities
from table_robot.task.room_spaces import GRACE

SCAN_LASTS = 0.6  # seconds, after which the robot stands still until the next one
CATCH_UP = 5 * CONTROL_PERIOD  # the most seconds of acceleration in one late command
SMALL_DEAD_BAND = 0.012  # m/s that a wheel may fail to make, which the clearance covers


def check_fit(velocities: Velocities, limits: Limits) -> None:
    """The guard's promise holds only if the base can do what the task says."""
    half = limits.track / 2
    speed = max(*map(abs, velocities.linear), *(abs(turn) * half for turn in velocities.angular))
    braking = velocities.acceleration + velocities.angular_acceleration * half
    for key, needed, unit in (("max_speed", speed, "m/s"), ("acceleration", braking, "m/s²")):
        if needed > getattr(limits, key) + 1e-9:
            raise ValueError(
                f"the task's velocities ask {needed:.2f} {unit} of a wheel, "
                f"and the base's {key} is {getattr(limits, key):g}"
            )


def drivable(target: tuple[float, float], limits: Limits) -> tuple[float, float]:
    """The nearest velocity at which each wheel either stands or is fast enough to turn.

    A wheel that was asked for less would stand, and leave the arc that the guard has checked.
    """
    slowest, wheels = limits.min_speed, wheel_speeds(*target, limits)
    if not any(SMALL_DEAD_BAND < abs(speed) < slowest for speed in wheels):
        return target
    turning = 1.001 * slowest  # so that no rounding takes it back under
    left, right = (
        speed if abs(speed) >= slowest else turning * round(speed / slowest) for speed in wheels
    )
    return (left + right) / 2, (right - left) / limits.track


class GuardedMotion:
    """Everything between the base and the navigator. Call `look`, then `drive`, every period."""

    def __init__(
        self, task: RoomTask, base: RoomBase, clock: Callable[[], float], threaded: bool
    ) -> None:
        self._base, self._clock, self._threaded = base, clock, threaded
        self.locator: Locator | None = None
        self.dock = ""  # the task's dock that the locator seeks
        self.scan: PlacedScan | None = None  # the newest
        self._adopt(task)
        self.navigator.warm_up()
        self.reset()

    def set_task(self, task: RoomTask) -> None:
        """Guard by these docks and boxes from now on, and still by what the scans have shown."""
        before = self.navigator
        self._adopt(task)
        self.navigator.remember(before)

    def _adopt(self, task: RoomTask) -> None:
        limits = self._base.limits
        check_fit(task.velocities, limits)
        self._targets = [drivable(target, limits) for target in task.velocities.targets]
        self.navigator = Navigator(task, self._base.scanner, not self._threaded, self._targets)
        self._velocities, self._stop, self.scan = task.velocities, task.velocities.stop, None
        wheels = np.array([wheel_speeds(*target, limits) for target in self._targets])
        # A wheel at its limit would leave the arc that the guard has checked.
        self._too_fast = abs(wheels).max(1) > limits.max_speed + 1e-9

    def reset(self) -> None:
        """Forget all commands."""
        self._ramp, self._following = VelocityRamp(), FollowingCheck(self._base.limits)
        self.action, self._until, self._driven_at = self._stop, -math.inf, -math.inf
        self.braked = False  # whether the action was cut short
        self.active = False  # whether the robot may still be moving on our commands
        self._unchecked = False

    def forget(self) -> None:
        """Forget all that scans have shown."""
        self.navigator.forget()
        self.scan = None
        if self.locator:
            self.locator.forget()

    @property
    def sees(self) -> bool:
        """Whether there is a fresh scan."""
        return self.scan is not None and self._clock() - self.scan.time <= SCAN_LASTS

    @property
    def doubt(self) -> str:
        """Why the pose is not good enough to call the robot docked, or nothing."""
        return self.locator.doubt(self.dock) if self.locator and self.dock else ""

    @property
    def at_rest(self) -> bool:
        """Whether the robot stands still, and no command is on its way that would move it."""
        limits = self._base.limits
        if any(self._ramp.velocity) or not is_at_rest(self._base.read(), limits):
            return False
        return max(map(abs, self._ramp.in_flight(self._clock(), limits.latency))) < 1e-3

    @property
    def seconds_left(self) -> float:
        """Of the action's time."""
        return self._until - self._clock()

    @property
    def is_over(self) -> bool:
        """Whether the action has had its time."""
        return self.seconds_left <= CONTROL_PERIOD / 2

    def read(self) -> Reading:
        """The base's reading, with the locator's correction."""
        reading = self._base.read()
        return self.locator.correct(reading) if self.locator else reading

    def state(self) -> RobotState:
        """What the navigator needs to know of the robot."""
        reading = self.read()
        measured = Velocity(reading.linear, reading.angular)
        in_flight = self._ramp.in_flight(self._clock(), self._base.limits.latency)
        pose, odometry, commanded = reading.pose, reading.odometry, self._ramp.velocity
        expected = self._ramp.sent_at(self._clock() - self._base.limits.latency)
        return RobotState(
            pose, odometry, measured, commanded, in_flight, reading.uncertainty, expected
        )

    def look(self) -> None:
        """Take in the scans that have come."""
        for taken in self._base.take_scans():
            self.scan = placed = self.locator.on_scan(taken, self.dock) if self.locator else taken
            self.navigator.on_scan(placed.scan, placed.odometry, placed.pose, placed.unseen)
            self._unchecked = True

    def sense(self, state: RobotState) -> Percept:
        """What the agent sees, and the actions that it may not take."""
        observation, masked = self.navigator.sense(state)
        masked = masked | self._too_fast | (not self.sees)
        masked[self._stop] = False
        return Percept(observation, masked)

    def within_limits(self, action: int) -> int:
        """The nearest action at which no wheel is too fast."""
        linear, angular = (np.array(self._targets) - self._targets[action]).T
        distances = np.hypot(linear, angular * self._base.limits.track)
        return int(np.where(self._too_fast, np.inf, distances).argmin())

    def allows(self, action: int, until: float) -> bool:
        """Whether an action may begin now, and go on until then and a little longer."""
        seconds = until - self._clock() + GRACE
        return self.sees and self.navigator.allows(action, self.state(), seconds)

    def begin(self, action: int, until: float) -> None:
        """Make for this action's velocity. Hard braking goes on through a `stop`."""
        self.braked &= action == self._stop and any(self._ramp.velocity)
        self.action, self._until = action, until
        self._unchecked = action == self._stop

    def drive(self) -> None:
        """Command the base for one period. Past its time, an action is checked in each."""
        now, moves = self._clock(), self.action != self._stop or any(self._ramp.velocity)
        if moves and not self.braked and (self._unchecked or self.is_over or not self.sees):
            seconds = max(self.seconds_left, CONTROL_PERIOD)
            safe = self.sees and self.navigator.allows(self.action, self.state(), seconds)
            self.braked, self._unchecked = not safe, False
        elapsed = round(now - self._driven_at, 6) if any(self._ramp.velocity) else CONTROL_PERIOD
        rates = self._velocities.acceleration, self._velocities.angular_acceleration
        scale = min(elapsed, CATCH_UP) * (self._hardest(rates) if self.braked else 1.0)
        target = self._targets[self._stop if self.braked else self.action]
        self._send(target, (rates[0] * scale, rates[1] * scale))
        self.active = any(self._ramp.velocity) or (self.active and not self.at_rest)
        self._following.check(self._ramp.velocity, self._base.read())

    def stop_at_once(self) -> None:
        """Command zero, and leave the braking to the base, until the next action."""
        self.braked |= any(self._ramp.velocity) or self.action != self._stop
        self._send((0.0, 0.0), (math.inf, math.inf))

    def abort(self) -> None:
        """Stop at once. It may be a while until `drive` is called again."""
        self.stop_at_once()
        self.begin(self._stop, -math.inf)
        self._following = FollowingCheck(self._base.limits)

    def _send(self, target: tuple[float, float], changes: tuple[float, float]) -> None:
        self._driven_at = self._clock()
        self._base.drive(*self._ramp.advance(target, changes, self._driven_at))

    def _hardest(self, rates: tuple[float, float]) -> float:
        """How many times harder than usual the base can brake, on a path of the same shape."""
        (linear, angular), limits = self._ramp.velocity, self._base.limits
        usual = bool(linear) * rates[0] + bool(angular) * rates[1] * limits.track / 2
        return limits.acceleration / usual if usual else 1.0
