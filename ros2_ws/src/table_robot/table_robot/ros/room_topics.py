"""What a body in a room adds to its node: requests to dock, and the scan and the route to see."""

import time
from array import array
from collections.abc import Callable
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from rclpy.node import Node
from sensor_msgs.msg import LaserScan, PointCloud2, PointField

from table_robot.bases.base import Fault, PlacedScan
from table_robot.control.common import AnyBody
from table_robot.control.goals import Goal
from table_robot.control.practice import Practice
from table_robot.control.room_body import RoomBody
from table_robot.control.serving import DockServer
from table_robot.geometry import Pose
from table_robot.protocol import contract, messages
from table_robot.protocol.requests import Ask, Error
from table_robot.ros.requests import Requests
from table_robot.settings.validation import validate
from table_robot.task.fit import misfit
from table_robot.task.room import RoomTask
from table_robot.task.room_parts import RoomDock

EDITABLE = "docks", "obstacles", "keep_out"
SCAN_EVERY = 0.05  # seconds on the wall clock, between two results
XYZ = [
    PointField(name=name, offset=4 * number, datatype=PointField.FLOAT32, count=1)
    for number, name in enumerate("xyz")
]


class RoomTopics:
    """Nothing is built for a topic that has no subscriber."""

    def __init__(
        self,
        node: Node,
        body: AnyBody,
        requests: Requests,
        stamp: Callable[[], int],
        set_task: Callable[[RoomTask], None],
        simulated: bool,
    ) -> None:
        assert isinstance(body, RoomBody)
        self._node, self.body, self._stamp, self._set_task = node, body, stamp, set_task
        self._scan = messages.publisher(node, LaserScan, contract.SCAN)
        self._points = messages.publisher(node, PointCloud2, contract.SCAN_POINTS)
        self._route = messages.publisher(node, Path, contract.ROUTE)
        self._sent: PlacedScan | None = None
        self._sent_at = 0.0
        self.server = server = body.director if isinstance(body.director, DockServer) else None
        self._practice = body.director if isinstance(body.director, Practice) else None
        verbs = requests.verbs
        verbs["edit"] = self._edit
        if server:
            requests.cancel = server.cancel
            verbs["dock"] = lambda ask: server.dock(ask.dock, _place(ask))
            verbs["undock"] = lambda _: server.undock()
            verbs["cancel"] = self._cancel
        elif simulated:
            verbs["dock"] = self._practise_at

    def state(self) -> dict[str, Any]:
        """Its part of the body's `state`."""
        body, server = self.body, self.server
        goal = body.goal if body.engaged else None
        state: dict[str, Any] = {"serving": bool(server)}
        if goal:
            state |= {"dock": goal.name, "goal": tuple(goal.place.pose)}
        if server:
            state["docked"] = server.docked
            state["error"] = server.request.error if server.request else ""
        if not body.fault and server and not server.busy:
            state["activity"] = "idle"
        if not body.fault and self._practice and self._practice.trouble:
            state |= {"activity": "idle", "detail": self._practice.trouble}
            self._node.get_logger().warning(self._practice.trouble, throttle_duration_sec=15.0)
        return state

    def publish_scan(self, with_result: bool) -> None:
        """The newest scan, unless this topic is where it came from."""
        taken, now = self.body.scan, time.monotonic()
        if (
            not taken
            or taken is self._sent
            or not (with_result or now - self._sent_at > SCAN_EVERY)
        ):
            return
        self._sent, self._sent_at, topic = taken, now, self._scan.topic_name
        ours = (each.topic_name for each in self._node.subscriptions)
        if self._scan.get_subscription_count() and topic not in ours:
            message = messages.scan_message(self._stamp(), taken.scan, contract.SCAN_FRAME)
            self._scan.publish(message)

    def publish_views(self) -> None:
        """The newest scan and the route, in the map's frame."""
        body = self.body
        if body.scan and self._points.get_subscription_count():
            self._points.publish(self._headed(self._cloud(body.scan)))
        if self._route.get_subscription_count():
            path = self._headed(Path())
            if body.goal and body.in_episode:
                for pose in body.navigator.route(body.read().pose):
                    path.poses.append(PoseStamped(header=path.header))
                    messages.write_pose(path.poses[-1].pose, pose)
            self._route.publish(path)

    def _headed(self, message: Any) -> Any:
        message.header.stamp = messages.stamp(self._stamp())
        message.header.frame_id = contract.MAP_FRAME
        return message

    def _cloud(self, taken: PlacedScan) -> PointCloud2:
        scanner, scan = self.body.base.scanner, taken.scan
        x, y, yaw = taken.pose.then(Pose(scanner.x, scanner.y, scanner.yaw))
        ranges = np.asarray(scan.ranges, float)
        (beams,) = np.nonzero((ranges > scan.range_min) & (ranges < scan.range_max))
        angles = yaw + scan.angle_min + scan.angle_increment * beams
        points = np.full((len(beams), 3), scanner.height, "<f4")
        points[:, 0] = x + ranges[beams] * np.cos(angles)
        points[:, 1] = y + ranges[beams] * np.sin(angles)
        cloud = PointCloud2(height=1, width=len(points), fields=XYZ, point_step=12, is_dense=True)
        cloud.row_step, cloud.data = points.nbytes, array("B", points.tobytes())
        return cloud

    def _cancel(self, _: Ask) -> str:
        assert self.server
        self.server.cancel()
        return "no request is under way any more"

    def _practise_at(self, ask: Ask) -> str:
        assert self._practice
        task = self.body.task
        if not (place := _place(ask) or task.docks.get(ask.dock)):
            raise Fault(Error.UNKNOWN_DOCK.value, f"there is no dock {ask.dock!r}")
        if why := misfit(task, place):
            raise ValueError(f"the robot does not fit there: {why}")
        self._practice.restart(Goal(ask.dock or "dock", place))
        return f"the robot does not serve, and from now on practises at {ask.dock or 'that dock'}"

    def _edit(self, ask: Ask) -> str:
        if unknown := set(ask.args) - set(EDITABLE):
            raise ValueError(f"{min(unknown)!r} cannot change: only {', '.join(EDITABLE)} can")
        task = validate(RoomTask, dict(self.body.task) | ask.args)
        for name, dock in task.docks.items():
            if why := misfit(task, dock):
                raise ValueError(f"the robot does not fit the dock {name!r}: {why}")
        if not (task.docks or self.server):
            raise ValueError("a robot that practises needs a dock")
        self._set_task(task)
        return "the task in force has changed; its file has not"


def _place(ask: Ask) -> RoomDock | None:
    return validate(RoomDock, ask.args) if ask.args else None
