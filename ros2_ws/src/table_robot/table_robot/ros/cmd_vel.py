"""Velocity commands on a topic, in the type and on the clock that the base expects.

Launch files use this, so it needs only ROS.
"""

import math
import time
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy

KINDS = {f"geometry_msgs/msg/{kind.__name__}": kind for kind in (TwistStamped, Twist)}
DISCOVERY = 4.0  # seconds in which a subscriber that acknowledges nothing finds a publisher


def is_ours(twist: Twist) -> bool:
    """Whether a driver, or what guards it, sent this command.

    Most versions of ROS do not say who sent a message. Ours have a negative zero in two fields
    that no wheeled base reads, and a positive one in a third.
    """
    unused = twist.linear.z, twist.angular.x, twist.angular.y
    return not any(unused) and [math.copysign(1, zero) for zero in unused] == [-1, 1, -1]


class CmdVel:
    """Publishes once the base has been seen to subscribe. The node `driver` is not the base."""

    def __init__(self, node: Node, topic: str, driver: str = "", frame: str = "") -> None:
        self._node, self.topic = node, node.resolve_topic_name(topic)
        self._driver, self._frame = driver, frame
        self._publisher: Any = None
        self.kind: Any = None
        self.clock_offset = 0  # the base's clock less this computer's steady one, in ns
        self._listeners: list[Any] = []
        self._greeted: set[bytes] = set()
        self._found_by, self._confirmed = 0.0, False

    def connect(self) -> bool:
        """Whether the base listens, as far as this end can tell."""
        everyone = self._node.get_subscriptions_info_by_topic(self.topic)
        others = [each for each in everyone if _full_name(each) != self._driver]
        if self._publisher is None:
            taken = {each.topic_type for each in others}
            if not (kind := next((KINDS[name] for name in KINDS if name in taken), None)):
                return False
            self._publisher = self._node.create_publisher(kind, self.topic, QoSProfile(depth=16))
            self.kind = kind
        self._listeners = [each for each in others if KINDS.get(each.topic_type) is self.kind]
        matched = self._publisher.get_subscription_count() - (len(everyone) - len(others))
        return bool(self._listeners) and matched > 0

    def confirm(self) -> bool:
        """Whether every subscriber that `connect` saw has found this publisher in turn.

        Discovery is one-sided for a while, and commands are lost until it is mutual. So each new
        subscriber is sent one zero, which it must acknowledge. Call this only at rest.
        """
        for listener in self._listeners:
            if (gid := bytes(listener.endpoint_gid)) not in self._greeted:
                self._greeted.add(gid)
                self._confirmed = False
                self.send(0.0, 0.0)
                if listener.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT:
                    self._found_by = time.monotonic() + DISCOVERY
        self._confirmed = self._confirmed or self._publisher.wait_for_all_acked(Duration())
        return self._confirmed and time.monotonic() >= self._found_by

    def send(self, linear: float, angular: float) -> None:
        """Command a velocity. Stamps follow the base's clock, as some bases drop old commands."""
        if self._publisher is None:
            return
        message = twist = self.kind()
        if self.kind is TwistStamped:
            stamp, now = message.header.stamp, max(time.monotonic_ns() + self.clock_offset, 0)
            stamp.sec, stamp.nanosec = divmod(now, 10**9)
            message.header.frame_id, twist = self._frame, message.twist
        twist.linear.x, twist.angular.z = float(linear), float(angular)
        twist.linear.z = twist.angular.y = -0.0
        self._publisher.publish(message)


def _full_name(endpoint: Any) -> str:
    return f"{endpoint.node_namespace.rstrip('/')}/{endpoint.node_name}"
