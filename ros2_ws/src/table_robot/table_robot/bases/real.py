"""A real base as the body sees it, whichever way its commands and odometry travel."""

import math
from collections import deque
from collections.abc import Callable

from table_robot.bases.base import Fault, Reading
from table_robot.bases.profile import Profile
from table_robot.control.body import TAKEOVER, Body, BodySettings
from table_robot.control.steps import is_at_rest
from table_robot.geometry import Pose, wrap
from table_robot.localisation.estimator import Localisation, homing_uncertainty
from table_robot.localisation.jumps import heading_jumped, position_jumped
from table_robot.safety.collision import Obstacles
from table_robot.task.file import Task

FIX_AGE = 0.05  # seconds that a fix may be older than its latency says


class RealBase:
    """Times are of arrival, on the given clock: the robot's own clock may be anywhere."""

    def __init__(
        self,
        profile: Profile,
        task: Task,
        clock: Callable[[], float],
        send: Callable[[float, float], None],
    ) -> None:
        self.profile, self._task, self._clock, self._send = profile, task, clock, send
        self.limits = profile.limits.capped(task.max_speed)
        arena, start = task.arena, task.start.pose
        corners = [Pose(x, y, 0) for x in (0, arena.width) for y in (0, arena.height)]
        self.least_uncertainty = max(homing_uncertainty(profile, start, c) for c in corners)
        self.least_uncertainty += 2 * profile.localiser.error if profile.localiser else 0.0
        self._reading = Reading(
            -math.inf, start, start, 0.0, 0.0, contact=False if profile.contact else None
        )
        self._stamp = 0.0
        self._located: Localisation | None = None
        self._lost = Fault("not_homed", "put the robot at the start and home it")
        self._fix: Pose | None = None
        self._obstacles: tuple[float, Obstacles] | None = None
        self._sent: deque[tuple[float, float, float]] = deque(maxlen=256)  # time and velocity

    @property
    def homed(self) -> bool:
        """Whether the pose in the arena is known."""
        return self._located is not None

    def home(self) -> None:
        """Take it that the robot stands at the task's start."""
        self.check_sensors()
        if not is_at_rest(self._reading, self.limits):
            raise Fault("moving", "the robot must stand still to be homed")
        start = self._task.start.pose
        self._located = Localisation(self.profile, start, self._reading.odometry, self._fix)
        self._locate()

    def on_odometry(self, pose: Pose, linear: float, angular: float, stamp: float) -> None:
        """Take a sample. `stamp` serves only to tell how far apart samples were made."""
        now, last = self._clock(), self._reading
        if not math.isfinite(sum(pose) + linear + angular):
            self._lose(Fault("pose_jump", "odometry is not finite"))
            return
        elapsed = min(max(now - last.time, stamp - self._stamp), self.profile.stale_after)
        travel, turn = self._commanded(elapsed + self.limits.latency + FIX_AGE)
        travel = max(travel, elapsed * max(abs(linear), abs(last.linear)))
        turn = max(turn, elapsed * max(abs(angular), abs(last.angular)))
        moved, turned = pose.distance_to(last.odometry), abs(wrap(pose.yaw - last.odometry.yaw))
        if position_jumped(moved, travel) or heading_jumped(turned, turn):
            self._lose(Fault("pose_jump", f"odometry jumped by {moved:.2f} m and {turned:.2f} rad"))
        if self._located:
            self._located.on_odometry(pose)
        self._reading, self._stamp = (
            Reading(now, pose, last.pose, linear, angular, last.uncertainty, last.contact),
            stamp,
        )
        self._locate()

    def on_fix(self, pose: Pose) -> None:
        """Take a pose from the localiser. One that is not finite means that tracking is lost."""
        assert self.profile.localiser
        if not math.isfinite(sum(pose)):
            return
        self._fix, reading = pose, self._reading
        if self._located:
            age = max(self.profile.localiser.latency, self.limits.latency) + FIX_AGE
            travel, turn = self._commanded(age)
            if not (travel or turn):  # it may be driven by hand
                travel, turn = age * abs(reading.linear), age * abs(reading.angular)
            try:
                self._located.on_fix(pose, travel, turn)
            except Fault as fault:
                self._lose(fault)
            self._locate()

    def on_scan(self, obstacles: Obstacles) -> None:
        """Take a laser scan."""
        self._obstacles = self._clock(), obstacles

    def on_contact(self, docked: bool) -> None:
        """Take the dock's signal."""
        self._reading = self._reading._replace(contact=docked)

    def check(self) -> None:
        """Raise whatever forbids motion."""
        self.check_sensors()
        if not self._located:
            raise self._lost
        if self._reading.uncertainty > self._task.arena.margin:
            raise Fault("drift", "odometry may have drifted by the whole margin: home the robot")

    def check_sensors(self) -> None:
        """Raise a fault if one is silent. A localiser may pause: the drift bound covers that."""
        profile, now = self.profile, self._clock()
        if now - self._reading.time > profile.stale_after:
            raise Fault("stale_odometry", f"no recent odometry from {profile.odom or profile.port}")
        if profile.localiser and not self._fix:
            raise Fault("no_localiser", f"no pose yet on {profile.localiser.topic}")
        scanned_at = self._obstacles[0] if self._obstacles else -math.inf
        if profile.scan and now - scanned_at > profile.scan.stale_after:
            raise Fault("stale_scan", f"no recent scan on {profile.scan.topic}")

    def read(self) -> Reading:
        """The newest reading."""
        return self._reading

    def drive(self, linear: float, angular: float) -> None:
        """Command a velocity, unless something is in the way."""
        now = self._clock()
        if self._obstacles and (linear or angular):
            self._obstacles[1].check(self.limits, linear, now - self._obstacles[0])
        self._sent.append((now, linear, angular))
        self._send(linear, angular)

    def place(self, pose: Pose) -> bool:
        """A real robot has to drive there."""
        return False

    def _locate(self) -> None:
        if located := self._located:
            self._reading = self._reading._replace(
                pose=located.pose, uncertainty=located.uncertainty
            )

    def _lose(self, fault: Fault) -> None:
        if self._located:
            self._located, self._lost = None, Fault(fault.reason, f"{fault.detail}: home the robot")

    def _commanded(self, seconds: float) -> tuple[float, float]:
        """The distance and the angle that were commanded in the last so many seconds."""
        until = self._clock()
        since, travel, turn = until - seconds, 0.0, 0.0
        for time, linear, angular in reversed(self._sent):
            span = until - max(time, since)
            travel, turn, until = travel + span * abs(linear), turn + span * abs(angular), time
            if time <= since:
                break
        return travel, turn


def body_over(base: RealBase, task: Task, clock: Callable[[], float]) -> Body:
    """The body of a real robot."""
    contact = base.profile.contact
    settings = (
        BodySettings(TAKEOVER, contact.delay, contact.back_off)
        if contact
        else BodySettings(TAKEOVER)
    )
    return Body(task, base, clock, settings)
