"""A rehearsal and a driver as real processes, with the probe in the agent's place."""

import time

import psutil
from diagnostic_msgs.msg import DiagnosticArray
from nav_msgs.msg import Odometry
from std_msgs.msg import Bool, Int64MultiArray

from helpers.probe import statuses
from helpers.processes import wait_for
from helpers.runs import task_file
from table_robot.protocol import messages

LONG_STEP = [{"name": "left", "turn": 0.1}, {"name": "on", "forward": 1.0}]


class Rig:
    """Its one forward step takes seconds, so that a fault always meets a moving robot."""

    def __init__(
        self,
        processes,
        probe,
        base="turtlebot3",
        lines="",
        start=None,
        hold_deadman=False,
        **options,
    ):
        self.probe, folder = probe, processes.folder
        self.profile = folder / "base.yaml"
        port = f"port: {folder / 'port'}\n" if base == "whill" else ""
        self.profile.write_text(f"extends: {base}\n{port}{lines}")
        wide = {"width": 20, "margin": 3}
        self.task = task_file(folder, "floor", arena=wide, actions=LONG_STEP, max_speed=0.1)
        self._common = {"base": self.profile, "task": self.task}
        self._processes, self.truth = processes, []
        probe.node.create_subscription(
            Odometry,
            "/rehearsal/truth",
            lambda m: self.truth.append((time.monotonic(), m)),
            messages.RELIABLE,
        )
        self.rehearsal = processes.node(
            "rehearsal",
            "rehearsal",
            latency=0.0,
            hold_deadman=hold_deadman,
            **self._common,
            **({"port": folder / "port"} if port else {}),
        )
        wait_for(lambda: self.truth)
        self.results, self._diagnostics = (
            probe.results("robot"),
            probe.watch(DiagnosticArray, "/diagnostics"),
        )
        self.held = True
        if base == "whill" and not hold_deadman:
            deadman = probe.node.create_publisher(Bool, "/robot/deadman", messages.RELIABLE)
            probe.repeat(deadman, lambda: Bool(data=True) if self.held else None)
        self._start = start
        self.start_driver(**options)

    def start_driver(self, **options):
        """As a node of its own, or else through `start`, which is given the base and the task."""
        if self._start:
            self.driver = self._start("--base", self.profile, "--task", self.task)
        else:
            self.driver = self._processes.node("driver", "robot", **self._common, **options)
        self.command = self.probe.publisher(Int64MultiArray, "/robot/motion/command")

    @property
    def reason(self):
        return ([{}, *statuses(self._diagnostics, "/robot/driver")])[-1].get("reason")

    @property
    def speed(self):
        """The velocity that the base is obeying."""
        twist = self.truth[-1][1].twist.twist
        return abs(twist.linear.x) + abs(twist.angular.z)

    def kill_driver_and_watchdog(self):
        """Of a driver that a command has started. Neither gets to notice the other's end."""
        family = psutil.Process(self.driver.pid).children(recursive=True)
        (watchdog,) = (each for each in family if "watchdog" in " ".join(each.cmdline()[:3]))
        both = watchdog.parent(), watchdog
        for act in (psutil.Process.suspend, psutil.Process.kill):
            for each in both:
                act(each)

    def send(self, *data):
        self.command.publish(Int64MultiArray(data=data))

    def drive(self):
        """Home, arm and start the long step."""
        known = len(self.results)
        wait_for(lambda: self.probe.call("/robot/home").success)
        wait_for(lambda: self.probe.call("/robot/arm").success)
        wait_for(
            lambda: (
                len(self.results) > known
                and self.results[max(self.results)].outcome.value == "start"
            )
        )
        self.send(1, max(self.results))
        wait_for(lambda: self.speed > 0.05)

    def seconds_to_stop(self, act):
        """From `act` until the base obeys a velocity of zero. The step would last 10 s."""
        assert self.speed
        began = time.monotonic()
        act()
        wait_for(lambda: not self.speed, 5)
        moving = max(
            when
            for when, m in list(self.truth)
            if m.twist.twist.linear.x or m.twist.twist.angular.z
        )
        return next(when for when, _ in list(self.truth) if when > moving) - began
