"""What a body in a room adds to its node: requests to dock, and the scan and the route to see."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node

from table_robot.bases.base import Fault
from table_robot.control.common import AnyBody
from table_robot.control.goals import Goal
from table_robot.control.practice import Practice
from table_robot.control.room_body import RoomBody
from table_robot.control.serving import DockServer
from table_robot.protocol.requests import Ask, Error
from table_robot.ros.requests import Requests
from table_robot.ros.room_views import RoomViews
from table_robot.ros.teacher import Teacher
from table_robot.settings.validation import validate
from table_robot.task.fit import misfit
from table_robot.task.room import RoomTask
from table_robot.task.room_parts import RoomDock

EDITABLE = "docks", "obstacles", "keep_out"


class RoomTopics:
    """The verbs of `requests` depend on whether the body serves or practises."""

    def __init__(
        self,
        node: Node,
        body: AnyBody,
        requests: Requests,
        stamp: Callable[[], int],
        set_task: Callable[[RoomTask], None],
        simulated: bool,
    ) -> None:
        assert isinstance(body, RoomBody)
        self._node, self.body, self._set_task = node, body, set_task
        self.views = RoomViews(node, body, stamp)
        self.server = server = body.director if isinstance(body.director, DockServer) else None
        self._practice = body.director if isinstance(body.director, Practice) else None
        verbs = requests.verbs
        verbs["edit"] = self._edit
        if server:
            requests.cancel = server.cancel
            verbs["dock"] = lambda ask: server.dock(ask.dock, _place(ask))
            verbs["undock"] = lambda _: server.undock()
            verbs["cancel"] = self._cancel
            teacher = Teacher(node, body, set_task)
            verbs["teach"], verbs["forget"] = teacher.teach, teacher.forget
        elif simulated:
            verbs["dock"] = self._practise_at

    def state(self) -> dict[str, Any]:
        """Its part of the body's `state`."""
        body, server = self.body, self.server
        goal = body.goal if body.engaged else None
        state: dict[str, Any] = {"serving": bool(server), "latency": body.base.limits.latency}
        if goal:
            state |= {"dock": goal.name, "goal": tuple(goal.place.pose)}
        if server:
            state["docked"] = server.docked
            state["error"] = server.request.error if server.request else ""
        if not body.fault and server and not server.busy:
            state["activity"] = "idle"
        if not body.fault and self._practice and self._practice.trouble:
            state |= {"activity": "idle", "detail": self._practice.trouble}
            self._node.get_logger().warning(self._practice.trouble, throttle_duration_sec=15.0)
        return state

    def _cancel(self, _: Ask) -> str:
        assert self.server
        self.server.cancel()
        return "no request is under way any more"

    def _practise_at(self, ask: Ask) -> str:
        assert self._practice
        task = self.body.task
        if not (place := _place(ask) or task.docks.get(ask.dock)):
            raise Fault(Error.UNKNOWN_DOCK.value, f"there is no dock {ask.dock!r}")
        if why := misfit(task, place):
            raise ValueError(f"the robot does not fit there: {why}")
        self._practice.restart(Goal(ask.dock or "dock", place))
        return f"the robot does not serve, and from now on practises at {ask.dock or 'that dock'}"

    def _edit(self, ask: Ask) -> str:
        if unknown := set(ask.args) - set(EDITABLE):
            raise ValueError(f"{min(unknown)!r} cannot change: only {', '.join(EDITABLE)} can")
        task = validate(RoomTask, dict(self.body.task) | ask.args)
        for name, dock in task.docks.items():
            if why := misfit(task, dock):
                raise ValueError(f"the robot does not fit the dock {name!r}: {why}")
        if not (task.docks or self.server):
            raise ValueError("a robot that practises needs a dock")
        self._set_task(task)
        return "the task in force has changed; its file has not"


def _place(ask: Ask) -> RoomDock | None:
    return validate(RoomDock, ask.args) if ask.args else None
