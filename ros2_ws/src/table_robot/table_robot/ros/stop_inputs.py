"""The inputs `estop` and `hazard`, which stop the robot and keep it from being armed."""

import time
from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from std_msgs.msg import Bool

from table_robot.bases.base import Fault
from table_robot.protocol import messages
from table_robot.ros.process import steady_timer
from table_robot.ros.senders import Senders
from table_robot.ros.topics import ANY_PUBLISHER
from table_robot.safety.stops import Publishers, StopInput

# Fast DDS may take one period of 3 s to discover a publisher, and another for its latched value.
DISCOVERY, LATCH_DELAY = 4.0, 8.0
LOOK_EVERY = 0.1  # seconds, so that even `ros2 topic pub --once` is seen
HOW_TO_RESET = "; if all is clear, reset it (`r` in `bdpi teleop`)"


class StopTopic:
    """Misses nothing, whether a publisher is best effort, reliable or latched."""

    def __init__(self, node: Node, name: str, on_stop: Callable[[Fault], None]) -> None:
        self._node, self._name, self._on_stop = node, name, on_stop
        self._senders, self._state = Senders(node, name), StopInput()
        self._publishers: dict[bytes, Any] = {}
        self._latched: Any = None
        for qos in (ANY_PUBLISHER, messages.RELIABLE):
            self._senders.subscribe(Bool, self._take, qos)

    def look(self) -> None:
        """A latched subscription is made only when needed, as other publishers warn about it."""
        self._publishers = self._senders.look()
        self._state.see(Publishers(self._publishers))
        if not self._latched and any(map(_is_latched, self._publishers.values())):
            self._latched = self._senders.subscribe(Bool, self._take, messages.LATCHED)

    def check_off(self) -> None:
        """Raise a fault if the input is on."""
        if self._state.on:
            raise self._fault("the input is still on")

    def check_heard(self, among: Callable[[Any], bool]) -> None:
        """Raise a fault if one of these publishers has said nothing yet."""
        for gid in self._state.unheard:
            if among(publisher := self._publishers[gid]):
                raise self._fault(f"its publisher {publisher.node_name} has not been heard yet")

    def reset(self) -> None:
        """Clear what no publisher can. Latched values are then fetched again."""
        self.look()
        if self._state.needs_reset and self._latched:
            self._node.destroy_subscription(self._latched)
            self._latched = None
        self._state.reset()
        self.look()

    def _fault(self, detail: str) -> Fault:
        return Fault(self._name, detail + HOW_TO_RESET * self._state.needs_reset)

    def _take(self, message: Bool, senders: Publishers) -> None:
        self.look()
        if self._state.hear(message.data, senders):
            self._on_stop(Fault(self._name, "the input is on"))


class StopInputs:
    """Both inputs of a body."""

    def __init__(self, node: Node, on_stop: Callable[[Fault], None]) -> None:
        self._began = time.monotonic()
        self._topics = self._estop, self._hazard = [
            StopTopic(node, name, on_stop) for name in ("estop", "hazard")
        ]
        steady_timer(node, LOOK_EVERY, self._look)

    def check_off(self) -> None:
        """Raise a fault if an input is on."""
        for topic in self._topics:
            topic.check_off()

    def check_heard(self) -> None:
        """Raise a fault while a value is unknown. Hazards may be told only as they come."""
        age = time.monotonic() - self._began
        if age < DISCOVERY:
            raise Fault("starting", "looking for emergency stops; try again in a few seconds")
        self._estop.check_heard(lambda _: True)
        self._hazard.check_heard(lambda publisher: age < LATCH_DELAY and _is_latched(publisher))

    def reset(self) -> None:
        """Clear the stops whose publisher is gone or unknown, and raise any that remains."""
        for topic in self._topics:
            topic.reset()
        self.check_off()

    def _look(self) -> None:
        for topic in self._topics:
            topic.look()


def _is_latched(publisher: Any) -> bool:
    return bool(publisher.qos_profile.durability == messages.LATCHED.durability)
