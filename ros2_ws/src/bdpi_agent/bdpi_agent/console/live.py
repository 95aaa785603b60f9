"""Watching a simulator or a robot, and its agent."""

import math
import time
from typing import Any

import numpy as np
from nav_msgs.msg import Odometry, Path
from pydantic import TypeAdapter
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import String

from bdpi_agent.bags.decoding import odometry_row
from bdpi_agent.console import status
from bdpi_agent.console.board import Board
from bdpi_agent.console.watching import Watcher, thinned
from bdpi_agent.ros import topics
from table_robot.protocol import contract, messages
from table_robot.protocol.state import BodyState
from table_robot.task.file import Task

RECENT = QoSProfile(depth=256, reliability=ReliabilityPolicy.BEST_EFFORT)
BODY_SILENCE, AGENT_SILENCE = 1.0, 3.0  # seconds
REAL_TIME_PACES, LOCK_STEP_PACES = [0, 1, 2, 4], [0, 1, 4, 10, None]
OBJECT = TypeAdapter(dict[str, Any])


class _Unserved(ReentrantCallbackGroup):
    """The executor leaves this group's subscriptions alone."""

    def can_execute(self, entity: Any) -> bool:
        return False


class LiveWatcher(Watcher):
    """It keeps the newest state of each, and when that came."""

    def __init__(self, node: Node, board: Board) -> None:
        super().__init__(node, board)
        self._body: BodyState | None = None
        self._activity = ""  # the agent's
        self._body_at = self._agent_at = -math.inf
        # In lock step a thousand of these come in a second, so they are taken in batches.
        self._odometry = node.create_subscription(
            Odometry, contract.ODOM, lambda _: None, RECENT, callback_group=_Unserved(), raw=True
        )
        self._listen(String, contract.STATE, self._on_body, messages.NEWEST)
        self._listen(String, topics.STATE, self._on_agent)
        self._listen(String, topics.CURVE, self._on_curve)
        self._listen(PointCloud2, contract.SCAN_POINTS, self._on_points)
        self._listen(Path, contract.ROUTE, self._on_route)

    def look(self) -> None:
        self._take_poses()
        super().look()

    def _status(self, now: float) -> status.Status:
        if not self._body:
            return status.STARTING
        if now - self._body_at > BODY_SILENCE:
            return status.BUSY if self._body.simulated else status.SILENT
        return status.of_body(self._body, self._activity * (now - self._agent_at < AGENT_SILENCE))

    def _verbs(self) -> list[str]:
        body, task = self._body, self._board.task
        if not (body and task):
            return []
        in_room = not isinstance(task, Task)
        offers = {
            "arm drive": True,
            "home": not body.simulated,
            "reset_stops": body.reason in ("estop", "hazard"),
            "place pace": body.simulated,
            "edit": in_room,
            "dock": in_room and (body.serving or body.simulated),
            "undock cancel teach": body.serving,
        }
        return [verb for verbs, offered in offers.items() if offered for verb in verbs.split()]

    def _take_poses(self) -> None:
        handle, newest = self._odometry.handle, None
        while True:
            with handle:
                taken = handle.take_message(Odometry, True)
            if not taken:
                break
            _, (*placed, linear, _, angular), _ = odometry_row(taken[0], ros1=False)
            pose = contract.planar_pose(*placed)
            if math.isfinite(sum(pose) + linear + angular):
                newest = pose, (linear, angular)
                self._board.extend_path(pose.x, pose.y, self._reach)
        if newest:
            body, (pose, velocity) = self._body, newest
            # A simulator whose time stands still repeats the velocity that it last had.
            frozen = body and (body.pace == 0 or not (body.realtime or body.armed))
            self._board.post(
                pose=[round(value, 4) for value in pose],
                velocity=[0.0 if frozen else round(value, 2) for value in velocity],
            )

    def _on_body(self, message: String) -> None:
        self._body = body = BodyState.model_validate_json(message.data)
        self._body_at = time.monotonic()
        self._board.post(
            source=f"{'Simulation' if body.simulated else 'Robot'} in {self._node.get_namespace()}",
            armed=body.armed,
            busy=body.activity in ("docking", "returning"),
            goal=body.dock if body.activity == "docking" else "",
            docked=body.docked,
            pace=body.pace,
            paces=REAL_TIME_PACES if body.realtime else LOCK_STEP_PACES,
        )

    def _on_agent(self, message: String) -> None:
        agent = OBJECT.validate_json(message.data)
        self._activity, self._agent_at = str(agent["activity"]), time.monotonic()
        self._board.post(choice=agent.pop("choice"), run=agent)

    def _on_curve(self, message: String) -> None:
        self._board.post(curve=OBJECT.validate_json(message.data))

    def _on_route(self, message: Path) -> None:
        points = [(each.pose.position.x, each.pose.position.y) for each in message.poses]
        self._board.post(route=thinned(np.array(points).reshape(-1, 2)))
