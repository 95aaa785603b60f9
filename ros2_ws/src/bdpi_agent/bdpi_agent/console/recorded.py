"""Watching a replay."""

import math
import time

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped
from rclpy.node import Node
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Float64MultiArray

from bdpi_agent.console import status
from bdpi_agent.console.board import Board
from bdpi_agent.console.watching import Watcher
from bdpi_agent.ros import topics
from table_robot.protocol import contract, messages

SPEEDS = [0.5, 1, 4, 16]
SILENCE = 1.0  # seconds


class ReplayWatcher(Watcher):
    """A bag of ours also shows the scan, the dock that was aimed at, and who drove."""

    def __init__(self, node: Node, board: Board) -> None:
        super().__init__(node, board)
        self._position: tuple[float, float, float] | None = None
        self._heard_at, self._by, self._dock = -math.inf, "", ""
        self._trail: object = None
        self._scan, self._scanner = LaserScan(), PoseStamped()
        self._listen(Float64MultiArray, topics.POSITION, self._on_position)
        self._listen(Float64MultiArray, topics.TRAIL, self._on_trail)
        self._listen(DiagnosticArray, contract.MOTION_RESULT, self._on_result)
        self._listen(PoseStamped, contract.MOTION_SCANNER, lambda m: self._pair(self._scan, m))
        self._listen(LaserScan, contract.MOTION_SCAN, lambda m: self._pair(m, self._scanner))

    def _status(self, now: float) -> status.Status:
        if not self._position or now - self._heard_at > SILENCE:
            return status.READING
        return status.of_replay(*self._position, self._by, self._dock)

    def _verbs(self) -> list[str]:
        return ["seek", "pace"] if self._position else []

    def _on_position(self, message: Float64MultiArray) -> None:
        seconds, duration, speed = message.data
        self._position, self._heard_at = (seconds, duration, speed), time.monotonic()
        self._board.post(
            source=f"Replay in {self._node.get_namespace()}",
            replay=[round(seconds, 2), round(duration, 2)],
            pace=speed,
            paces=SPEEDS,
        )

    def _on_trail(self, message: Float64MultiArray) -> None:
        if message.data != self._trail:
            self._trail, poses = message.data, np.reshape(message.data, (-1, 3)).round(4).tolist()
            self._board.set_path(poses, self._reach)
            self._board.post(pose=poses[-1] if poses else None)

    def _on_result(self, message: DiagnosticArray) -> None:
        values = {pair.key: pair.value for pair in message.status[0].values}
        self._by, self._dock = values["by"], values.get("dock", "")
        self._board.post(goal=self._dock)

    def _pair(self, scan: LaserScan, scanner: PoseStamped) -> None:
        self._scan, self._scanner = scan, scanner
        if scan.header.stamp == scanner.header.stamp:
            pose = contract.read_pose(scanner.pose)
            self._on_points(messages.points_message(0, scan, pose, height=0.0))
