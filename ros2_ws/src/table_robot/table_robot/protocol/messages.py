"""Building the contract's ROS messages, and the quality of service that they travel with."""

from collections.abc import Iterable
from typing import Any

from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from geometry_msgs.msg import Pose as PoseMessage
from nav_msgs.msg import Odometry
from rclpy.qos import DurabilityPolicy, QoSProfile
from transforms3d.euler import euler2quat

from table_robot.geometry import Pose
from table_robot.protocol import contract
from table_robot.protocol.contract import Result

RELIABLE = QoSProfile(depth=16)
LATCHED = QoSProfile(depth=16, durability=DurabilityPolicy.TRANSIENT_LOCAL)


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
