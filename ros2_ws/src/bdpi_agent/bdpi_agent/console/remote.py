"""From the page to the public topics and services. It has no publisher that could be a dead-man."""

import asyncio
import contextlib
import time
from collections import deque
from concurrent.futures import Future
from typing import Any

from rclpy.node import Node
from std_msgs.msg import Float64, Int64MultiArray
from std_srvs.srv import Trigger

from bdpi_agent.console.keys import HeldKeys
from bdpi_agent.ros import topics
from table_robot.protocol import contract, messages
from table_robot.protocol.requests import Error, Request
from table_robot.ros.request_client import RequestClient
from table_robot.task.file import AnyTask

SERVICES = ("arm", "home", "reset_stops")
MOTIONS = ("dock", "undock")
ANSWER_WITHIN = 5.0  # seconds
NO_NEWS = (Error.REPLACED, Error.CANCELLED)  # to whoever replaced or cancelled it
NO_ANSWER = "the robot does not answer"


class _Line:
    """Carries requests from the server's thread to ROS's. The next one `replaces` or waits."""

    def __init__(self, node: Node, replaces: bool) -> None:
        self._client, self._replaces = RequestClient(node), replaces
        self.waiting: deque[tuple[tuple[str, str, dict[str, Any]], Future[Request]]] = deque()
        self._under_way: Future[Request] | None = None

    def tick(self) -> None:
        if self._under_way and (status := self._client.status):
            if self.waiting and self._replaces and not status.done:
                status = Request().end(Error.REPLACED, "")
            if status.done:
                self._under_way.set_result(status)
                self._under_way = None
        if self.waiting and not self._under_way:
            words, future = self.waiting.popleft()
            if future.set_running_or_notify_cancel():
                try:
                    self._client.ask(*words)
                    self._under_way = future
                except ValueError as error:  # such as a name that is too long
                    future.set_exception(error)


class BodyRemote:
    """`tick` is for ROS's thread, and the rest for the server's."""

    def __init__(self, node: Node) -> None:
        self.keys = HeldKeys()
        self._command = messages.publisher(node, Int64MultiArray, contract.COMMAND)
        self._services = {name: node.create_client(Trigger, name) for name in ("disarm", *SERVICES)}
        # On lines of their own, so that a change of pace does not end a docking.
        self._motions, self._others = _Line(node, replaces=True), _Line(node, replaces=False)

    def tick(self, task: AnyTask | None) -> None:
        """Send what the held keys ask for, and pass requests on."""
        if task and (action := self.keys.command(task, time.monotonic())) is not None:
            self._command.publish(Int64MultiArray(data=[action]))
        self._motions.tick()
        self._others.tick()

    async def call(self, service: str, again_after: tuple[float, ...] = ()) -> None:
        """Call a service at once, without waiting for ROS's thread. A refusal is a `ValueError`.

        A call may be lost, so it is made again after each of those waits. Any answer counts.
        """
        client, calls = self._services[service], []
        loop, answered = asyncio.get_running_loop(), asyncio.Event()
        try:
            for seconds in (*again_after, ANSWER_WITHIN - sum(again_after)):
                calls.append(client.call_async(Trigger.Request()))
                calls[-1].add_done_callback(lambda _: loop.call_soon_threadsafe(answered.set))
                with contextlib.suppress(asyncio.TimeoutError):
                    await asyncio.wait_for(answered.wait(), seconds)
                    break
        finally:
            for call in calls:
                client.remove_pending_request(call)
        if not (responses := [call.result() for call in calls if call.done()]):
            raise ValueError(NO_ANSWER)
        if not responses[0].success:
            raise ValueError(responses[0].message)

    async def ask(self, verb: str, dock: str, args: dict[str, Any]) -> str:
        """Make a request, and return the body's words once it is done."""
        future: Future[Request] = Future()
        line = self._motions if verb in MOTIONS else self._others
        line.waiting.append(((verb, dock, args), future))
        request = await asyncio.wrap_future(future)
        if request.error and request.error not in NO_NEWS:
            raise ValueError(request.detail)
        return request.detail


class ReplayRemote:
    """While it lives, the replay waits at its end."""

    def __init__(self, node: Node) -> None:
        self._seek = messages.publisher(node, Float64, topics.SEEK)
        self._speed = messages.publisher(node, Float64, topics.SPEED)

    def seek(self, seconds: float) -> None:
        """Go to this time from the start."""
        self._seek.publish(Float64(data=seconds))

    def play(self, speed: float) -> None:
        """A speed of 0 pauses."""
        self._speed.publish(Float64(data=speed))
