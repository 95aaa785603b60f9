"""Saying how a body stands: in the log, on `/diagnostics` and on `state`."""

from collections.abc import Callable
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.node import Node
from std_msgs.msg import String

from table_robot.bases.base import Fault
from table_robot.control.common import AnyBody
from table_robot.protocol import contract, messages
from table_robot.protocol.state import BodyState
from table_robot.ros.process import steady_timer

REMIND_EVERY = 15.0  # seconds


class BodyStatus:
    """A change of fault is told at once. `diagnostics` and `state` give further values."""

    def __init__(
        self,
        node: Node,
        body: AnyBody,
        stamp: Callable[[], int],
        diagnostics: Callable[[], dict[str, object]],
        state: Callable[[], dict[str, Any]],
    ) -> None:
        self._node, self._body, self._stamp = node, body, stamp
        self._further_diagnostics, self._further_state = diagnostics, state
        self._diagnostics = messages.publisher(node, DiagnosticArray, "/diagnostics")
        self._state = messages.publisher(node, String, contract.STATE, messages.NEWEST)
        self._reported: Fault | None = None
        steady_timer(node, 1.0, self._publish_diagnostics)
        steady_timer(node, REMIND_EVERY, self._remind)

    def tell_of_fault(self) -> None:
        """If the body has been armed or stopped since the last call."""
        if self._body.fault is not self._reported:
            self._reported = self._body.fault
            self._node.get_logger().warning(str(self._body.fault or "armed"))
            self._publish_diagnostics()
            self.publish_state()

    def publish_state(self) -> None:
        """What the body is doing, and why."""
        body, fault = self._body, self._body.fault
        values: dict[str, Any] = {"armed": not fault, "why": body.why, "by": body.by}
        values["activity"] = "returning" if body.going_back else "docking"
        if fault:
            values |= {"activity": "stopped", "reason": fault.reason, "detail": fault.detail}
        state = BodyState(**values | self._further_state())
        self._state.publish(String(data=state.model_dump_json()))

    def _remind(self) -> None:
        if self._body.fault:
            self._node.get_logger().warning(f"{self._body.fault}; `bdpi teleop` can home and arm")

    def _publish_diagnostics(self) -> None:
        fault = self._body.fault
        level = DiagnosticStatus.ERROR if fault else DiagnosticStatus.OK
        if fault and fault.reason == "disarmed":
            level = DiagnosticStatus.WARN
        values = {
            "armed": not fault,
            "reason": fault.reason if fault else "",
            **self._further_diagnostics(),
        }
        name, stamp = self._node.get_fully_qualified_name(), messages.stamp(self._stamp())
        message = messages.status_message(stamp, name, level, str(fault or "armed"), values.items())
        self._diagnostics.publish(message)
