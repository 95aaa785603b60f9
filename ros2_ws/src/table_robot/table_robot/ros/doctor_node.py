"""`bdpi doctor`: checks a robot before its first run."""

import sys
import time
from collections.abc import Generator, Iterator
from itertools import pairwise

from rclpy.node import Node

from table_robot.bases.base import CONTROL_PERIOD, Fault
from table_robot.geometry import Pose
from table_robot.options import DriverOptions
from table_robot.protocol.contract import Result
from table_robot.ros.driver_node import Driver
from table_robot.ros.links import TopicLink
from table_robot.ros.process import run_node, steady_timer
from table_robot.ros.topics import type_name
from table_robot.task.file import Outcome

DISCOVERY, LISTENING, STEP_TIME, DEADMAN_TIME = 10.0, 2.0, 10.0, 30.0  # seconds
STEP_TOLERANCE = 0.2


class Doctor(Driver):
    """A driver that reports on its base. Armed, it takes each action once, from where it stands."""

    def __init__(self, node: Node, options: DriverOptions) -> None:
        self._arrivals: list[float] = []
        self._results: list[Result] = []
        super().__init__(node, options)
        self._arm_at_start, self._failures = False, 0
        self._script = self._examine(options.arm)
        steady_timer(node, CONTROL_PERIOD, lambda: next(self._script, None))

    def on_odometry(self, pose: Pose, linear: float, angular: float, stamp: float) -> None:
        self._arrivals.append(time.monotonic())
        super().on_odometry(pose, linear, angular, stamp)

    def publish_result(self, stamp: int, result: Result) -> None:
        """Kept from any agent: these steps are no part of a run."""
        self._results.append(result)

    def _say(self, good: bool, text: str) -> None:
        self._failures += not good
        print("ok  " if good else "FAIL", text, flush=True)

    def _examine(self, arm: bool) -> Iterator[None]:
        self._say(True, "the task fits the robot")
        deadline = time.monotonic() + DISCOVERY
        while self.trouble() and time.monotonic() < deadline:
            yield
        self._arrivals.clear()
        deadline = time.monotonic() + LISTENING
        while time.monotonic() < deadline:
            yield
        self._report_link()
        if not arm:
            print("Nothing has moved. With --arm the robot takes each action once.", flush=True)
        elif not self._failures:
            yield from self._try_actions()
        if self._failures:
            raise ValueError(f"{self._failures} of the checks failed")
        self.done = True

    def _report_link(self) -> None:
        profile, link, times = self.profile, self.link, self._arrivals
        trouble = self.trouble()
        self._say(not trouble, str(trouble or "the base, the watchdog and the sensors answer"))
        if isinstance(link, TopicLink) and link.kind:
            self._say(True, f"{link.topic} takes {type_name(link.kind)}")
        for topic, sensor in self.sensors.items():
            found = (
                f"gives {type_name(sensor.kind)}"
                if sensor.kind
                else "has no publisher of a known type"
            )
            self._say(bool(sensor.kind), f"{topic} {found}")
        gap = max((b - a for a, b in pairwise(times)), default=LISTENING)
        rate = len(times) / LISTENING
        self._say(
            rate >= 0.8 * profile.odom_rate and gap < profile.stale_after,
            f"odometry comes at {rate:.0f} Hz of {profile.odom_rate:g}, longest gap {gap:.2f} s",
        )
        if times and isinstance(link, TopicLink):
            offset = (link.clock_offset + time.monotonic_ns() - time.time_ns()) / 1e9
            self._say(
                True, f"the base's clock is {offset:+.2f} s from this one, which is allowed for"
            )

    def _try_actions(self) -> Iterator[None]:
        try:
            self.home()
            self.arm()
        except Fault as fault:
            self._say(False, f"cannot arm: {fault}")
            return
        if self.monitor.released:
            print("Hold the dead-man input.", flush=True)
        last = yield from self._next_result(0, DEADMAN_TIME)
        for number, action in enumerate(self.body.task.actions):
            if last:
                self.body.command(number, last.step_id)
            result = last and (yield from self._next_result(last.step_id, STEP_TIME))
            if not (last and result):
                self._say(False, f"{action.name}: {self.body.fault or 'the robot did not finish'}")
                return
            made = result.pose.seen_from(last.pose)
            size, asked, unit = (
                (made.yaw, action.turn, "rad") if action.turn else (made.x, action.forward, "m")
            )
            self._say(
                abs(size / asked - 1) <= STEP_TOLERANCE,
                f"{action.name}: {size:+.4f} {unit} of {asked:+g}",
            )
            last = result
            if result.outcome.ends_episode:
                last = yield from self._next_result(result.step_id, DEADMAN_TIME)
        print("That is what odometry says: check that you saw the same moves.", flush=True)

    def _next_result(self, after: int, seconds: float) -> Generator[None, None, Result | None]:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and not self.body.fault:
            for result in self._results:
                if result.step_id > after:
                    return None if result.outcome is Outcome.ABORTED else result
            yield
        return None


def main() -> int:
    """Run the checks."""
    return run_node("doctor", DriverOptions, Doctor, "robot")


if __name__ == "__main__":
    sys.exit(main())
