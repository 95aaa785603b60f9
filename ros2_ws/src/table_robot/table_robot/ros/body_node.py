"""The body's side of the contract, which the simulator and the driver share."""

import time
from collections import deque
from collections.abc import Callable
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from nav_msgs.msg import Odometry
from rclpy.node import Node
from sensor_msgs.msg import Joy
from std_msgs.msg import Int64MultiArray, String
from std_srvs.srv import Trigger

from table_robot.bases.base import Fault, Reading
from table_robot.control.common import AnyBody
from table_robot.control.gamepad import Gamepads, read_gamepad
from table_robot.protocol import contract, messages
from table_robot.protocol.contract import Result
from table_robot.protocol.requests import REPEAT_EVERY
from table_robot.ros.body_status import BodyStatus
from table_robot.ros.process import Shell, steady_timer
from table_robot.ros.requests import Requests
from table_robot.ros.senders import Senders
from table_robot.ros.stop_inputs import StopInputs
from table_robot.ros.topics import ANY_PUBLISHER
from table_robot.safety.stops import Publishers
from table_robot.task.room import RoomTask

REPEAT_AFTER = 0.2  # seconds without a command, after which the newest results are sent again


class BodyNode(Shell):
    """Publishes a body's results, and hands it commands. `now` gives stamps, in nanoseconds."""

    simulated, realtime = False, True
    pace: float | None = 1.0  # the body's seconds in a second; None for as many as can be

    def __init__(self, node: Node, body: AnyBody, now: Callable[[], int]) -> None:
        self.node, self.body, self.stamp = node, body, now
        self._odom = messages.publisher(node, Odometry, contract.ODOM)
        self._pose = messages.publisher(node, Odometry, contract.MOTION_ODOM, messages.LATCHED)
        self._result = messages.publisher(
            node, DiagnosticArray, contract.MOTION_RESULT, messages.LATCHED
        )
        in_room = isinstance(body.task, RoomTask)
        frame = contract.MAP_FRAME if in_room else contract.ARENA_FRAME
        self._running, self._at_rest = (messages.odometry_message(frame) for _ in range(2))
        self._newest: deque[tuple[int, Result]] = deque(maxlen=2)
        self._values: DiagnosticArray | None = None
        self._sent_at = 0.0
        self._gamepads = Gamepads(time.monotonic, body.take_over, self.on_deadman)
        self.stops = StopInputs(node, self.on_stop)

        self._task = messages.publisher(node, String, contract.TASK, messages.NEWEST)
        self._announced: object = None
        node.create_subscription(
            Int64MultiArray, contract.COMMAND, self._on_command, messages.RELIABLE
        )
        Senders(node, "joy").subscribe(Joy, self._on_joy, ANY_PUBLISHER)
        for act in (self.arm, self.disarm, self.home, self.reset_stops):
            node.create_service(Trigger, act.__name__, self._service(act))
        self.requests = requests = Requests(node, self.changed)
        self._status = BodyStatus(node, body, now, self.status, self._state)
        self.room = None
        if in_room:
            from table_robot.ros.room_topics import RoomTopics  # an arena needs no Numba

            self.room = RoomTopics(node, body, requests, now, self.set_task, self.simulated)
        self._announce_task()
        steady_timer(node, REPEAT_EVERY, self._on_slow_timer)

    def changed(self) -> None:
        """Called after each input that the body may want to act on."""

    def arm(self) -> None:
        """Allow motion."""
        self.stops.check_off()
        self.body.arm()

    def disarm(self) -> None:
        """Forbid motion."""
        self.body.halt(Fault("disarmed", "on request"))

    def home(self) -> None:
        """The robot stands at the start. A simulated one is put there whenever it needs to be."""

    def reset_stops(self) -> None:
        """A person says that the stops which no publisher can take back are over."""
        self.stops.reset()

    def set_task(self, task: RoomTask) -> None:
        """Go on with other docks and boxes."""
        assert self.room
        self.room.body.set_task(task)
        self._announce_task()

    def on_answer(self, action: int, step_id: int) -> None:
        """Called with each command of an agent, before the body gets it."""

    def on_bad_command(self, fault: Fault) -> None:
        """In a simulation it can do no harm."""
        self.node.get_logger().warning(f"ignored: {fault}", throttle_duration_sec=1.0)

    def on_deadman(self, pressed: bool, senders: Publishers) -> None:
        """A simulation needs none."""

    def status(self) -> dict[str, object]:
        """Further values for `/diagnostics`."""
        return {}

    def tick(self) -> None:
        """Run the body for one control period, and publish what comes of it."""
        for result in self.body.tick():
            # Stamps pair the two halves of a result, so no two results share one.
            stamp = max(self.stamp(), self._newest[-1][0] + 1 if self._newest else 0)
            self._newest.append((stamp, result))
            self.publish_result(stamp, result)
            if self.room:
                self.room.views.publish_results_scan(stamp)
        if self.room:
            self.room.views.publish_scan()
        self._status.tell_of_fault()

    def publish_odometry(self, reading: Reading) -> None:
        """Publish the running pose."""
        message = self._running
        messages.write_odometry(
            message, self.stamp(), reading.pose, reading.linear, reading.angular
        )
        self._odom.publish(message)

    def publish_result(self, stamp: int, result: Result) -> None:
        """Publish both halves of a result."""
        messages.write_odometry(self._at_rest, stamp, result.pose)
        self._pose.publish(self._at_rest)
        header_stamp = self._at_rest.header.stamp
        self._values = self._values or messages.result_message(header_stamp, result)
        messages.write_result(self._values, header_stamp, result)
        self._result.publish(self._values)
        self._sent_at = time.monotonic()

    def _state(self) -> dict[str, Any]:
        state = {"server": self.requests.name, "simulated": self.simulated, "pace": self.pace}
        state["realtime"] = self.realtime
        return state | self.room.state() if self.room else state

    def _announce_task(self) -> None:
        if self.body.task is not self._announced:
            self._announced = self.body.task
            self._task.publish(String(data=self.body.task.to_yaml()))

    def _on_slow_timer(self) -> None:
        self._repeat()
        self.requests.watch()
        self._announce_task()
        self._status.publish_state()
        if self.room:
            self.room.views.publish_placed(flat_out=self.pace is None)

    def _repeat(self) -> None:
        """Recover from a lost message or a restart. The last two results hold the last step."""
        if self._newest and not self.body.busy and time.monotonic() - self._sent_at > REPEAT_AFTER:
            for stamp, result in self._newest:
                self.publish_result(stamp, result)

    def _on_command(self, message: Int64MultiArray) -> None:
        try:
            if len(message.data) not in (1, 2):
                raise Fault("bad_command", f"{len(message.data)} numbers, not [action, step_id]")
            action, step_id = message.data[0], message.data[1] if message.data[1:] else None
            if step_id is not None:
                self.on_answer(action, step_id)
            self.body.command(action, step_id)
        except Fault as fault:
            self.on_bad_command(fault)
        self.changed()

    def _on_joy(self, message: Joy, senders: Publishers) -> None:
        wish = read_gamepad(self.body.task, message.axes, message.buttons)
        self._gamepads.hear(wish, contract.nanoseconds(message), senders)
        self.changed()

    def on_stop(self, fault: Fault) -> None:
        """An emergency stop or a hazard has come on."""
        self.body.halt(fault)
        self.changed()

    def _service(self, act: Callable[[], None]) -> Callable[[Any, Any], Any]:
        def on_request(_: Any, response: Any) -> Any:
            try:
                act()
                response.success = True
            except Fault as fault:
                response.message = str(fault)
            self.changed()
            return response

        return on_request
