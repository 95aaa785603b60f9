"""The body's side of `requests`."""

import json
import uuid
from collections.abc import Callable
from dataclasses import asdict

from rclpy.node import Node
from std_msgs.msg import String

from table_robot.bases.base import Fault
from table_robot.protocol import contract, messages
from table_robot.protocol.requests import LONGEST, NOT_SERVING, Ask, Error, Request
from table_robot.settings.validation import explain

MISSED = 10  # repeats, after which a client is taken to be gone
REMEMBERED = 256


class Requests:
    """Hands each ask to its verb, and answers each repeat with how it stands.

    A verb returns a sentence when it is done, a `Request` that it will keep up to date, or None to
    be asked again. It refuses by raising `ValueError`, `OSError` or `Fault`.
    """

    def __init__(self, node: Node, changed: Callable[[], None]) -> None:
        self._node, self._changed = node, changed
        self.name = uuid.uuid4().hex
        self.verbs: dict[str, Callable[[Ask], Request | str | None]] = dict.fromkeys(
            ("dock", "undock", "cancel", "teach", "forget"), _not_serving
        )
        self.cancel: Callable[[Request], None] = lambda _: None
        self._known: dict[str, Request] = {}
        self._missed: dict[str, int] = {}
        self._status = messages.publisher(node, String, contract.REQUEST_STATUS)
        messages.subscribe(node, String, contract.REQUESTS, self._on_message)

    def watch(self) -> None:
        """Call this as often as clients repeat. Calls are counted, as this node may be held up."""
        self._missed = {key: n + 1 for key, n in self._missed.items() if not self._known[key].done}
        for key, missed in self._missed.items():
            if missed > MISSED:
                self.cancel(self._known[key])
                self._changed()

    def _on_message(self, message: String) -> None:
        try:
            if len(message.data) > LONGEST:
                raise ValueError("it is too long")
            ask = Ask.model_validate_json(message.data)
        except ValueError as error:
            warning = f"ignored a request: {explain(error)}"
            self._node.get_logger().warning(warning, throttle_duration_sec=1.0)
            return
        if request := self._known.get(ask.id) or self._begin(ask):
            self._known[ask.id] = self._known.pop(ask.id, request)
            self._missed[ask.id] = 0
            if len(self._known) > REMEMBERED:
                oldest = next(key for key, each in self._known.items() if each.done)
                del self._known[oldest]
                self._missed.pop(oldest, None)
            if ask.cancel and not request.done:
                self.cancel(request)
        status = asdict(request or Request(dock=ask.dock, phase="waiting")) | {"id": ask.id}
        self._status.publish(String(data=json.dumps(status)))
        self._changed()

    def _begin(self, ask: Ask) -> Request | None:
        request = Request(dock=ask.dock)
        if ask.server != self.name:
            return request.end(Error.STOPPED, "the robot's node has restarted")
        if ask.cancel:
            return request.end(Error.CANCELLED, "the request was cancelled")
        if ask.do not in self.verbs:
            return request.end(Error.BAD_REQUEST, f"this robot cannot {ask.do[:64]!r}")
        try:
            answer = self.verbs[ask.do](ask)
        except Fault as fault:
            named = {error.value: error for error in Error}.get(fault.reason)
            return request.end(named or Error.STOPPED, fault.detail if named else str(fault))
        except (ValueError, OSError) as error:
            return request.end(Error.BAD_REQUEST, explain(error))
        return request.end(None, answer) if isinstance(answer, str) else answer


def _not_serving(_: Ask) -> Request:
    return Request().end(Error.NOT_SERVING, NOT_SERVING)
