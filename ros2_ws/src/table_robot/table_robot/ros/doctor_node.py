"""`bdpi doctor`: checks a robot before its first run."""

import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from rclpy.node import Node

from table_robot.bases.base import CONTROL_PERIOD, Fault
from table_robot.bases.profile import load_base
from table_robot.geometry import Pose
from table_robot.options import DriverOptions
from table_robot.protocol.contract import Result
from table_robot.ros.driver_node import Driver
from table_robot.ros.links import TopicLink
from table_robot.ros.process import run_node, steady_timer
from table_robot.ros.topics import type_name
from table_robot.safety.examination import AnyExamination, Examination
from table_robot.task.room import RoomTask

DISCOVERY = 20.0  # seconds


class Doctor(Driver):
    """A driver that reports on its base. Armed, it moves a little, from where it stands."""

    examines = True

    def __init__(self, node: Node, options: DriverOptions) -> None:
        self._arrivals: list[float] = []
        in_room = isinstance(load_base(options)[1], RoomTask)
        super().__init__(node, replace(options, serve=in_room))  # so that it stands until told
        self.requests.verbs.clear()
        kind: type[AnyExamination] = Examination
        if in_room:
            from table_robot.safety.room_examination import RoomExamination  # which needs Numba

            kind = RoomExamination
        self._arm_at_start, self._failures = False, 0
        self._examination = kind(self.base, self.body, time.monotonic, self._say)
        self._script = self._examine(options.arm)
        steady_timer(node, CONTROL_PERIOD, lambda: next(self._script, None))

    def on_odometry(self, pose: Pose, linear: float, angular: float, stamp: float) -> None:
        self._arrivals.append(time.monotonic())
        super().on_odometry(pose, linear, angular, stamp)

    def publish_result(self, stamp: int, result: Result) -> None:
        """Kept from any agent: these steps are no part of a run."""
        self._examination.results.append(result)

    def _say(self, good: bool, text: str) -> None:
        self._failures += not good
        print("ok  " if good else "FAIL", text, flush=True)

    def _examine(self, arm: bool) -> Iterator[None]:
        self._say(True, "the task fits the robot")
        deadline = time.monotonic() + DISCOVERY
        while self.trouble() and time.monotonic() < deadline:
            yield
        self._arrivals.clear()
        began = time.monotonic()
        yield from self._examination.standing()
        self._report_link(time.monotonic() - began)
        for finding in self.frames.findings() if self.frames else ():
            self._say(*finding)
        if not arm:
            print("Nothing has moved. With --arm the robot takes a few steps.", flush=True)
        elif not self._failures:
            yield from self._try_actions()
        if self._failures:
            raise ValueError(f"{self._failures} of the checks failed")
        self.done = True

    def _report_link(self, seconds: float) -> None:
        profile, link, times = self.profile, self.link, self._arrivals
        trouble = self.trouble()
        self._say(not trouble, str(trouble or "the base, the watchdog and the sensors answer"))
        if isinstance(link, TopicLink) and link.kind:
            self._say(True, f"{link.topic} takes {type_name(link.kind)}")
        for topic, sensor in self.sensors.items():
            if sensor.kind:
                self._say(True, f"{topic} gives {type_name(sensor.kind)}")
            elif sensor.unreadable:
                self._say(False, f"{topic} {sensor.unreadable}")
            else:  # a base says nothing of hazards in a rehearsal
                self._say(topic == profile.hazards, f"{topic} has no publisher")
        gap = max((b - a for a, b in pairwise(times)), default=seconds)
        rate = len(times) / seconds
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
        yield from self._examination.moving()
        if not self._failures:
            print("That is what the sensors say: check that you saw the same moves.", flush=True)


def main() -> int:
    """Run the checks."""
    return run_node("doctor", DriverOptions, Doctor, "robot")


if __name__ == "__main__":
    sys.exit(main())
