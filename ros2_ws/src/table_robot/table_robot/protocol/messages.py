"""Building the contract's ROS messages, and the quality of service that they travel with."""

from array import array
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from geometry_msgs.msg import Pose as PoseMessage
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import LaserScan, PointCloud2, PointField
from transforms3d.euler import euler2quat

from table_robot.bases import base
from table_robot.geometry import Pose
from table_robot.protocol import contract
from table_robot.protocol.contract import Result

try:
    from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
except ImportError:  # Humble
    from rclpy.qos_event import PublisherEventCallbacks, SubscriptionEventCallbacks

RELIABLE = QoSProfile(depth=16)
LATCHED = QoSProfile(depth=16, durability=DurabilityPolicy.TRANSIENT_LOCAL)
NEWEST = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def publisher(node: Node, kind: Any, topic: str, qos: QoSProfile = RELIABLE) -> Any:
    """One without handlers for QoS events, which the executor would poll on every turn.

    If the QoS of a topic does not match, the node at its other end still warns.
    """
    events = PublisherEventCallbacks(use_default_callbacks=False)
    return node.create_publisher(kind, topic, qos, event_callbacks=events)


def subscribe(
    node: Node,
    kind: Any,
    topic: str,
    take: Callable[[Any], None],
    qos: QoSProfile = RELIABLE,
    raw: bool = False,
) -> None:
    """Likewise. With `raw`, messages come serialised."""
    events = SubscriptionEventCallbacks(use_default_callbacks=False)
    node.create_subscription(kind, topic, take, qos, event_callbacks=events, raw=raw)


def stamp(nanoseconds: int) -> Time:
    """A message's time."""
    return Time(sec=nanoseconds // 10**9, nanosec=nanoseconds % 10**9)


def write_pose(message: PoseMessage, pose: Pose) -> None:
    """Put a planar pose into a message."""
    message.position.x, message.position.y = float(pose.x), float(pose.y)
    message.orientation.w, _, _, message.orientation.z = euler2quat(0, 0, pose.yaw).tolist()


def odometry_message(frame: str = contract.ARENA_FRAME) -> Odometry:
    """An empty pose of the robot. Making one is slow, so it is best filled in again and again."""
    message = Odometry(child_frame_id=contract.ROBOT_FRAME)
    message.header.frame_id = frame
    return message


def write_odometry(
    message: Odometry, nanoseconds: int, pose: Pose, linear: float = 0.0, angular: float = 0.0
) -> None:
    """Fill in a message."""
    message.header.stamp = stamp(nanoseconds)
    write_pose(message.pose.pose, pose)
    message.twist.twist.linear.x, message.twist.twist.angular.z = float(linear), float(angular)


def scan_message(nanoseconds: int, scan: base.LaserScan) -> LaserScan:
    """A scan, as a scanner would publish it."""
    ranges = array("f", np.asarray(scan.ranges, np.float32).tobytes())
    message = LaserScan(ranges=ranges)
    message.header.stamp, message.header.frame_id = stamp(nanoseconds), contract.SCAN_FRAME
    message.angle_min, message.angle_increment = float(scan.angle_min), float(scan.angle_increment)
    message.angle_max = message.angle_min + message.angle_increment * (len(ranges) - 1)
    message.range_min, message.range_max = float(scan.range_min), float(scan.range_max)
    return message


def points_message(
    nanoseconds: int, scan: base.LaserScan, scanner: Pose, height: float
) -> PointCloud2:
    """A scan's returns in the map's frame, given the scanner's pose there."""
    ranges = np.asarray(scan.ranges, float)
    nearest, farthest = scan.limits
    (beams,) = np.nonzero((ranges > nearest) & (ranges < farthest))
    angles = scanner.yaw + scan.angle_min + scan.angle_increment * beams
    points = np.full((len(beams), 3), height, "<f4")
    points[:, 0] = scanner.x + ranges[beams] * np.cos(angles)
    points[:, 1] = scanner.y + ranges[beams] * np.sin(angles)
    fields = [
        PointField(name=name, offset=4 * number, datatype=PointField.FLOAT32, count=1)
        for number, name in enumerate("xyz")
    ]
    cloud = PointCloud2(height=1, width=len(points), fields=fields, point_step=12, is_dense=True)
    cloud.header.stamp, cloud.header.frame_id = stamp(nanoseconds), contract.MAP_FRAME
    cloud.row_step, cloud.data = points.nbytes, array("B", points.tobytes())
    return cloud


def status_message(
    time: Time, name: str, level: bytes, text: str, values: Iterable[tuple[str, Any]]
) -> DiagnosticArray:
    """One status with named values, for `/diagnostics` or `motion/result`."""
    pairs = [KeyValue(key=key, value=str(value)) for key, value in values]
    status = DiagnosticStatus(level=level, name=name, message=text, values=pairs)
    message = DiagnosticArray(status=[status])
    message.header.stamp = time
    return message


def result_message(time: Time, result: Result) -> DiagnosticArray:
    """The half of a result that goes on `motion/result`."""
    values = contract.result_values(result).items()
    return status_message(time, "motion", DiagnosticStatus.OK, result.outcome.value, values)


def write_result(message: DiagnosticArray, time: Time, result: Result) -> None:
    """Fill in an earlier `result_message` again, which is much quicker than making one."""
    message.header.stamp, status = time, message.status[0]
    status.message = result.outcome.value
    for pair, value in zip(status.values, contract.result_values(result).values(), strict=True):
        pair.value = str(value)
