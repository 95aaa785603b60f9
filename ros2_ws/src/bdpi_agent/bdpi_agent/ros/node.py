"""The agent node: it learns whichever task the body in its namespace announces."""

import sys
import time

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from nav_msgs.msg import Odometry
from rclpy.node import Node
from std_msgs.msg import Int64MultiArray, String
from visualization_msgs.msg import MarkerArray

from bdpi_agent.agent import Agent
from bdpi_agent.options import AgentOptions
from bdpi_agent.progress import Progress
from bdpi_agent.ros.markers import markers
from bdpi_agent.runs.identity import differences
from bdpi_agent.runs.opening import Problem, open_run
from table_robot import wire
from table_robot.body import Result
from table_robot.ros import contract
from table_robot.ros.process import Shell, run_node, steady_timer
from table_robot.task import Task, parse_task

LAST_RESULT_WAIT = 0.5  # seconds that a stopping agent waits for the step under way
SILENCE = 5.0  # seconds without a result, after which the agent says that it waits


class AgentNode(Shell):
    """Answers each result first, and then updates while the body moves."""

    def __init__(self, node: Node, options: AgentOptions) -> None:
        self._node, self._options = node, options
        self._task: Task | None = None
        self._heard_at, self._stop_by = time.monotonic(), float("inf")
        self._command = node.create_publisher(Int64MultiArray, wire.COMMAND, contract.RELIABLE)
        self._markers = node.create_publisher(MarkerArray, "markers", contract.RELIABLE)
        self._diagnostics = node.create_publisher(
            DiagnosticArray, "/diagnostics", contract.RELIABLE
        )
        node.create_subscription(String, wire.TASK, self._on_task, contract.LATCHED)
        steady_timer(node, 0.125, self._on_timer)
        steady_timer(node, 1.0, self._publish_diagnostics)

    def stop(self, why: str) -> None:
        self._stop_by = min(self._stop_by, time.monotonic() + LAST_RESULT_WAIT)
        if self._task:
            self._agent.answering = False
        self.done = not self._task or not self._agent.awaited or time.monotonic() > self._stop_by

    def close(self) -> None:
        if self._task:
            self._agent.run.close()
            self._progress.close()

    def _on_task(self, message: String) -> None:
        task, options = parse_task(message.data, "the body's task"), self._options
        if self._task:
            if changes := differences(self._task, task):
                raise ValueError(f"the body has changed its task; in this run {changes}")
            return
        run = open_run(options, Problem.of(task), needs_policy=options.no_learn)
        run.learning = not options.no_learn
        run.learner.warm_up()
        self._agent = Agent(run, task, options.steps)
        self._progress, self._task = Progress(run, self._agent.trail), task
        self._heard_at, self.done = time.monotonic(), self._agent.finished
        pairing, subscribe = wire.ResultPairing(), self._node.create_subscription
        for kind, topic, add in (
            (Odometry, wire.MOTION_ODOM, pairing.add_odometry),
            (DiagnosticArray, wire.MOTION_RESULT, pairing.add_result),
        ):
            subscribe(
                kind, topic, lambda half, add=add: self._on_result(add(half)), contract.LATCHED
            )

    def _on_result(self, result: Result | None) -> None:
        if result is None:
            return
        run, self._heard_at = self._agent.run, time.monotonic()
        steps = run.steps
        if (action := self._agent.on_result(result)) is not None:
            self._command.publish(Int64MultiArray(data=[action, result.step_id]))
        if run.learning and run.steps > steps:
            run.learner.update()
        self.done = self._agent.finished

    def _on_timer(self) -> None:
        if self._task:
            self._agent.run.maintain()
            self._progress.show()
            if self._markers.get_subscription_count():
                self._markers.publish(markers(self._task, self._agent.trail))

    def _publish_diagnostics(self) -> None:
        node, level = self._node, DiagnosticStatus.OK
        text = self._progress.line() if self._task else "starting"
        if time.monotonic() - self._heard_at > SILENCE:
            level, text = DiagnosticStatus.WARN, f"waiting for a body in {node.get_namespace()}"
            node.get_logger().warning(text, throttle_duration_sec=30.0)
        values = self._progress.values().items() if self._task else ()
        stamp, name = node.get_clock().now().to_msg(), node.get_fully_qualified_name()
        self._diagnostics.publish(contract.status_message(stamp, name, level, text, values))


def main() -> int:
    """Run the agent node."""
    return run_node("agent", AgentOptions, AgentNode)


if __name__ == "__main__":
    sys.exit(main())
