"""The agent node: it learns whichever task the body in its namespace announces."""

import sys
import time
import uuid
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Header, Int64MultiArray, String

from bdpi_agent.bags.recorder import Recorder
from bdpi_agent.options import AgentOptions
from bdpi_agent.ros.display import Display
from bdpi_agent.runs import layout
from bdpi_agent.runs.identity import differences
from bdpi_agent.training.agent import Agent
from bdpi_agent.training.assembly import assemble
from bdpi_agent.training.progress import Progress
from table_robot.protocol import contract, messages
from table_robot.protocol.contract import Result
from table_robot.protocol.state import BodyState
from table_robot.ros.process import Shell, run_node, steady_timer
from table_robot.task.file import AnyTask, parse_task
from table_robot.task.room import RoomTask

try:
    from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
except ImportError:  # Humble
    from rclpy.qos_event import PublisherEventCallbacks, SubscriptionEventCallbacks

LAST_RESULT_WAIT = 0.5  # seconds that a stopping agent waits for the step under way
HEARTBEAT_EVERY, QUIET = 0.05, 0.5  # seconds
SILENCE = 5.0  # seconds without a result, after which the agent says that it waits
REPEATED = 2  # results that a waiting body sends again and again, and that are recorded once
SCANS = {contract.MOTION_SCANNER: PoseStamped, contract.MOTION_SCAN: LaserScan}


class AgentNode(Shell):
    """Answers each result first, and then updates while the body moves."""

    _agent: Agent  # once the body has announced its task

    def __init__(self, node: Node, options: AgentOptions) -> None:
        self._node, self._options = node, options
        self._task: AnyTask | None = None
        self._announced: tuple[AnyTask, String] | None = None
        self._body: BodyState | None = None  # only in a room
        self._recorder: Recorder | None = None
        self._pairing = contract.ResultPairing()
        self._taken: deque[int] = deque(maxlen=REPEATED)  # the stamps of the newest results
        self._heard_at, self._stop_by = time.monotonic(), float("inf")
        self._stepped_at = self._stated_at = self._heard_at
        self._command = self._publisher(Int64MultiArray, contract.COMMAND)
        self._display = Display(self._publisher)
        self._diagnostics = self._publisher(DiagnosticArray, "/diagnostics")
        self._heartbeat = self._publisher(String, contract.HEARTBEAT)
        node.create_subscription(String, contract.TASK, self._on_task, messages.LATCHED)
        self._answer = Int64MultiArray(data=[0, 0])  # filled in for each step
        self._name = String(data=uuid.uuid4().hex)
        steady_timer(node, HEARTBEAT_EVERY, self._on_timer)
        steady_timer(node, 1.0, self._publish_diagnostics)

    def stop(self, why: str) -> None:
        self._stop_by = min(self._stop_by, time.monotonic() + LAST_RESULT_WAIT)
        if self._task:
            self._agent.answering = False
        self.done = not self._task or not self._agent.awaited or time.monotonic() > self._stop_by

    def close(self) -> None:
        if self._recorder:
            self._recorder.close()
            if self._recorder.error:
                self._node.get_logger().error(self._recorder.error)
        if self._task:
            self._trainer.close()
            self._progress.close()

    def _publisher(self, kind: Any, topic: str) -> Any:
        """Without handlers for QoS events, which the executor would poll on every turn.

        If the QoS of a topic does not match, the node at its other end still warns.
        """
        events = PublisherEventCallbacks(use_default_callbacks=False)
        return self._node.create_publisher(kind, topic, messages.RELIABLE, event_callbacks=events)

    def _subscribe(self, kind: Any, topic: str, take: Callable[[bytes], None], qos: Any) -> None:
        """Likewise. Messages come serialised, as the recorder needs them."""
        events = SubscriptionEventCallbacks(use_default_callbacks=False)
        self._node.create_subscription(kind, topic, take, qos, event_callbacks=events, raw=True)

    def _on_task(self, message: String) -> None:
        task = parse_task(message.data, "the body's task")
        if self._task:
            if changes := differences(self._task, task):
                raise ValueError(f"the body has changed its task; in this run {changes}")
            if isinstance(task, RoomTask) and task != self._task:  # its docks, boxes or map
                self._task = self._agent.run.task = task
                self._record(contract.TASK, serialize_message(message))
        elif isinstance(task, RoomTask):  # whether it serves decides how the agent may act
            if not self._announced:
                self._subscribe(String, contract.STATE, self._on_state, messages.NEWEST)
            self._announced = task, message
        else:
            self._open(task, message)

    def _on_state(self, data: bytes) -> None:
        body = BodyState.model_validate_json(deserialize_message(data, String).data)
        if body.serving:  # it has no results until it is asked to dock
            self._stated_at = time.monotonic()
        if not self._body:
            assert self._announced
            self._body = body
            self._open(*self._announced)
        elif body.serving != self._body.serving:
            raise ValueError("the body has changed between practice and service: start again")

    def _open(self, task: AnyTask, message: String) -> None:
        options, namespace = self._options, self._node.get_namespace()
        run, self._trainer = assemble(options, task, self._body, namespace)
        self._agent = Agent(run, task, options.steps)
        self._progress, self._task = Progress(run, self._agent.trail), task
        self._heard_at, self.done = time.monotonic(), self._agent.finished
        # The executor serves subscriptions in this order, so a result goes before mere recording.
        self._subscribe(Odometry, contract.MOTION_ODOM, self._on_pose, messages.LATCHED)
        self._subscribe(DiagnosticArray, contract.MOTION_RESULT, self._on_values, messages.LATCHED)
        if not (options.no_record or self.done):
            self._recorder = Recorder(run.folder / layout.BAG, namespace)
            self._recorder.add(contract.TASK, serialize_message(message))
            self._subscribe(Odometry, contract.ODOM, self._on_odometry, messages.RELIABLE)
            for topic, kind in SCANS.items() if isinstance(task, RoomTask) else ():
                self._subscribe(kind, topic, partial(self._record, topic), messages.RELIABLE)

    def _on_odometry(self, data: bytes) -> None:
        """It is only recorded, so no more is deserialised than the header that it begins with."""
        if self._agent.run.policy and time.monotonic() - self._stepped_at > SILENCE:
            return  # a serving robot stands for most of the day
        stamp = deserialize_message(data, Header).stamp
        self._record(contract.ODOM, data, stamp.sec * 10**9 + stamp.nanosec)

    def _on_pose(self, data: bytes) -> None:
        message = deserialize_message(data, Odometry)
        if (stamp := contract.nanoseconds(message)) not in self._taken:
            self._record(contract.MOTION_ODOM, data, stamp)
        if result := self._pairing.add_pose(stamp, contract.read_pose(message.pose.pose)):
            self._on_result(result, stamp)

    def _on_values(self, data: bytes) -> None:
        message = deserialize_message(data, DiagnosticArray)
        if (stamp := contract.nanoseconds(message)) not in self._taken:
            self._record(contract.MOTION_RESULT, data)
        if result := self._pairing.add_result(message):
            self._on_result(result, stamp)

    def _on_result(self, result: Result, stamp: int) -> None:
        run, self._heard_at = self._agent.run, time.monotonic()
        steps, repeated = run.steps, stamp in self._taken
        self._agent.on_result(result, stamp, partial(self._send, result.step_id, repeated))
        if self._agent.has_seen(result) and stamp not in self._taken:
            self._taken.append(stamp)
        self._trainer.on_steps(run.steps - steps)
        self._show()
        self.done = self._agent.finished

    def _send(self, step_id: int, repeated: bool, action: int) -> None:
        self._answer.data[0], self._answer.data[1] = action, step_id
        self._command.publish(command := serialize_message(self._answer))
        if not repeated:
            self._record(contract.COMMAND, command)
            self._stepped_at = self._heard_at

    def _record(self, topic: str, data: bytes, stamp: int | None = None) -> None:
        if self._recorder:
            self._recorder.add(topic, data, stamp)

    def _on_timer(self) -> None:
        if self._task:
            self._trainer.on_steps(0)
            if time.monotonic() - self._heard_at > QUIET:
                self._show()
            if self._options.realtime:
                self._heartbeat.publish(self._name)

    def _show(self) -> None:
        """Done just after an answer, or when all is quiet, so that no result waits for it."""
        self._progress.show()
        self._display.show(self._agent, self._progress)

    def _publish_diagnostics(self) -> None:
        node, level = self._node, DiagnosticStatus.OK
        text = self._progress.line() if self._task else "starting"
        if time.monotonic() - max(self._heard_at, self._stated_at) > SILENCE:
            level, text = DiagnosticStatus.WARN, f"waiting for a body in {node.get_namespace()}"
            node.get_logger().warning(text, throttle_duration_sec=30.0)
        error = self._trainer.error if self._task else ""
        if error := (self._recorder and self._recorder.error) or error:
            level, text = DiagnosticStatus.ERROR, error
            node.get_logger().error(text, throttle_duration_sec=60.0)
        values = self._progress.values().items() if self._task else ()
        stamp, name = node.get_clock().now().to_msg(), node.get_fully_qualified_name()
        self._diagnostics.publish(messages.status_message(stamp, name, level, text, values))


def main() -> int:
    """Run the agent node."""
    return run_node("agent", AgentOptions, AgentNode, "sim")


if __name__ == "__main__":
    sys.exit(main())
