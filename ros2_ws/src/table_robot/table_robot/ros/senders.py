"""Who sent a message, on a topic that several nodes may publish."""

import time
from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.subscription import Subscription, SubscriptionEventCallbacks

from table_robot.safety.stops import Publishers

CALLBACKS_GET_INFO = hasattr(Subscription, "CallbackType")  # not on Humble
LINGER = 0.5  # seconds after a publisher has left in which its last message may still be taken


class Senders:
    """Gives each message with the publishers that may have sent it.

    From Kilted on, that is the one that the middleware names. Humble and Jazzy name none, and
    Cyclone DDS uses an id that is not the graph's: there it is all the topic's publishers.
    """

    def __init__(self, node: Node, topic: str) -> None:
        self._node, self._topic = node, node.resolve_topic_name(topic)
        self._seen_at: dict[bytes, float] = {}

    def look(self) -> dict[bytes, Any]:
        """The topic's publishers, by id."""
        now, publishers = time.monotonic(), self._node.get_publishers_info_by_topic(self._topic)
        present = {bytes(each.endpoint_gid): each for each in publishers}
        recent = {gid: when for gid, when in self._seen_at.items() if now - when < LINGER}
        self._seen_at = recent | dict.fromkeys(present, now)
        return present

    def subscribe(
        self, kind: Any, take: Callable[[Any, Publishers], None], qos: QoSProfile
    ) -> Subscription:
        """Subscribe, without a warning about publishers that this quality of service misses."""

        def with_info(message: Any, info: dict[str, Any]) -> None:
            gid = info.get("publisher_gid")
            if gid and "cyclonedds" not in gid["implementation_identifier"]:
                take(message, Publishers([bytes(gid["data"])]))
            else:
                self.look()
                take(message, Publishers(self._seen_at))

        callback = with_info if CALLBACKS_GET_INFO else lambda message: with_info(message, {})
        quiet = SubscriptionEventCallbacks(use_default_callbacks=False)
        return self._node.create_subscription(
            kind, self._topic, callback, qos, event_callbacks=quiet
        )
