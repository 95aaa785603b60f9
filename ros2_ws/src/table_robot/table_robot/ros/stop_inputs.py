"""The inputs `estop` and `hazard`, which stop the robot and keep it from being armed."""

import time
from collections.abc import Callable
from functools import partial

from rclpy.node import Node
from rclpy.subscription import SubscriptionEventCallbacks
from std_msgs.msg import Bool

from table_robot.base import Fault
from table_robot.ros import contract
from table_robot.ros.topics import ANY_PUBLISHER, LAST_WORD

NAMES = ("estop", "hazard")
# Fast DDS may take one period of 3 s to discover a publisher, and another for its latched value.
DISCOVERY, LATCH_DELAY = 4.0, 8.0


class StopInputs:
    """Misses nothing, whether a publisher is best effort, reliable or latched."""

    def __init__(self, node: Node, on_stop: Callable[[Fault], None]) -> None:
        self._node, self._on_stop, self._began = node, on_stop, time.monotonic()
        self._on: dict[str, bool] = {}
        for name in NAMES:
            for qos in (ANY_PUBLISHER, contract.RELIABLE, LAST_WORD):
                quiet = SubscriptionEventCallbacks(use_default_callbacks=False)  # one may not match
                node.create_subscription(
                    Bool, name, partial(self._take, name), qos, event_callbacks=quiet
                )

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
        for name in NAMES if age < LATCH_DELAY else ():
            publishers = self._node.get_publishers_info_by_topic(
                self._node.resolve_topic_name(name)
            )
            latched = any(p.qos_profile.durability == LAST_WORD.durability for p in publishers)
            if latched and name not in self._on:
                raise Fault(name, "waiting for the input's latched value")

    def _take(self, name: str, message: Bool) -> None:
        was_on, self._on[name] = self._on.get(name), message.data
        if message.data and not was_on:
            self._on_stop(Fault(name, "the input is on"))
