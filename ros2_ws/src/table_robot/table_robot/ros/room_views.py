"""Publishing what a body in a room sees, and its route."""

import time
from collections.abc import Callable

from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from rclpy.node import Node
from sensor_msgs.msg import LaserScan, PointCloud2
from std_msgs.msg import Header

from table_robot.bases.base import PlacedScan
from table_robot.control.room_body import RoomBody
from table_robot.geometry import Pose
from table_robot.protocol import contract, messages

SCAN_EVERY = 0.02  # seconds on the wall clock, at the least
FLAT_OUT_EVERY = 0.45  # for the placed scan and the route, which nobody can then follow anyway


class RoomViews:
    """Nothing is built for a topic that has no subscriber."""

    def __init__(self, node: Node, body: RoomBody, stamp: Callable[[], int]) -> None:
        self._node, self._body, self._stamp = node, body, stamp
        self._scan = messages.publisher(node, LaserScan, contract.SCAN)
        self._points = messages.publisher(node, PointCloud2, contract.SCAN_POINTS)
        self._route = messages.publisher(node, Path, contract.ROUTE)
        self._results_scan = messages.publisher(node, LaserScan, contract.MOTION_SCAN)
        self._scanner = messages.publisher(node, PoseStamped, contract.MOTION_SCANNER)
        self._newest: PlacedScan | None = None
        self._sent_at = self._placed_at = 0.0

    def publish_scan(self) -> None:
        """The newest scan, unless this topic is where it came from."""
        if not (taken := self._body.scan) or taken is self._newest:
            return
        self._newest, now = taken, time.monotonic()
        if now - self._sent_at > SCAN_EVERY and self._scan.get_subscription_count():
            self._sent_at = now
            if all(each.topic_name != self._scan.topic_name for each in self._node.subscriptions):
                self._scan.publish(messages.scan_message(self._stamp(), taken.scan))

    def publish_results_scan(self, stamp: int) -> None:
        """The scan that a result was sensed from, and where the scanner was, for a recording."""
        if (taken := self._body.scan) and self._results_scan.get_subscription_count():
            self._scanner.publish(_stamped(self._header(stamp), self._scanner_pose(taken)))
            self._results_scan.publish(messages.scan_message(stamp, taken.scan))

    def publish_placed(self, flat_out: bool) -> None:
        """The newest scan and the route, in the map's frame."""
        body, stamp, now = self._body, self._stamp(), time.monotonic()
        if flat_out and body.engaged and now - self._placed_at < FLAT_OUT_EVERY:
            return
        self._placed_at = now
        if body.scan and self._points.get_subscription_count():
            pose, height = self._scanner_pose(body.scan), body.base.scanner.height
            self._points.publish(messages.points_message(stamp, body.scan.scan, pose, height))
        if self._route.get_subscription_count():
            header = self._header(stamp)
            poses = body.navigator.route(body.read().pose) if body.in_episode else []
            self._route.publish(Path(header=header, poses=[_stamped(header, p) for p in poses]))

    def _scanner_pose(self, taken: PlacedScan) -> Pose:
        scanner = self._body.base.scanner
        return taken.pose.then(Pose(scanner.x, scanner.y, scanner.yaw))

    def _header(self, stamp: int) -> Header:
        return Header(stamp=messages.stamp(stamp), frame_id=contract.MAP_FRAME)


def _stamped(header: Header, pose: Pose) -> PoseStamped:
    message = PoseStamped(header=header)
    messages.write_pose(message.pose, pose)
    return message
