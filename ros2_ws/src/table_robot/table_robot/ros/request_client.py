"""The client's side of `requests`."""

import uuid
from typing import Any

from pydantic import TypeAdapter
from rclpy.node import Node
from std_msgs.msg import String

from table_robot.protocol import contract, messages
from table_robot.protocol.requests import REPEAT_EVERY, Ask, Error, Request
from table_robot.protocol.state import BodyState
from table_robot.ros.process import steady_timer

MISSED = 50  # repeats without a word from the body, after which it is taken to be gone
STATUS = TypeAdapter(Request)


class RequestClient:
    """One request at a time, which lasts only while this node spins."""

    def __init__(self, node: Node) -> None:
        self.state: BodyState | None = None
        self.status: Request | None = None  # of the newest ask
        self._ask: Ask | None = None
        self._missed = 0
        self._publisher = messages.publisher(node, String, contract.REQUESTS)
        messages.subscribe(node, String, contract.STATE, self._on_state, messages.NEWEST)
        messages.subscribe(node, String, contract.REQUEST_STATUS, self._on_status)
        steady_timer(node, REPEAT_EVERY, self._on_timer)

    @property
    def connected(self) -> bool:
        """Whether a body is there to be asked."""
        return self.state is not None and self._missed <= MISSED

    def ask(self, do: str, dock: str = "", args: dict[str, Any] | None = None) -> None:
        """Make a request. One that is still under way is no longer repeated, and so ends."""
        self.status, self._ask = Request(uuid.uuid4().hex, dock), None
        if self.state and self.connected:
            server = self.state.server
            self._ask = Ask(id=self.status.id, server=server, do=do, dock=dock, args=args or {})
            self._send()
        else:
            self.status.end(Error.STOPPED, "no robot answers")

    def cancel(self) -> None:
        """Cancel the request under way. `status` tells when that has been done."""
        if self._ask:
            self._ask = self._ask.model_copy(update={"cancel": True})
            self._send()

    def _send(self) -> None:
        if self._ask:
            self._publisher.publish(String(data=self._ask.model_dump_json()))

    def _on_state(self, message: String) -> None:
        self.state, self._missed = BodyState.model_validate_json(message.data), 0

    def _on_status(self, message: String) -> None:
        status = STATUS.validate_json(message.data)
        if self._ask and status.id == self._ask.id:
            self.status, self._missed = status, 0
            self._ask = None if status.done else self._ask

    def _on_timer(self) -> None:
        self._missed += 1
        if self._ask and self.status and not self.connected:
            self._ask = None
            self.status.end(Error.STOPPED, "the robot no longer answers")
        self._send()
