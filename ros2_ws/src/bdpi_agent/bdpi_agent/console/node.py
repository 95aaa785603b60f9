"""The console node: it serves the page, and stands between it and the public topics."""

import sys

from rclpy.node import Node

from bdpi_agent.console.board import Board
from bdpi_agent.console.controls import BodyControls, ReplayControls
from bdpi_agent.console.live import LiveWatcher
from bdpi_agent.console.recorded import ReplayWatcher
from bdpi_agent.console.remote import BodyRemote, ReplayRemote
from bdpi_agent.console.server import Server
from bdpi_agent.console.stream import FRAME_PERIOD
from bdpi_agent.options import ConsoleOptions
from table_robot.ros.process import Shell, run_node, steady_timer


class Console(Shell):
    """Nothing waits for it, and it never holds the dead-man."""

    def __init__(self, node: Node, options: ConsoleOptions) -> None:
        self._board, replay = Board(), node.get_namespace().startswith("/replay")
        self._watcher = (ReplayWatcher if replay else LiveWatcher)(node, self._board)
        self._remote = None if replay else BodyRemote(node)
        controls = (
            BodyControls(self._board, self._remote)
            if self._remote
            else ReplayControls(self._board, ReplayRemote(node))
        )
        self._server = Server(options.console_port, self._board, controls)
        steady_timer(node, FRAME_PERIOD, self._on_timer)
        print(f"console at {self._server.address}", flush=True)

    def close(self) -> None:
        self._server.close()

    def _on_timer(self) -> None:
        if self._remote:
            self._remote.tick(self._board.task)
        self._watcher.look()


def main() -> int:
    """Run the console node."""
    return run_node("console", ConsoleOptions, Console, "sim")


if __name__ == "__main__":
    sys.exit(main())
