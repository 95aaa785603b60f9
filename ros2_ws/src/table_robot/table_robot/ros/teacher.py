"""The requests `teach` and `forget`."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from rclpy.node import Node

from table_robot.control.room_body import RoomBody
from table_robot.localisation.taught_docks import TaughtDock
from table_robot.localisation.teaching import DockDetails, Lesson, unteach
from table_robot.protocol.requests import REPEAT_EVERY, Ask, Error, Request
from table_robot.ros.process import steady_timer
from table_robot.settings.validation import explain, validate
from table_robot.task.room import RoomTask


class Teacher:
    """A dock is checked and written on another thread, as a slow disk would hold up the driver."""

    def __init__(self, node: Node, body: RoomBody, set_task: Callable[[RoomTask], None]) -> None:
        self._body, self._set_task = body, set_task
        self._thread = ThreadPoolExecutor(1)
        self._pending: tuple[Lesson, Future[TaughtDock], Request] | None = None
        steady_timer(node, REPEAT_EVERY, self._finish)

    def teach(self, ask: Ask) -> Request | None:
        """Store the place where the robot stands."""
        lesson = Lesson(self._body, ask.dock, validate(DockDetails, ask.args))
        if self._pending or not lesson.ready:
            return None
        self._pending = lesson, self._thread.submit(lesson.store), Request(dock=ask.dock)
        return self._pending[2]

    def forget(self, ask: Ask) -> str | None:
        """Delete a taught dock."""
        if self._pending:
            return None
        self._set_task(unteach(self._body, ask.dock))
        return f"forgot what was taught of {ask.dock}"

    def _finish(self) -> None:
        if not (self._pending and self._pending[1].done()):
            return
        (lesson, stored, request), self._pending = self._pending, None
        try:
            self._set_task(lesson.task_with(taught := stored.result()))
        except (ValueError, OSError) as error:
            request.end(Error.BAD_REQUEST, explain(error))
        else:
            x, y, yaw = taught.dock.pose
            request.end(None, f"taught {taught.name} at x {x:.3f}, y {y:.3f}, yaw {yaw:.3f}")
