"""The driver and the agent as real processes on a rehearsed base: how soon they stop and answer.

python benchmarks/safety.py stops    # from a fault to a velocity of zero in force on the base
python benchmarks/safety.py answers  # from a result to the agent's command, under `paper`
python benchmarks/safety.py starts   # the README's example, 100 times, on a new rehearsal each
"""

import argparse
import os
import re
import signal
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from nav_msgs.msg import Odometry
from std_msgs.msg import Bool, Int64MultiArray, String

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from helpers.probe import Probe
from helpers.processes import Process, Processes, wait_for
from helpers.rig import Rig
from helpers.runs import logged
from table_robot.protocol import contract, messages
from table_robot.protocol.contract import Result
from table_robot.ros.topics import LAST_WORD
from table_robot.task.file import Outcome, load_task

DOMAIN = int(os.environ.get("ROS_DOMAIN_ID") or 19)
FIRST_STEPS = 3


@contextmanager
def stage() -> Iterator[tuple[Processes, Probe]]:
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Processes(Path(folder))) as processes,
        closing(Probe(DOMAIN)) as probe,
    ):
        yield processes, probe


def report(name: str, seconds: list[float]) -> None:
    print(f"{name}: worst of {len(seconds)}, {1e3 * max(seconds):.0f} ms", flush=True)


def stops(base: str, repeats: int = 5) -> None:
    with stage() as (processes, probe):
        rig = Rig(processes, probe, base)
        estop = probe.node.create_publisher(Bool, "/robot/estop", LAST_WORD)
        estop.publish(Bool(data=False))
        faults = {
            "emergency stop": lambda on: estop.publish(Bool(data=on)),
            "odometry falls silent": lambda _: probe.call("/rehearsal/toggle_odometry"),
            "driver hangs": lambda on: rig.driver.send_signal(
                signal.SIGSTOP if on else signal.SIGCONT
            ),
        }
        if base == "whill":
            faults["dead-man falls silent"] = lambda on: setattr(rig, "held", not on)
        for name, switch in faults.items():
            times = []
            for _ in range(repeats):
                rig.drive()
                times.append(rig.seconds_to_stop(partial(switch, True)))
                switch(False)
                probe.call("/robot/disarm")
            report(f"{base}, {name}", times)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL):
            rig.drive()
            report(
                f"{base}, {number.name}",
                [rig.seconds_to_stop(partial(rig.driver.signal_all, number))],
            )
            rig.driver.wait()
            rig.start_driver()
    with stage() as (processes, probe):
        rig = Rig(processes, probe, base, start=partial(processes.bdpi, "driver"))
        rig.drive()
        seconds = rig.seconds_to_stop(rig.kill_driver_and_watchdog)
        report(f"{base}, SIGKILL of driver and watchdog", [seconds])


def starts(count: int) -> None:
    """A start is good if the robot arms and takes its first steps without being stopped."""
    outcomes: Counter[str] = Counter()
    for number in range(1, count + 1):
        with tempfile.TemporaryDirectory() as folder, closing(Processes(Path(folder))) as processes:
            rehearsal = processes.bdpi("rehearse", "--base", "turtlebot3")
            wait_for(lambda: "posing" in rehearsal.out, 120)  # noqa: B023
            run = Path(folder, "run")
            robot = processes.bdpi("robot", "--base", "turtlebot3", "--arm", "--run-dir", run)
            outcome = wait_for(partial(outcome_of_start, robot, run), 300)
            for process in (robot, rehearsal):
                process.signal_all(signal.SIGINT)
                process.wait()
        outcomes[outcome.partition(":")[0]] += 1
        print(f"start {number}: {outcome} (load {os.getloadavg()[0]:.1f})", flush=True)
    print(dict(outcomes))


def outcome_of_start(robot: Process, run: Path) -> str | None:
    if stopped := re.search(r"WARN.*driver\]: (?!armed|disarmed: not armed yet)(.*)", robot.err):
        return stopped[1]
    if robot.poll() is not None:
        return f"exited: {robot.err}"
    return "good" if len(logged(run)) >= FIRST_STEPS else None


def answers(count: int) -> None:
    """The probe is the body, at 50 steps a second, so that the agent is always updating."""
    with stage() as (processes, probe):
        node, task, answered = probe.node, load_task(), {}
        node.create_publisher(String, "/robot/task", messages.LATCHED).publish(
            String(data=task.to_yaml())
        )
        poses = node.create_publisher(Odometry, f"/robot/{contract.MOTION_ODOM}", messages.LATCHED)
        results = node.create_publisher(
            DiagnosticArray, f"/robot/{contract.MOTION_RESULT}", messages.LATCHED
        )
        node.create_subscription(
            Int64MultiArray,
            f"/robot/{contract.COMMAND}",
            lambda m: answered.setdefault(m.data[1], time.perf_counter()),
            messages.RELIABLE,
        )
        processes.bdpi("agent", "--preset", "paper")
        delays, message = [], messages.odometry_message()
        for step_id in range(count + 1):
            result = Result(
                step_id, 0, "agent", Outcome.RUNNING, task.start.pose.moved(0, 0.1 * step_id)
            )
            messages.write_odometry(message, time.time_ns(), result.pose)
            second_half, sent = (
                messages.result_message(message.header.stamp, result),
                time.perf_counter(),
            )
            poses.publish(message)
            results.publish(second_half)
            time.sleep(0.02)
            delays.append(wait_for(lambda: answered.get(step_id)) - sent)  # noqa: B023
        median, p99, worst = 1e3 * np.percentile(delays[1:], [50, 99, 100])
        print(f"{count} answers: median {median:.2f} ms, p99 {p99:.2f} ms, worst {worst:.1f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["stops", "answers", "starts"])
    os.environ.update(ROS_DOMAIN_ID=str(DOMAIN), ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST")
    what = parser.parse_args().what
    with tempfile.TemporaryDirectory() as os.environ["XDG_STATE_HOME"]:
        if what == "answers":
            answers(1500)
        elif what == "starts":
            starts(100)
        else:
            stops("turtlebot3")
            stops("whill")
