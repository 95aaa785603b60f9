"""The driver node: the body over a real base."""

import math
import os
import sys
import time

import numpy as np
from rclpy.node import Node
from std_msgs.msg import Bool, String

from table_robot.bases.arena import ArenaBase
from table_robot.bases.assembly import Surroundings, assemble
from table_robot.bases.base import CONTROL_PERIOD, Fault
from table_robot.bases.profile import load_base
from table_robot.bases.room import RealRoomBase
from table_robot.geometry import Pose
from table_robot.nav2.database import DockDatabase
from table_robot.options import DriverOptions
from table_robot.process import namespaces
from table_robot.protocol import contract, messages
from table_robot.ros.body_node import BodyNode
from table_robot.ros.frames import RobotFrames
from table_robot.ros.links import SerialLink, TopicLink
from table_robot.ros.process import run_node, steady_timer
from table_robot.ros.senders import Senders
from table_robot.ros.sensors import connect_sensors
from table_robot.ros.topics import ANY_PUBLISHER
from table_robot.safety.homing import Homing
from table_robot.safety.monitor import SafetyMonitor
from table_robot.safety.sharing import Sharing
from table_robot.safety.stops import Publishers
from table_robot.safety.watchdog import SILENCE, Watchdog

ARM_WITHIN = 60.0  # seconds; a base that answers later may no longer stand at the start
LAST_ZEROS = 0.1  # seconds
OTHER_DOCKS = (
    "a rehearsal has taught docks of its own, so start it before the driver, "
    "and end it before you drive a real base"
)


class Driver(BodyNode):
    """Nothing moves until the robot knows where it is, and is armed."""

    examines = False  # such a one homes the robot wherever it stands, and takes no requests

    def __init__(self, node: Node, options: DriverOptions) -> None:
        self.profile, task = load_base(options)
        profile = self.profile
        self._rehearsed = rehearsed = namespaces.is_taken("", namespaces.REHEARSAL)
        around = Surroundings(
            time.monotonic, time.time, self._send, np.random.default_rng(), rehearsed, threaded=True
        )
        database = DockDatabase(options, profile.frames.map)
        self.base, body, self._update = assemble(profile, database.added_to(task), options, around)
        base, self._sharing = self.base, Sharing(body, time.monotonic, options.serve)
        target = (
            os.path.realpath(profile.port)
            if profile.port
            else node.resolve_topic_name(profile.cmd_vel)
        )
        self._claim = namespaces.claim(target, "base")
        if not self._claim:
            raise ValueError(f"another driver is running on {target}")
        self.link = (
            SerialLink(profile, self.on_odometry)
            if profile.port
            else TopicLink(node, profile, self.on_odometry)
        )
        super().__init__(node, body, lambda: node.get_clock().now().nanoseconds)
        self.frames = RobotFrames(node, base) if isinstance(base, RealRoomBase) else None
        self.sensors = connect_sensors(node, base, self.frames.before_scan if self.frames else None)
        if self.frames and options.serve and not self.examines:
            from table_robot.ros.nav2_server import Nav2Server  # an arena needs no Numba

            # A dead-man could not stop a robot that Nav2 drives.
            names, find = options.nav2_namespace or "/", self.frames.listener.find
            Nav2Server(self, database, names, profile.frames.base, find, not profile.deadman)
        self.monitor = SafetyMonitor(body, profile, time.monotonic)
        self.watchdog = Watchdog(profile, target, node.get_fully_qualified_name())
        self._homing: Homing | None = None  # a room's map needs no record of the last run
        if isinstance(base, ArenaBase):
            self._homing = Homing(base, base.task.start.pose, options.new_run)
        self.unready: Fault | None = Fault("no_base", "starting")
        self._patience = math.inf if options.serve else ARM_WITHIN  # arming it moves nothing
        self._arm_at_start, self._arm_by = options.arm, time.monotonic() + self._patience
        self._ticked_at, self._end_at = time.monotonic(), math.inf
        Senders(node, "deadman").subscribe(
            Bool, lambda message, senders: self.on_deadman(message.data, senders), ANY_PUBLISHER
        )
        self._drives_rehearsal = False  # as found on arming
        if rehearsed and profile.deadman:
            node.create_subscription(
                Bool, contract.REHEARSED_DEADMAN, self._on_rehearsed_deadman, ANY_PUBLISHER
            )
        node.create_subscription(String, contract.HEARTBEAT, self._on_heartbeat, messages.RELIABLE)
        steady_timer(node, CONTROL_PERIOD, self._on_period)

    def on_odometry(self, pose: Pose, linear: float, angular: float, stamp: float) -> None:
        """Take a sample from the link."""
        self.base.on_odometry(pose, linear, angular, stamp)
        if self._homing:
            self._homing.on_odometry()
        if self.frames:
            self.frames.on_odometry(pose)
        if self.base.located:
            self.publish_odometry(self.body.read())

    def arm(self) -> None:
        self._arm_at_start = False
        if self.unready:
            raise self.unready
        if self.body.fault:
            self.stops.check_heard()
            if self.frames and bool(self.link.identify().rehearsal) != self._rehearsed:
                raise Fault("no_base", OTHER_DOCKS)
            if self._rehearsed and self.profile.deadman:
                self._drives_rehearsal = bool(self.link.identify().rehearsal)
            self.monitor.reset()
        super().arm()

    def disarm(self) -> None:
        self._arm_at_start = False
        super().disarm()

    def home(self) -> None:
        if not self.body.fault:
            raise Fault("armed", "disarm the robot before homing it")
        self._arm_by = time.monotonic() + self._patience
        if not self._homing:
            return self.base.home()
        try:
            self._homing.on_request(self.link.identify())
        except OSError as error:
            self.node.get_logger().warning(f"where this run ends cannot be recorded: {error}")

    def on_stop(self, fault: Fault) -> None:
        self._arm_at_start = False
        super().on_stop(fault)

    def on_answer(self, action: int, step_id: int) -> None:
        self.monitor.on_answer(action, step_id)

    def on_bad_command(self, fault: Fault) -> None:
        self._halt(fault)

    def on_deadman(self, pressed: bool, senders: Publishers) -> None:
        if pressed and len(senders) > 1:
            self.node.get_logger().warning(
                "this ROS cannot tell the dead-man's publishers apart: leave only one running",
                throttle_duration_sec=15.0,
            )
        self.monitor.on_deadman(pressed and len(senders) <= 1, senders)
        self.monitor.check()

    def status(self) -> dict[str, object]:
        return {
            "homed": self.base.located,
            "uncertainty": round(self.body.read().uncertainty, 4),
            "deadman": "released" if self.monitor.released else "ok",
        }

    def stop(self, why: str) -> None:
        if self._end_at == math.inf:
            self._end_at, self._arm_at_start = time.monotonic() + LAST_ZEROS, False
            self.body.halt(Fault(why.lower(), "the driver was told to end"))
            self.tick()
        self.done = time.monotonic() > self._end_at

    def close(self) -> None:
        try:
            self.body.halt(self.body.fault or Fault("disarmed", "the driver has ended"))
            self.link.close()
            if self.done and self._homing:
                moved = f"the {self.node.get_name()} has moved the robot"
                self._homing.end(time.monotonic(), moved if self.examines else "")
        finally:
            self.watchdog.close()

    def _send(self, linear: float, angular: float) -> None:
        if self._sharing.may_send():
            self.link.send(linear, angular)

    def _halt(self, fault: Fault) -> None:
        if not self.body.fault:
            self.body.halt(fault)

    def _on_rehearsed_deadman(self, message: Bool) -> None:
        """A rehearsal that runs beside a real base must never hold that one's dead-man."""
        if self._drives_rehearsal:
            self.monitor.on_deadman(message.data, namespaces.REHEARSAL)

    def _on_heartbeat(self, message: String) -> None:
        try:
            self.monitor.on_heartbeat(message.data)
        except Fault as fault:
            self._halt(fault)

    def _on_period(self) -> None:
        now = time.monotonic()
        if (gap := now - self._ticked_at) > SILENCE and self.body.busy:
            self._halt(Fault("overrun", f"the driver was held up for {gap:.1f} s"))
        self._ticked_at, self.unready = now, None
        for sensor in self.sensors.values():
            sensor.connect()
        checks = [
            self.link.poll,
            lambda: self._sharing.check(self.link.rival),
            lambda: self.watchdog.beat(self.body.engaged, self.link.clock_offset),
        ]
        if self.body.fault:
            checks += [self.link.check_reached, self.stops.check_heard, self.watchdog.check_ready]
        for check in checks:
            try:
                check()
            except Fault as fault:
                self.unready = self.unready or fault
        if self.unready:
            self._halt(self.unready)
        if self._arm_at_start and not (self._homing and self._homing.awaits_person):
            self._try_to_arm()
        self._update()
        self.body.yielding = self._sharing.yielding
        self.monitor.check()
        self.tick()
        if not self.body.moving:
            self.base.drive(0.0, 0.0)

    def trouble(self) -> Fault | None:
        """Why the base, its sensors or the safety inputs are not ready, if they are not."""
        try:
            self.base.check_sensors()
        except Fault as fault:
            return self.unready or fault
        return self.unready

    def _try_to_arm(self) -> None:
        """`--arm` waits until all is ready and the robot is homed, and then is tried once."""
        try:
            if trouble := self.trouble():
                raise trouble
            identity = self.link.identify()
            if not self._homing:
                self.base.check()
        except Fault as fault:
            self.node.get_logger().info(f"waiting to arm: {fault}", throttle_duration_sec=5.0)
            if self.frames and self.body.fault and self.body.fault.reason != fault.reason:
                self.body.fault = fault  # so that `state` and the console say what it waits for
            if time.monotonic() > self._arm_by:
                self.on_stop(Fault(fault.reason, f"{fault.detail}; gave up arming"))
            return
        try:
            if self._homing and not self.base.located:
                self._homing.unasked(identity)
            else:
                self.arm()
        except Fault as fault:
            self.body.halt(fault)


def main() -> int:
    """Run the driver node."""
    return run_node("driver", DriverOptions, Driver, "robot")


if __name__ == "__main__":
    sys.exit(main())
