"""The body's side of the contract, which the simulator and the driver share."""

import time
from collections import deque
from collections.abc import Callable
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from nav_msgs.msg import Odometry
from rclpy.node import Node
from std_msgs.msg import Bool, Int64MultiArray, String
from std_srvs.srv import Trigger

from table_robot import wire
from table_robot.base import Fault
from table_robot.body import Body, Result
from table_robot.ros import contract
from table_robot.ros.process import Shell, steady_timer

REPEAT_AFTER = 0.2  # seconds without a command, after which the newest result is sent again


class BodyNode(Shell):
    """Publishes a body's results, and hands it commands. `now` gives stamps, in nanoseconds."""

    def __init__(self, node: Node, body: Body, now: Callable[[], int]) -> None:
        self.node, self.body, self._now = node, body, now
        self._odom = node.create_publisher(Odometry, wire.ODOM, contract.RELIABLE)
        self._pose = node.create_publisher(Odometry, wire.MOTION_ODOM, contract.LATCHED)
        self._result = node.create_publisher(DiagnosticArray, wire.MOTION_RESULT, contract.LATCHED)
        self._diagnostics = node.create_publisher(
            DiagnosticArray, "/diagnostics", contract.RELIABLE
        )
        self._running, self._at_rest = contract.odometry_message(), contract.odometry_message()
        self._newest: deque[tuple[int, Result]] = deque(maxlen=2)
        self._sent_at = 0.0
        self._reported: Fault | None = None
        self._stops: set[str] = set()  # the safety inputs that are on

        task = node.create_publisher(String, wire.TASK, contract.LATCHED)
        task.publish(String(data=body.task.to_yaml()))
        node.create_subscription(Int64MultiArray, wire.COMMAND, self._on_command, contract.RELIABLE)
        for name in ("estop", "hazard"):
            node.create_subscription(Bool, name, self._stop_input(name), contract.RELIABLE)
        for name, act in (("arm", self.arm), ("disarm", self.disarm), ("home", self.home)):
            node.create_service(Trigger, name, self._service(act))
        steady_timer(node, REPEAT_AFTER / 2, self._repeat)
        steady_timer(node, 1.0, self._publish_diagnostics)

    def changed(self) -> None:
        """Called after each input that the body may want to act on."""

    def arm(self) -> None:
        """Allow motion."""
        for name in self._stops:
            raise Fault(name, "the input is still on")
        self.body.arm()

    def disarm(self) -> None:
        """Forbid motion."""
        self.body.halt(Fault("disarmed", "on request"))

    def home(self) -> None:
        """The robot stands at the start. A simulated one is put there whenever it needs to be."""

    def tick(self) -> None:
        """Run the body for one control period, and publish what comes of it."""
        for result in self.body.tick():
            # Stamps pair the two halves of a result, so no two results share one.
            stamp = max(self._now(), self._newest[-1][0] + 1 if self._newest else 0)
            self._newest.append((stamp, result))
            self._publish_result(stamp, result)
        if self.body.fault is not self._reported:
            self._reported = self.body.fault
            self.node.get_logger().warning(str(self.body.fault or "armed"))
            self._publish_diagnostics()

    def publish_odometry(self) -> None:
        """Publish the running pose."""
        reading, message = self.body.base.read(), self._running
        message.header.stamp = contract.stamp(self._now())
        contract.write_pose(message.pose.pose, reading.pose)
        message.twist.twist.linear.x = float(reading.linear)
        message.twist.twist.angular.z = float(reading.angular)
        self._odom.publish(message)

    def _publish_result(self, stamp: int, result: Result) -> None:
        self._at_rest.header.stamp = contract.stamp(stamp)
        contract.write_pose(self._at_rest.pose.pose, result.pose)
        self._pose.publish(self._at_rest)
        self._result.publish(contract.result_message(self._at_rest.header.stamp, result))
        self._sent_at = time.monotonic()

    def _repeat(self) -> None:
        """Recover from a lost message. A start comes with the end of the episode before it."""
        if self._newest and not self.body.busy and time.monotonic() - self._sent_at > REPEAT_AFTER:
            for stamp, result in self._newest:
                if result.outcome.ends_episode or result is self._newest[-1][1]:
                    self._publish_result(stamp, result)

    def _on_command(self, message: Int64MultiArray) -> None:
        try:
            if len(message.data) not in (1, 2):
                raise Fault("bad_command", f"{len(message.data)} numbers, not [action, step_id]")
            self.body.command(message.data[0], message.data[1] if message.data[1:] else None)
        except Fault as fault:
            self.node.get_logger().warning(f"ignored: {fault}", throttle_duration_sec=1.0)
        self.changed()

    def _stop_input(self, name: str) -> Callable[[Bool], None]:
        def on_message(message: Bool) -> None:
            if not message.data:
                self._stops.discard(name)
            elif name not in self._stops:
                self._stops.add(name)
                self.body.halt(Fault(name, "the input is on"))
                self.changed()

        return on_message

    def _service(self, act: Callable[[], None]) -> Callable[[Any, Any], Any]:
        def on_request(_: Any, response: Any) -> Any:
            try:
                act()
                response.success = True
            except Fault as fault:
                response.message = str(fault)
            self.changed()
            return response

        return on_request

    def _publish_diagnostics(self) -> None:
        fault = self.body.fault
        level = DiagnosticStatus.ERROR if fault else DiagnosticStatus.OK
        if fault and fault.reason == "disarmed":
            level = DiagnosticStatus.WARN
        values = {"armed": not fault, "reason": fault.reason if fault else ""}
        name, stamp = self.node.get_fully_qualified_name(), contract.stamp(self._now())
        message = contract.status_message(stamp, name, level, str(fault or "armed"), values.items())
        self._diagnostics.publish(message)
