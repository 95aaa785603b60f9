"""How soon the wheelchair in `bedroom` reacts, by the wall clock, over ROS and in real time.

python benchmarks/room_timing.py scan --count 1000 --pace 3   # from a scan to the agent's command
python benchmarks/room_timing.py cancel --count 20            # from Ctrl-C in `bdpi dock` to rest

The simulator node runs in this process, with a stopwatch. The agent node learns meanwhile.
"""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
import time
from subprocess import DEVNULL

import numpy as np

from sim import BDPI
from table_robot.geometry import Pose
from table_robot.options import SimulatorOptions
from table_robot.ros.process import run_node
from table_sim.node import Simulator

START = Pose(3.35, 1.3, 1.5708)
FULL_SPEED, AT_REST = 0.29, 0.005  # m/s


class Timed(Simulator):
    """It ends once it has enough samples, in seconds."""

    count, samples = 0, {}

    def note(self, name, since):
        self.samples.setdefault(name, []).append(time.perf_counter() - since)
        self.done = min(map(len, self.samples.values())) >= self.count


class ScanToCommand(Timed):
    """From the start of the period that takes in the scan, until the body has the answer."""

    def __init__(self, node, options):
        self._sensed_at, self._answered = {}, False
        super().__init__(node, options)

    def tick(self):
        began, before = time.perf_counter(), self.body.step_id
        super().tick()
        if self.body.step_id != before and not self.body.going_back and self._answered:
            self._sensed_at[self.body.step_id] = began

    def on_answer(self, action, step_id):
        self._answered = True  # the agent has started
        if began := self._sensed_at.pop(step_id, None):
            self.note("scan to command", began)


class CancelToRest(Timed):
    """Each request is cancelled at full speed."""

    def __init__(self, node, options):
        self._script = self._cancel_again_and_again()
        super().__init__(node, options)

    def tick(self):
        super().tick()
        next(self._script)

    def _cancel_again_and_again(self):
        while True:
            self._simulation.place(START)
            command = [*BDPI, "dock", "desk", "--namespace=sim"]
            client = subprocess.Popen(command, stdout=DEVNULL, stderr=DEVNULL)
            while self.world.read().linear < FULL_SPEED:
                assert client.poll() is None, "the request ended before the robot was at full speed"
                yield
            client.send_signal(signal.SIGINT)
            began = time.perf_counter()
            while not self.room.server.request.done:
                yield
            self.note("cancel to zero velocity commanded", began)
            while self.world.read().linear > AT_REST:
                yield
            self.note("cancel to rest", began)
            while client.poll() is None:
                yield


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("scan", "cancel"))
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--pace", type=float, default=1.0)
    arguments = parser.parse_args()
    Timed.count, serve = arguments.count, arguments.what == "cancel"
    settings = {"task": "bedroom", "realtime": True, "pace": arguments.pace, "serve": serve}
    sys.argv[1:] = ["--ros-args"]
    for key, value in settings.items():
        sys.argv += ["-p", f"{key}:={value}"]
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "XDG_STATE_HOME": folder}
        command = [*BDPI, "agent", "--namespace=sim", "--model=wheelchair_lidar"]
        with subprocess.Popen(command, cwd=folder, stdout=DEVNULL) as agent:
            try:
                kind = CancelToRest if serve else ScanToCommand
                status = run_node("simulator", SimulatorOptions, kind, "sim")
            finally:
                agent.send_signal(signal.SIGINT)
    for name, seconds in Timed.samples.items():
        median, p99, worst = 1e3 * np.percentile(seconds, (50, 99, 100))
        figures = f"median {median:.1f} ms, 99% {p99:.1f} ms, worst {worst:.1f} ms"
        print(f"{name}: {figures}, of {len(seconds)}")
    sys.exit(status)
