"""Nav2's docking actions, wherever their messages are installed, and `detected_dock_pose`."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped
from rclpy.action import ActionServer, CancelResponse
from rclpy.duration import Duration
from rclpy.task import Future
from transforms3d.affines import compose
from transforms3d.euler import euler2mat
from transforms3d.quaternions import quat2mat

from table_robot.geometry import Pose
from table_robot.nav2 import codes
from table_robot.nav2.actions import DockActions, DockGoal
from table_robot.nav2.database import DockDatabase
from table_robot.nav2.detections import Detection
from table_robot.protocol import contract
from table_robot.protocol.requests import Error, Request
from table_robot.ros.body_node import BodyNode
from table_robot.ros.nav2_navigation import Nav2Navigation, installed_actions
from table_robot.ros.process import steady_timer
from table_robot.ros.topics import ANY_PUBLISHER

PERIOD = 0.05  # seconds
Find = Callable[[str, str, int], Any]  # a child frame in a parent at a time, or None


class Nav2Server:
    """Its names lie in `namespace`. With `may_stage`, Nav2 may be asked to drive the robot."""

    def __init__(
        self,
        shell: BodyNode,
        database: DockDatabase,
        namespace: str,
        base_frame: str,
        find: Find,
        may_stage: bool = True,
    ) -> None:
        assert shell.room and shell.room.server
        self._shell, self._node, self._body = shell, shell.node, shell.room.body
        self._map_frame, self._base_frame, self._find = database.map_frame, base_frame, find
        node, prefix = shell.node, namespace.rstrip("/") + "/"
        staging = may_stage and installed_actions("NavigateToPose")
        navigation = Nav2Navigation(node, prefix, database.map_frame) if staging else None
        self._actions = DockActions(shell.room.server, database, self._now, navigation)
        self._open: dict[bytes, tuple[Any, Request, Future]] = {}  # by each goal's id
        for why in database.left_out.values():
            node.get_logger().warning(why)
        topic = prefix + "detected_dock_pose"
        node.create_subscription(PoseStamped, topic, self._on_detection, ANY_PUBLISHER)
        steady_timer(node, PERIOD, self._on_timer)
        if kinds := installed_actions("DockRobot", "UndockRobot"):
            self._offer(kinds[0], prefix + "dock_robot", self._dock)
            self._offer(kinds[1], prefix + "undock_robot", self._undock)

    def _now(self) -> float:
        return self._shell.stamp() / 1e9

    def _offer(self, kind: Any, name: str, begin: Callable[[Any], Request]) -> None:
        ActionServer(
            self._node,
            kind,
            name,
            partial(self._execute, kind),
            handle_accepted_callback=partial(self._on_goal, name, begin),
            cancel_callback=self._on_cancel,
        )
        self._node.get_logger().info(f"serving the action {name}")

    def _on_goal(self, name: str, begin: Callable[[Any], Request], handle: Any) -> None:
        servers = self._node.get_publishers_info_by_topic(f"{name}/_action/status")
        if any(server.node_name == "docking_server" for server in servers):
            status = self._actions.refuse(Error.STOPPED, "Nav2's docking server is running too")
        else:
            status = begin(handle.request)
        self._open[_id(handle)] = handle, status, Future()
        handle.execute()
        self._shell.changed()

    def _dock(self, goal: Any) -> Request:
        try:
            dock = goal.dock_id if goal.use_dock_id else self._on_map(goal.dock_pose)
        except ValueError as error:
            return self._actions.refuse(Error.BAD_REQUEST, f"dock_pose is refused: {error}")
        may_stage, seconds = goal.navigate_to_staging_pose, goal.max_staging_time
        return self._actions.dock(DockGoal(dock, goal.dock_type, may_stage, seconds))

    def _undock(self, goal: Any) -> Request:
        return self._actions.undock(goal.dock_type, goal.max_undocking_time)

    def _on_cancel(self, handle: Any) -> CancelResponse:
        if goal := self._open.get(_id(handle)):
            self._actions.cancel(goal[1])
            self._shell.changed()
        return CancelResponse.ACCEPT

    async def _execute(self, kind: Any, handle: Any) -> Any:
        _, status, ended = self._open[_id(handle)]
        await ended
        del self._open[_id(handle)]
        result = kind.Result(success=status.succeeded)
        result.error_code = getattr(result, codes.error_code(status, dir(type(type(result)))))
        said = status.detail if status.succeeded else f"{status.error}: {status.detail}"
        values = {"num_retries": codes.retries(status), "error_msg": status.error and said}
        for field in values.keys() & result.get_fields_and_field_types().keys():
            setattr(result, field, values[field])
        self._node.get_logger().info(said)
        if status.succeeded:
            handle.succeed()
        elif handle.is_cancel_requested:
            handle.canceled()
        else:
            handle.abort()
        return result

    def _on_timer(self) -> None:
        self._actions.update()
        for handle, status, ended in list(self._open.values()):
            if status.done and not ended.done():
                ended.set_result(None)
            elif not status.done and hasattr(handle.request, "dock_id"):
                handle.publish_feedback(self._feedback(status))
        if self._open:
            self._shell.changed()

    def _feedback(self, status: Request) -> Any:
        feedback = installed_actions("DockRobot")[0].Feedback(num_retries=codes.retries(status))
        feedback.state = getattr(feedback, codes.feedback_state(status, self._actions.at_charger))
        feedback.docking_time = Duration(seconds=max(status.seconds, 0.0)).to_msg()
        return feedback

    def _on_detection(self, message: PoseStamped) -> None:
        try:
            why = self._actions.follower.on_detection(self._from_robot(message), self._now())
        except ValueError as error:
            why = str(error)
        if why:
            warning = f"ignored detected_dock_pose: {why}"
            self._node.get_logger().warning(warning, throttle_duration_sec=5.0)

    def _on_map(self, message: PoseStamped) -> Pose:
        if message.header.frame_id == self._map_frame:
            pose = contract.read_pose(message.pose)
        else:
            message.header.stamp.sec = message.header.stamp.nanosec = 0  # the newest, as in Nav2
            pose = self._body.read().pose.then(self._from_robot(message).as_dock(None))
        if not math.isfinite(sum(pose)):
            raise ValueError("it has no position, or no heading along the floor")
        return pose

    def _from_robot(self, message: PoseStamped) -> Detection:
        """A pose in any frame, as seen from the robot."""
        frame, stamp = message.header.frame_id, contract.nanoseconds(message)
        pose = _matrix(message.pose.position, message.pose.orientation)
        find = partial(self._find, self._base_frame, frame)
        if frame != self._base_frame and (found := find(stamp) or find(0)):
            pose = _matrix(found.transform.translation, found.transform.rotation) @ pose
        elif frame == self._map_frame:
            x, y, yaw = Pose(0, 0, 0).seen_from(self._body.base.read().pose)
            pose = compose((x, y, 0), euler2mat(0, 0, yaw), np.ones(3)) @ pose
        elif frame != self._base_frame:
            raise ValueError(f"no transform leads from {frame!r} to {self._base_frame!r}")
        return Detection(pose[:3, 3], pose[:3, :3], stamp / 1e9 or self._now())


def _id(handle: Any) -> bytes:
    return bytes(handle.goal_id.uuid)


def _matrix(at: Any, turn: Any) -> Any:
    quaternion = turn.w, turn.x, turn.y, turn.z
    if not (np.isfinite([at.x, at.y, at.z, *quaternion]).all() and any(quaternion)):
        raise ValueError("it is not a valid pose")
    return compose((at.x, at.y, at.z), quat2mat(quaternion), np.ones(3))
