"""`bdpi rehearse`: a rehearsed base on the topics or the serial line of its profile."""

import sys
import time
from pathlib import Path
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from table_robot.bases.base import CONTROL_PERIOD
from table_robot.bases.profile import load_base
from table_robot.options import RehearsalOptions
from table_robot.process import namespaces
from table_robot.protocol import contract, messages
from table_robot.ros.process import Shell, run_node, steady_timer
from table_robot.ros.topics import ANY_PUBLISHER
from table_robot.safety.deadman import RELEASED_AFTER
from table_robot.task.file import Task
from table_sim.rehearsal.arena import RehearsedArena
from table_sim.rehearsal.base import RehearsedBase, Report
from table_sim.rehearsal.chair import Chair
from table_sim.rehearsal.sensor_topics import SensorTopics

TRUTH = "truth"


class Rehearsal(Shell):
    """It also publishes what the sensors say and, on `truth`, the true pose and the command."""

    def __init__(self, node: Node, options: RehearsalOptions) -> None:
        self._node, (profile, task) = node, load_base(options)
        self._claim = namespaces.claim("", namespaces.REHEARSAL)
        if not self._claim:
            raise ValueError("another rehearsal is running")
        if isinstance(task, Task):
            base: RehearsedBase = RehearsedArena(profile, task, options, 0.0)
        else:
            from table_sim.rehearsal.room import RehearsedRoom  # an arena needs no Numba

            base = RehearsedRoom(profile, task, options, 0.0)
        self._base, self._sensors = base, SensorTopics(node, profile, task, base.robot)
        base.epoch = time.time() + options.clock_offset  # only now, as loading takes a while
        self._began, self._crashed = time.monotonic(), False
        self._chair: Chair | None = None
        habits = profile.rehearsal
        if profile.port:
            self._chair = Chair(
                base, profile.limits.track, Path(options.port) if options.port else None
            )
            self._line = namespaces.claim(self._chair.device, namespaces.REHEARSAL)
            where = f"--port {options.port or self._chair.device}"
        else:
            qos = ANY_PUBLISHER if habits.best_effort else messages.RELIABLE
            self._odom = node.create_publisher(Odometry, profile.odom, qos)
            kind = TwistStamped if habits.stamped else Twist
            node.create_subscription(kind, profile.cmd_vel, self._on_command, qos)
            where = f"{profile.cmd_vel} and {profile.odom}"
        self._odom_frame = profile.frames.odom
        self._truth = node.create_publisher(Odometry, TRUTH, messages.RELIABLE)
        node.create_service(Trigger, "carry_to_start", self._carry_to_start)
        node.create_service(Trigger, "toggle_odometry", self._toggle_odometry)
        self._silent = False
        steady_timer(node, CONTROL_PERIOD / 4, self._keep_up)
        print(
            f"posing as {options.base} on {where}; --localiser {self._sensors.poses_topic}",
            flush=True,
        )
        if options.hold_deadman:
            deadman = messages.publisher(node, Bool, contract.REHEARSED_DEADMAN)
            steady_timer(node, RELEASED_AFTER / 4, lambda: deadman.publish(Bool(data=True)))
        elif profile.deadman:
            print("it moves only while its dead-man is held, as by --hold-deadman", flush=True)

    def close(self) -> None:
        if self._chair:
            self._chair.close()
        self._base.world.close()

    def _on_command(self, message: Any) -> None:
        stamped = isinstance(message, TwistStamped)
        twist, stamp = (
            (message.twist, contract.nanoseconds(message) / 1e9) if stamped else (message, None)
        )
        self._base.command(twist.linear.x, twist.angular.z, stamp)

    def _carry_to_start(self, _: Any, response: Any) -> Any:
        self._base.carry_to(self._base.start())
        response.success = True
        return response

    def _toggle_odometry(self, _: Any, response: Any) -> Any:
        self._silent, response.success = not self._silent, True
        return response

    def _keep_up(self) -> None:
        world = self._base.world
        if self._chair:
            had = self._chair.rider_has_joystick
            self._chair.listen()
            if self._chair.rider_has_joystick != had:
                print(
                    "the joystick is disabled" if had else "the rider has the joystick", flush=True
                )
        while world.now() + CONTROL_PERIOD <= time.monotonic() - self._began:
            for report in self._base.advance():
                self._publish(report)
            truth = messages.odometry_message()
            messages.write_odometry(truth, time.time_ns(), world.read().pose, *self._base.velocity)
            self._truth.publish(truth)
            if world.crashed and not self._crashed:
                self._node.get_logger().error("the robot has fallen or hit something")
            self._crashed = world.crashed

    def _publish(self, report: Report) -> None:
        stamp = round(report.stamp * 1e9)
        self._sensors.publish(report)
        if self._silent:
            return
        if self._chair:
            self._chair.tell(report)
            return
        message = messages.odometry_message(self._odom_frame)
        messages.write_odometry(message, stamp, report.odometry, report.linear, report.angular)
        self._odom.publish(message)


def main() -> int:
    """Run the rehearsal node."""
    return run_node("rehearsal", RehearsalOptions, Rehearsal, "rehearsal")


if __name__ == "__main__":
    sys.exit(main())
