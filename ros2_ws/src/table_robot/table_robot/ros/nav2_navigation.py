"""Finding Nav2's messages, and asking Nav2 to bring the robot near a dock."""

import importlib
from functools import cache, partial
from typing import Any

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient
from rclpy.node import Node

from table_robot.geometry import Pose
from table_robot.protocol import messages
from table_robot.protocol.requests import Error, Request

PACKAGES = "nav2_msgs", "opennav_docking_msgs"  # Humble has its docking actions in the second


@cache
def installed_actions(*names: str) -> list[Any]:
    """These types of action, or none if they are not installed."""
    for package in PACKAGES:
        try:
            module = importlib.import_module(f"{package}.action")
            return [getattr(module, name) for name in names]
        except (ModuleNotFoundError, AttributeError):
            continue
    return []


class Nav2Navigation:
    """A client of `navigate_to_pose`."""

    def __init__(self, node: Node, prefix: str, map_frame: str) -> None:
        (self._kind,), self._frame = installed_actions("NavigateToPose"), map_frame
        self._client = ActionClient(node, self._kind, prefix + "navigate_to_pose")
        self._way = Request()
        self._handle: Any = None

    @property
    def available(self) -> bool:
        """Whether Nav2 is there."""
        return self._client.server_is_ready()

    def go(self, pose: Pose) -> Request:
        """Send a goal, and keep the request up to date."""
        goal, self._way, self._handle = self._kind.Goal(), Request(), None
        goal.pose.header.frame_id = self._frame
        messages.write_pose(goal.pose.pose, pose)
        self._client.send_goal_async(goal).add_done_callback(partial(self._on_answer, self._way))
        return self._way

    def cancel(self) -> None:
        """A goal that Nav2 has yet to accept is cancelled as soon as it has."""
        if not self._way.done:
            self._way.end(Error.CANCELLED, "")
            if self._handle:
                self._handle.cancel_goal_async()

    def _on_answer(self, way: Request, answer: Any) -> None:
        handle = answer.result()
        if not handle.accepted:
            way.end(Error.TOO_FAR, "Nav2 has refused to drive to the staging pose")
        elif way.done:
            handle.cancel_goal_async()
        else:
            self._handle = handle
            handle.get_result_async().add_done_callback(partial(_on_result, way))


def _on_result(way: Request, result: Any) -> None:
    if result.result().status == GoalStatus.STATUS_SUCCEEDED:
        way.end(None, "")
    else:
        way.end(Error.TOO_FAR, "Nav2 has not reached the staging pose")
