"""Reading and publishing transforms, wherever `tf2_ros` is installed."""

from collections.abc import Sequence
from typing import Any

from geometry_msgs.msg import Quaternion, TransformStamped, Vector3
from rclpy.node import Node
from rclpy.time import Time
from transforms3d.euler import euler2quat

from table_robot.geometry import Pose
from table_robot.protocol import contract, messages

try:
    import tf2_ros
    from tf2_msgs.msg import TFMessage
except ImportError:
    tf2_ros = TFMessage = None

INSTALLED = tf2_ros is not None


def transform(
    parent: str, child: str, stamp: int, position: Sequence[float], angles: Sequence[float]
) -> TransformStamped:
    """A child frame at this x, y and z, with this roll, pitch and yaw. `stamp` is in ns."""
    message = TransformStamped(child_frame_id=child)
    message.header.frame_id, message.header.stamp = parent, messages.stamp(stamp)
    message.transform.translation = Vector3(**dict(zip("xyz", map(float, position), strict=True)))
    rotation = euler2quat(*angles).tolist()
    message.transform.rotation = Quaternion(**dict(zip("wxyz", rotation, strict=True)))
    return message


def planar(parent: str, child: str, stamp: int, pose: Pose, z: float = 0.0) -> TransformStamped:
    """A level child frame at this pose."""
    return transform(parent, child, stamp, (pose.x, pose.y, z), (0.0, 0.0, pose.yaw))


def pose_of(message: TransformStamped) -> Pose:
    """The planar part of a transform."""
    at, q = message.transform.translation, message.transform.rotation
    return contract.planar_pose(at.x, at.y, q.x, q.y, q.z, q.w)


class Listener:
    """Without `tf2_ros` it knows no transform."""

    def __init__(self, node: Node) -> None:
        self._buffer = tf2_ros and tf2_ros.Buffer()
        self._listener = tf2_ros and tf2_ros.TransformListener(self._buffer, node)

    def find(self, parent: str, child: str, stamp: int = 0) -> Any:
        """Where the child is in the parent at this time, or else last was; None if unknown."""
        if not (self._buffer and parent and child):
            return None
        try:
            return self._buffer.lookup_transform(parent, child.lstrip("/"), Time(nanoseconds=stamp))
        except tf2_ros.TransformException:
            return None


class Broadcaster:
    """Without `tf2_ros` it publishes nothing. Unlike that package's own, it may have any topic."""

    def __init__(
        self, node: Node, fixed: Sequence[TransformStamped] = (), topic: str = "/tf"
    ) -> None:
        self._moving = tf2_ros and messages.publisher(node, TFMessage, topic)
        if tf2_ros and fixed:
            self._fixed = messages.publisher(node, TFMessage, f"{topic}_static", messages.NEWEST)
            self._fixed.publish(TFMessage(transforms=list(fixed)))

    def send(self, *transforms: TransformStamped) -> None:
        """Publish transforms that change."""
        if self._moving:
            self._moving.publish(TFMessage(transforms=list(transforms)))
