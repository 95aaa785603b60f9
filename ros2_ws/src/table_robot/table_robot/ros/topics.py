"""Subscribing to other people's topics, whose type and quality of service are theirs to choose."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from table_robot.protocol.messages import RELIABLE

ANY_PUBLISHER = QoSProfile(depth=16, reliability=ReliabilityPolicy.BEST_EFFORT)
LAST_WORD = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def type_name(kind: Any) -> str:
    """A message class as the ROS graph names it."""
    return f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}"


def kind_among(endpoints: list[Any], kinds: tuple[Any, ...]) -> Any:
    """The first of these message classes that one of a topic's endpoints has, or None."""
    present = {endpoint.topic_type for endpoint in endpoints}
    return next((kind for kind in kinds if type_name(kind) in present), None)


class LateSubscription:
    """Subscribes once a publisher shows which of several types the topic has.

    If a message may come only once, `lossless` asks for reliable delivery where that is offered.
    """

    def __init__(
        self,
        node: Node,
        topic: str,
        callbacks: dict[Any, Callable[[Any], None]],
        lossless: bool = False,
    ) -> None:
        self._lossless = lossless
        self._node, self._topic, self._callbacks = node, node.resolve_topic_name(topic), callbacks
        self.kind: Any = None
        self.unreadable = ""  # why the topic's publishers cannot be heard

    def connect(self) -> None:
        """Try again, if need be."""
        if self.kind is None:
            publishers = self._node.get_publishers_info_by_topic(self._topic)
            if kind := kind_among(publishers, tuple(self._callbacks)):
                qos, self.kind = self._matching([p.qos_profile for p in publishers]), kind
                self._node.create_subscription(kind, self._topic, self._callbacks[kind], qos)
            elif publishers and not self.unreadable:
                given = publishers[0].topic_type
                self.unreadable = f"gives {given}, which is the wrong type or is not installed"
                self._node.get_logger().error(f"{self._topic} {self.unreadable}")

    def _matching(self, offers: list[QoSProfile]) -> QoSProfile:
        if any(offer.reliability != ReliabilityPolicy.RELIABLE for offer in offers):
            return ANY_PUBLISHER
        if all(offer.durability == LAST_WORD.durability for offer in offers):
            return LAST_WORD
        return RELIABLE if self._lossless else ANY_PUBLISHER
