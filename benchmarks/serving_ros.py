"""Docking on request in real time, with the real commands and nodes, scored by the true pose.

python benchmarks/serving_ros.py turtlebot3 [--count 3]

The localiser is out by 10 cm and 0.1 rad. Its pose comes through TF where `tf2_ros` is installed,
and on a topic where it is not. It needs quiet cores, and takes about 20 s for each request.
"""

import argparse
import math
import os
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from nav_msgs.msg import Odometry
from std_msgs.msg import Bool

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from helpers.probe import Probe
from helpers.processes import Processes, wait_for
from serving_rooms import MODELS, write_files
from table_robot.protocol import contract, messages
from table_robot.ros import transforms
from table_robot.task.file import load_task


def serve(base: str, count: int, processes: Processes, probe: Probe) -> None:
    """Teach the first dock, in which the robot starts, and then leave it and return."""
    profile, task = write_files(processes.folder, base)
    name, dock = next(iter(load_task(task).docks.items()))
    common = ["--base", profile, "--task", task]
    if base == "whill":
        common += ["--port", processes.folder / "chair"]
        deadman = probe.node.create_publisher(Bool, "/robot/deadman", messages.RELIABLE)
        probe.repeat(deadman, lambda: Bool(data=True))
    truth = probe.watch(Odometry, "/rehearsal/truth")
    rehearsal = processes.bdpi("rehearse", *common, "--localiser-error", 0.1)
    wait_for(lambda: "posing" in rehearsal.out, 120)
    common += [] if transforms.INSTALLED else ["--localiser", "/rehearsal/localiser"]
    robot = processes.bdpi("robot", *common, "--serve", "--arm", "--model", MODELS[base])
    wait_for(lambda: "]: armed" in robot.err or robot.poll() is not None, 180)
    if robot.poll() is not None:  # or the requests could reach a real robot on this computer
        sys.exit(robot.err)
    for command in [("teach", name), *[("undock",), ("dock", name)] * count]:
        began, asked = time.monotonic(), processes.bdpi(*command)
        status, seconds = asked.wait(300), time.monotonic() - began
        x, y, yaw = contract.read_pose(truth[-1].pose.pose).seen_from(dock.pose)
        where = f"{math.hypot(x, y):.3f} m and {abs(yaw):.3f} rad from the dock"
        print(f"{command[0]}: status {status} after {seconds:.1f} s, {where}", flush=True)
        if status:
            sys.exit(asked.out + asked.err + robot.err)
    print(f"pose from {'TF' if transforms.INSTALLED else 'a topic'}, ", end="")
    print(f"{rehearsal.err.count('hit something')} contacts")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("base", choices=MODELS)
    parser.add_argument("--count", type=int, default=3)
    given = parser.parse_args()
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_STATE_HOME"] = folder
        domain = int(os.environ.get("ROS_DOMAIN_ID", 0))
        with closing(Processes(Path(folder))) as processes, closing(Probe(domain)) as probe:
            serve(given.base, given.count, processes, probe)


if __name__ == "__main__":
    main()
