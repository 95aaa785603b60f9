"""The time from a scan to the command that answers it, over ROS, while the agent learns.

python benchmarks/scan_to_command.py [--steps 500] [--model wheelchair_lidar]

The simulator practises in `bedroom` in this process, in real time, and the agent node runs in its
own. The clock starts as the body takes in the newest scan, in the control period that ends a step.
It stops once the agent's answer has passed the guard. Without a model, it learns from nothing.
"""

import argparse
import os
import sys
import tempfile
import time

import numpy as np
from rclpy.node import Node
from std_msgs.msg import Int64MultiArray

from bdpi.storage import archive
from bdpi_agent.bringup.children import end_all, spawn
from table_robot.options import SimulatorOptions
from table_robot.ros.process import run_node
from table_sim.node import Simulator


class TimedSimulator(Simulator):
    """It ends once `delays` has so many `steps`. The first answer waits for the agent to start."""

    def __init__(self, node: Node, options: SimulatorOptions, delays: list[float], steps: int):
        self._delays, self._steps, self._answered = delays, steps, False
        self._began: dict[int, float] = {}
        super().__init__(node, options)

    def tick(self) -> None:
        began, before = time.perf_counter(), self.body.step_id
        super().tick()
        if self._answered and self.body.step_id != before:
            self._began[self.body.step_id] = began

    def _on_command(self, message: Int64MultiArray) -> None:
        super()._on_command(message)
        self._answered = True
        if began := self._began.pop(message.data[1], None):
            self._delays.append(1000 * (time.perf_counter() - began))
        self.done = len(self._delays) >= self._steps


def main() -> None:
    """Print the percentiles."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=500)
    parser.add_argument("--model")
    given, delays = parser.parse_args(), []
    shared = ["--ros-args", "-r", f"__ns:=/timing_{os.getpid()}", "-p", "realtime:=true"]
    sys.argv[1:] = [*shared, "-p", "task:=bedroom"]
    with tempfile.TemporaryDirectory() as folder:
        model = ["-p", f"model:={given.model}"] * bool(given.model)
        agent = spawn("bdpi_agent.ros.node", [*shared, "-p", f"run_dir:={folder}", *model])
        try:
            run_node(
                "simulator",
                SimulatorOptions,
                lambda node, options: TimedSimulator(node, options, delays, given.steps),
                "sim",
            )
        finally:
            end_all([agent])
        updates = archive.read(folder).about["training"]["updates"]
    middle, high, most = np.percentile(delays, (50, 99, 100))
    print(f"{len(delays)} steps and {updates} updates: median {middle:.1f} ms, ", end="")
    print(f"99th percentile {high:.1f} ms, longest {most:.1f} ms")


if __name__ == "__main__":
    main()
