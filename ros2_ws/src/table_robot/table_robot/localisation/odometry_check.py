"""Judging odometry by the commands that were sent, and by the speeds that it reports itself."""

import math
from collections import deque

from table_robot.bases.base import Fault, Reading
from table_robot.bases.profile import Profile
from table_robot.control.steps import PATIENCE, is_at_rest
from table_robot.localisation.jumps import JUMP, heading_jumped, position_jumped
from table_robot.localisation.motion_history import CommandHistory, MotionHistory

LEAST_GAIN = 0.25  # share of a commanded motion that odometry must show
UNSEEN, UNSEEN_FOR_GOOD = 0.05, 0.002  # metres that it may owe: for a moment, and past PATIENCE
WINDOW = 1.0  # seconds over which the pose must follow the reported speeds
SPEED_ERROR = 0.1  # share of the path, by which sampled speeds may add up wrong
SAMPLES_AT_REST = 8  # in a row that must creep the same way
SHORTEST_SAMPLE = 0.035  # seconds; shorter ones are pooled, as an encoder counts in steps
AVERAGED = 6  # factor by which a speed that is a running mean may fall short, as a move begins
CREEP, YAW_CREEP = 0.001, 0.01  # in m/s and rad/s; anything slower only widens the bound
JITTER = 0.05  # seconds that a sample may be older than its latency says


class OdometryCheck:
    """Finds odometry that jumps, freezes or slides. It may owe `for_good` metres for any time."""

    def __init__(
        self, profile: Profile, commands: CommandHistory, moves: MotionHistory, for_good: float
    ) -> None:
        self._for_good = for_good
        self._profile, self._commands, self._moves = profile, commands, moves
        self._delay = profile.limits.latency + max(1 / profile.odom_rate, JITTER)
        self._gives_speeds = False
        self._commanded = 0.0
        self.reset()

    def reset(self) -> None:
        """Forget all evidence."""
        self.unseen = 0.0  # metres that a wheel was told to roll, which odometry is late to show
        self.creep = 0.0, 0.0  # of the pose while the robot stands, in m/s and rad/s
        self._owed, self._owed_since = 0.0, math.inf
        self._residuals: deque[tuple[float, complex]] = deque()  # motion that no speed explains
        self._shift = 0j  # their sum
        self._at_rest: deque[list[float]] = deque(maxlen=SAMPLES_AT_REST)
        self._pooled = [0.0] * 4  # time, x, y and yaw of the samples that make up the next one

    def check(self, last: Reading, new: Reading, stamps_apart: float) -> None:
        """Raise a fault if a sample does not fit. The histories must be up to date."""
        change = new.odometry.seen_from(last.odometry)
        moved, turned = math.hypot(change.x, change.y), abs(change.yaw)
        elapsed = min(max(new.time - last.time, stamps_apart), self._profile.stale_after)
        travel, turn = self._commands.since(
            new.time - elapsed - self._profile.limits.latency - JITTER
        )
        travel = max(travel, elapsed * max(abs(new.linear), abs(last.linear)))
        turn = max(turn, elapsed * max(abs(new.angular), abs(last.angular)))
        if position_jumped(moved, travel) or heading_jumped(turned, turn):
            raise Fault("pose_jump", f"odometry jumped by {moved:.2f} m and {turned:.2f} rad")
        self._check_against_commands(new.time, self._wheel_travel(moved, turned))

        resting = is_at_rest(last, self._profile.limits) and is_at_rest(new, self._profile.limits)
        self._gives_speeds |= not resting
        period = stamps_apart if stamps_apart > 0 else new.time - last.time
        if not 0 < period < self._profile.stale_after:
            return  # what happened between the two samples is not known
        idle = resting and not any(self._commands.since(new.time - self._delay - PATIENCE))
        if self._gives_speeds or idle:
            self._check_against_speeds(last, new, period)
            if resting:
                self._check_at_rest(last, new, period, idle)

    def _wheel_travel(self, travel: float, turn: float) -> float:
        return travel + turn * self._profile.limits.track / 2

    def _check_against_commands(self, now: float, rolled: float) -> None:
        """A blocked wheel and frozen odometry look the same, so the robot may have moved."""
        total = self._wheel_travel(self._commands.travel, self._commands.turn)
        self._owed = max(self._owed + total - self._commanded - rolled / LEAST_GAIN, 0.0)
        self._commanded = total
        not_yet_due = self._wheel_travel(*self._commands.since(now - self._delay))
        self.unseen = max(self._owed - not_yet_due, 0.0)
        late = self.unseen > self._for_good
        self._owed_since = min(self._owed_since, now) if late else math.inf
        if self.unseen > UNSEEN or now - self._owed_since > PATIENCE:
            raise Fault(
                "stall",
                f"odometry shows nothing of the last {self.unseen:.3f} m that were commanded, "
                "so a wheel is blocked or odometry is frozen",
            )

    def _check_against_speeds(self, last: Reading, new: Reading, period: float) -> None:
        """Finds a fast slide within a second, at rest or in motion."""
        travel, turn = (
            period * (last.linear + new.linear) / 2,
            period * (last.angular + new.angular) / 2,
        )
        expected, pose = last.odometry.moved(travel, turn), new.odometry
        shift = complex(pose.x - expected.x, pose.y - expected.y)
        self._residuals.append((new.time, shift))
        self._shift += shift
        while self._residuals[0][0] < new.time - WINDOW:
            self._shift -= self._residuals.popleft()[1]
        if abs(self._shift) <= JUMP:
            return
        # A filtered speed lags, which counts at both ends of the window.
        begin = new.time - WINDOW
        path, since_begin, of_late, before = (
            self._wheel_travel(*self._moves.since(time))
            for time in (begin, begin + self._delay, new.time - self._delay, begin - self._delay)
        )
        lag = max(of_late, before - path, path - since_begin)
        if abs(self._shift) > JUMP + SPEED_ERROR * path + lag:
            raise Fault(
                "sliding_odometry",
                f"odometry moved {abs(self._shift):.2f} m more in a second than its speeds explain",
            )

    def _check_at_rest(self, last: Reading, new: Reading, period: float, idle: bool) -> None:
        """Finds a slow slide, which shows in every sample at rest, where settling does not."""
        before, pose = last.odometry, new.odometry
        change = pose.seen_from(before)
        # Its speeds explain a creep only if that goes the way of the last command.
        linear, angular = (0.0, 0.0) if idle else self._commands.last_move
        travel = (
            AVERAGED * period * max(abs(last.linear), abs(new.linear)) * (change.x * linear > 0)
        )
        turn = AVERAGED * period * max(abs(last.angular), abs(new.angular))
        turn *= change.yaw * angular > 0
        shifts = (pose.x - before.x, travel), (pose.y - before.y, travel), (change.yaw, turn)
        unexplained = [
            math.copysign(max(abs(shift) - known, 0.0), shift) for shift, known in shifts
        ]
        self._pooled = [a + b for a, b in zip(self._pooled, [period, *unexplained], strict=True)]
        if (seconds := self._pooled[0]) < SHORTEST_SAMPLE:
            return
        self._at_rest.append([shift / seconds for shift in self._pooled[1:]])
        self._pooled = [0.0] * 4
        if len(self._at_rest) < SAMPLES_AT_REST:
            return
        x, y, yaw = (_steady(axis) for axis in zip(*self._at_rest, strict=True))
        self.creep = math.hypot(x, y), yaw
        if self.creep[0] > CREEP or yaw > YAW_CREEP:
            raise Fault(
                "sliding_odometry",
                f"odometry slides at {self.creep[0]:.4f} m/s and {yaw:.3f} rad/s "
                "while the robot stands",
            )


def _steady(rates: tuple[float, ...]) -> float:
    """The size that three quarters of the rates reach, if none has the other sign, or else zero."""
    if min(rates) < 0 < max(rates):
        return 0.0
    return sorted(map(abs, rates))[len(rates) // 4]
