"""`bdpi teleop`: homing, arming and taking over from the keyboard."""

import os
import re
import sys
import termios
import tty
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.node import Node
from std_msgs.msg import Int64MultiArray, String
from std_srvs.srv import Trigger

from table_robot.control.gamepad import action_towards
from table_robot.options import NodeOptions
from table_robot.protocol import contract, messages
from table_robot.ros.process import Shell, run_node, steady_timer
from table_robot.task.file import AnyTask, Task, parse_task

HELP = "arrows or 0-9: take a step   h: home   a: arm   space: disarm   r: reset stops   q: quit"
ARROWS = {"A": (0.6, 0), "B": (-0.6, 0), "C": (0, -0.6), "D": (0, 0.6)}  # by the key's last byte
SERVICES = {"h": "home", "a": "arm", " ": "disarm", "r": "reset_stops"}
KEY = re.compile(r"\x1b[\[O][0-9;]*.|.", re.DOTALL)


class Teleop(Shell):
    """The agent goes on by itself two seconds after the last step."""

    def __init__(self, node: Node, _: NodeOptions) -> None:
        if not sys.stdin.isatty():
            raise ValueError("it needs a terminal")
        self._node, self._state = node, ""
        self._task: AnyTask | None = None
        self._command = node.create_publisher(Int64MultiArray, contract.COMMAND, messages.RELIABLE)
        self._clients = {name: node.create_client(Trigger, name) for name in SERVICES.values()}
        node.create_subscription(String, contract.TASK, self._on_task, messages.LATCHED)
        node.create_subscription(
            DiagnosticArray, "/diagnostics", self._on_status, messages.RELIABLE
        )
        self._terminal = termios.tcgetattr(sys.stdin)
        tty.setcbreak(sys.stdin)
        without_waiting = termios.tcgetattr(sys.stdin)
        without_waiting[tty.CC][termios.VMIN] = 0
        termios.tcsetattr(sys.stdin, termios.TCSANOW, without_waiting)
        steady_timer(node, 0.01, self._read_keys)
        print(f"{HELP}\nwaiting for a body in {node.get_namespace()}", flush=True)

    def close(self) -> None:
        if sys.stdin.isatty():  # not after a hang-up
            termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, self._terminal)

    def _on_task(self, message: String) -> None:
        self._task = task = parse_task(message.data, "the body's task")
        if isinstance(task, Task):
            print("   ".join(f"{n}: {a.name}" for n, a in enumerate(task.actions)), flush=True)
        else:
            print("hold an arrow to drive; the guard keeps the robot clear of things", flush=True)

    def _on_status(self, message: DiagnosticArray) -> None:
        for status in message.status:
            ours = status.name.rpartition("/")[0] == self._node.get_namespace()
            if ours and status.values[:1] and status.values[0].key == "armed":  # noqa: SIM102
                if status.message != self._state:
                    self._state = status.message
                    print(self._state, flush=True)

    def _read_keys(self) -> None:
        for key in KEY.findall(os.read(sys.stdin.fileno(), 256).decode("ascii", "ignore")):
            action = None
            if key.lower() == "q":
                self.done = True
            elif key.lower() in SERVICES:
                self._call(SERVICES[key.lower()])
            elif self._task and len(key) > 1 and key[-1] in ARROWS:
                action = action_towards(self._task, *ARROWS[key[-1]])
            elif (
                isinstance(self._task, Task)
                and key.isdigit()
                and int(key) < len(self._task.actions)
            ):
                action = int(key)
            if action is not None:
                self._command.publish(Int64MultiArray(data=[action]))

    def _call(self, name: str) -> None:
        def report(future: Any) -> None:
            reply = future.result()
            print(f"{name}: {'done' if reply.success else 'refused: ' + reply.message}", flush=True)

        if self._clients[name].service_is_ready():
            self._clients[name].call_async(Trigger.Request()).add_done_callback(report)
        else:
            print(f"{name}: no body answers", flush=True)


def main() -> int:
    """Run the keyboard node."""
    return run_node("teleop", NodeOptions, Teleop, "robot")


if __name__ == "__main__":
    sys.exit(main())
