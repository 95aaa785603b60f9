"""The inputs `estop` and `hazard`, which stop the robot and keep it from being armed."""

import time
from collections.abc import Callable
from functools import partial

from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.subscription import SubscriptionEventCallbacks
from std_msgs.msg import Bool

from table_robot.bases.base import Fault
from table_robot.protocol import messages
from table_robot.ros.process import steady_timer
from table_robot.ros.topics import ANY_PUBLISHER, LAST_WORD

NAMES = ("estop", "hazard")
# Fast DDS may take one period of 3 s to discover a publisher, and another for its latched value.
DISCOVERY, LATCH_DELAY = 4.0, 8.0


class StopInputs:
    """Misses nothing, whether a publisher is best effort, reliable or latched."""

    def __init__(self, node: Node, on_stop: Callable[[Fault], None]) -> None:
        self._node, self._on_stop, self._began = node, on_stop, time.monotonic()
        self._on: dict[str, bool] = {}
        self._latched: set[str] = set()
        for name in NAMES:
            self._subscribe(name, ANY_PUBLISHER)
            self._subscribe(name, messages.RELIABLE)
        steady_timer(node, 0.5, self._look_for_latches)

    def check_off(self) -> None:
        """Raise a fault if an input is on."""
        for name, on in self._on.items():
            if on:
                raise Fault(name, "the input is still on")

    def check_heard(self) -> None:
        """Raise a fault while a value from before this node began may still be on its way."""
        age = time.monotonic() - self._began
        if age < DISCOVERY:
            raise Fault("starting", "looking for emergency stops; try again in a few seconds")
        for name in self._latched - set(self._on) if age < LATCH_DELAY else ():
            raise Fault(name, "waiting for the input's latched value")

    def _look_for_latches(self) -> None:
        """A latched subscription is made only when needed, as other publishers warn about it."""
        for name in set(NAMES) - self._latched:
            publishers = self._node.get_publishers_info_by_topic(
                self._node.resolve_topic_name(name)
            )
            if any(p.qos_profile.durability == LAST_WORD.durability for p in publishers):
                self._latched.add(name)
                self._subscribe(name, LAST_WORD)

    def _subscribe(self, name: str, qos: QoSProfile) -> None:
        quiet = SubscriptionEventCallbacks(use_default_callbacks=False)  # it may not match
        self._node.create_subscription(
            Bool, name, partial(self._take, name), qos, event_callbacks=quiet
        )

    def _take(self, name: str, message: Bool) -> None:
        was_on, self._on[name] = self._on.get(name), message.data
        if message.data and not was_on:
            self._on_stop(Fault(name, "the input is on"))
