"""Velocity commands on a topic, in the type and on the clock that the base expects."""

import time
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.node import Node

from table_robot.protocol import contract, messages
from table_robot.ros.topics import kind_among


class CmdVel:
    """Publishes once the base has been seen to subscribe."""

    def __init__(self, node: Node, topic: str) -> None:
        self._node, self.topic = node, node.resolve_topic_name(topic)
        self._publisher: Any = None
        self.kind: Any = None
        self.clock_offset = 0  # the base's clock less this computer's steady one, in ns

    def connect(self) -> bool:
        """Whether the base listens."""
        if self._publisher is None:
            subscribers = self._node.get_subscriptions_info_by_topic(self.topic)
            if kind := kind_among(subscribers, (TwistStamped, Twist)):
                self._publisher = self._node.create_publisher(kind, self.topic, messages.RELIABLE)
                self.kind = kind
        return self._publisher is not None and self._publisher.get_subscription_count() > 0

    def send(self, linear: float, angular: float) -> None:
        """Command a velocity. Stamps follow the base's clock, as some bases drop old commands."""
        if self._publisher is None:
            return
        message = twist = self.kind()
        if self.kind is TwistStamped:
            message.header.stamp = messages.stamp(max(time.monotonic_ns() + self.clock_offset, 0))
            message.header.frame_id, twist = contract.ROBOT_FRAME, message.twist
        twist.linear.x, twist.angular.z = float(linear), float(angular)
        self._publisher.publish(message)
