"""From the public topics to the board."""

import json
import math
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from nav_msgs.msg import Odometry, Path
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Float64MultiArray, String

from bdpi_agent.bags.decoding import odometry_row
from bdpi_agent.console import scene, status
from bdpi_agent.console.board import Board
from bdpi_agent.ros import topics
from table_robot.geometry import Pose
from table_robot.protocol import contract, messages
from table_robot.protocol.state import BodyState
from table_robot.task.file import Task, parse_task

# Best effort, so that no publisher ever waits for the console or sends anything twice.
LAST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
RECENT = QoSProfile(depth=256, reliability=ReliabilityPolicy.BEST_EFFORT)
BODY_SILENCE, AGENT_SILENCE = 1.0, 3.0  # seconds
MOST_POINTS = 720  # of a scan or a route
CARRIED = 0.5  # metres between two poses, where the task has no steps to tell by
REAL_TIME_PACES, LOCK_STEP_PACES = [0, 1, 2, 4], [0, 1, 4, 10, None]
SPEEDS = [0.5, 1, 4, 16]  # of a replay


class _Unserved(ReentrantCallbackGroup):
    """The executor leaves this group's subscriptions alone."""

    def can_execute(self, entity: Any) -> bool:
        return False


class Watcher:
    """Call `look` about as often as the page is drawn."""

    def __init__(self, node: Node, board: Board, replay: bool) -> None:
        self._board, self._replay, self._namespace = board, replay, node.get_namespace()
        self._body: BodyState | None = None
        self._agent: dict[str, Any] | None = None
        self._position: list[float] | None = None
        self._body_at = self._agent_at = -math.inf
        self._origin, self._reach = Pose(0, 0, 0), CARRIED
        # In lock step a thousand of these come in a second, so they are taken in batches.
        self._odometry = node.create_subscription(
            Odometry, contract.ODOM, lambda _: None, RECENT, callback_group=_Unserved(), raw=True
        )
        subscriptions: list[tuple[Any, str, Callable[[Any], None], QoSProfile]] = [
            (String, contract.TASK, self._on_task, messages.NEWEST),
            (String, contract.STATE, self._on_body, messages.NEWEST),
            (String, topics.STATE, self._on_agent, LAST),
            (String, topics.CURVE, lambda m: board.post(curve=json.loads(m.data)), LAST),
            (PointCloud2, contract.SCAN_POINTS, self._on_scan, LAST),
            (Path, contract.ROUTE, self._on_route, LAST),
            (Float64MultiArray, topics.POSITION, self._on_position, LAST),
        ]
        for subscription in subscriptions:
            messages.subscribe(node, *subscription)
        board.post(world=scene.describe(None), source=self._namespace, curve=None)
        self.look()

    def look(self) -> None:
        """Take the poses that have come, and bring the status up to date."""
        if self._position or not self._replay:  # which says where the poses are to be placed
            self._take_poses()
        now, doing = time.monotonic(), status.STARTING
        if self._position:
            doing = status.of_replay(*self._position)
        elif self._body:
            agent = self._agent if now - self._agent_at < AGENT_SILENCE else None
            doing = status.of_body(self._body, agent)
        if doing is not status.STARTING and now - self._body_at > BODY_SILENCE:
            doing = status.SILENT
        self._board.post(status=doing._asdict(), can=list(self._verbs()))

    def _verbs(self) -> Iterator[str]:
        """What this kind of run can be asked."""
        if self._board.task:
            yield from ("check", "save")
        if self._position:
            yield from ("seek", "pace")
        elif self._body and self._board.task:
            yield from ("arm", "drive")
            yield from ("place", "pace") if self._body.simulated else ("home",)
            if self._body.reason in ("estop", "hazard"):
                yield "reset_stops"
            if not isinstance(self._board.task, Task):
                yield "edit"
                if self._body.serving:
                    yield from ("dock", "undock", "cancel", "teach")
                elif self._body.simulated:
                    yield "dock"

    def _take_poses(self) -> None:
        handle, pose = self._odometry.handle, None
        while True:
            with handle:
                taken = handle.take_message(Odometry, True)
            if not taken:
                break
            _, (*placed, linear, _, angular), _ = odometry_row(taken[0], ros1=False)
            found = contract.planar_pose(*placed)
            if math.isfinite(sum(found) + linear + angular):
                pose = (*found.seen_from(self._origin), linear, angular)
                self._board.extend_path(pose[0], pose[1], self._reach)
        if pose:
            self._board.post(pose=[round(value, 4) for value in pose])

    def _on_task(self, message: String) -> None:
        self._board.task = task = parse_task(message.data, "the body's task")
        if isinstance(task, Task):
            self._reach = max(2 * max(abs(action.forward) for action in task.actions), 0.05)
        self._board.post(world=scene.describe(task))

    def _on_body(self, message: String) -> None:
        self._body = body = BodyState.model_validate_json(message.data)
        self._body_at = time.monotonic()
        self._board.post(
            source=f"{'Simulation' if body.simulated else 'Robot'} in {self._namespace}",
            armed=body.armed,
            goal=body.dock if body.activity == "docking" else "",
            docked=body.docked,
            pace=body.pace,
            paces=REAL_TIME_PACES if body.realtime else LOCK_STEP_PACES,
        )

    def _on_agent(self, message: String) -> None:
        agent = json.loads(message.data)
        self._board.post(choice=agent.pop("choice"), run=agent)
        self._agent, self._agent_at = agent, time.monotonic()

    def _on_position(self, message: Float64MultiArray) -> None:
        seconds, duration, speed, *origin = message.data
        self._position, self._origin = [seconds, duration, speed], Pose(*origin)
        self._body_at = time.monotonic()
        self._board.post(
            source=f"Replay in {self._namespace}",
            replay=[round(seconds, 2), round(duration, 2)],
            pace=speed,
            paces=SPEEDS,
        )

    def _on_scan(self, message: PointCloud2) -> None:
        points = np.frombuffer(message.data, "<f4").reshape(-1, message.point_step // 4)
        self._board.post(scan=_thinned(points[:, :2]))

    def _on_route(self, message: Path) -> None:
        points = [(each.pose.position.x, each.pose.position.y) for each in message.poses]
        self._board.post(route=_thinned(np.array(points).reshape(-1, 2)))


def _thinned(points: Any) -> list[list[float]]:
    points = points[np.isfinite(points).all(1)]
    return points[:: len(points) // MOST_POINTS + 1].astype(float).round(3).tolist()
