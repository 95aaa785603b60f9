"""From the public topics to the board: what a live run and a replay have in common."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import String

from bdpi_agent.console import scene, status
from bdpi_agent.console.board import Board
from table_robot.protocol import contract, messages
from table_robot.settings.validation import explain
from table_robot.task.file import Task, parse_task

# Best effort, so that no publisher ever waits for the console or sends anything twice.
LAST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
MOST_POINTS = 720  # of a scan or a route
CARRIED = 0.5  # metres between two poses, where the task has no steps to tell by
CARRIED_STEPS, CARRIED_AT_LEAST = 3, 0.05  # and where it has


class Watcher(ABC):
    """Call `look` about as often as the page is drawn."""

    def __init__(self, node: Node, board: Board) -> None:
        self._node, self._board, self._reach = node, board, CARRIED
        self._headline = status.Headline()
        self._listen(String, contract.TASK, self._on_task, messages.NEWEST)
        board.post(world=scene.describe(None), source=node.get_namespace(), curve=None)
        board.post(status=status.STARTING.shown(), can=[])

    def look(self) -> None:
        """Bring the board up to date."""
        now, editing = time.monotonic(), ["check", "save"] if self._board.task else []
        shown = self._headline.offer(self._status(now), now).shown()
        self._board.post(status=shown, can=editing + self._verbs())

    @abstractmethod
    def _status(self, now: float) -> status.Status:
        """What is going on."""

    @abstractmethod
    def _verbs(self) -> list[str]:
        """What this kind of run can be asked."""

    def _listen(
        self, kind: Any, topic: str, take: Callable[[Any], None], qos: QoSProfile = LAST
    ) -> None:
        """Anyone may publish on a topic, and a bad message must not end the run."""

        def guarded(message: Any) -> None:
            try:
                take(message)
            except (ValueError, LookupError) as error:
                warning = f"ignored a message on {topic}: {explain(error)[:200]}"
                self._node.get_logger().warning(warning, throttle_duration_sec=30.0)

        messages.subscribe(self._node, kind, topic, guarded, qos)

    def _on_task(self, message: String) -> None:
        self._board.task = task = parse_task(message.data, "the body's task")
        if isinstance(task, Task):
            step = max(abs(action.forward) for action in task.actions)
            self._reach = max(CARRIED_STEPS * step, CARRIED_AT_LEAST)
        self._board.post(world=scene.describe(task))

    def _on_points(self, message: PointCloud2) -> None:
        points = np.frombuffer(message.data, "<f4").reshape(-1, message.point_step // 4)
        self._board.post(scan=thinned(points[:, :2]))


def thinned(points: Any) -> list[list[float]]:
    """No more of these points than a page can show, to the millimetre."""
    points = points[np.isfinite(points).all(1)]
    return points[:: len(points) // MOST_POINTS + 1].astype(float).round(3).tolist()
