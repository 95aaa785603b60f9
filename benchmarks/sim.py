"""`bdpi sim` as users run it: steps until solved, speed, start-up, memory and the greedy policy.

python benchmarks/sim.py paper moved --seeds 1000 1008 [--after 100] [-- OPTIONS OF bdpi sim]

Each run is stopped by Ctrl-C so many episodes after it is solved. `stays` is the share of them
that dock; `greedy` and `path` come from `bdpi eval`, the latter over the fewest possible steps.
"""

import argparse
import json
import math
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from bdpi_agent.runs.episodes import DOCKING, first_meeting, read_csv
from layouts import LAYOUTS, layout, summarise
from shortest import shortest_steps
from table_robot.task.file import Task

BDPI = [sys.executable, "-m", "bdpi_agent"]
MOST_STEPS = 50_000


def memory(process: subprocess.Popen) -> dict[str, int]:
    """Of each node, in MB."""
    with suppress(psutil.Error, IndexError):
        nodes = psutil.Process(process.pid).children()
        return {n.cmdline()[2].partition(".")[0]: round(n.memory_info().rss / 1e6) for n in nodes}
    return {}


def measure(scratch: Path, task: Task, after: int, options: list[str]) -> dict[str, float]:
    """One run, watched from outside."""
    folder, log, peak = scratch / "run", scratch / "run" / "experience.log", {}
    (scratch / "task.yaml").write_text(task.to_yaml())
    command = [*BDPI, "sim", "--task", scratch / "task.yaml", "--run-dir", folder, *options]
    began, first_step = time.monotonic(), None
    with subprocess.Popen(
        [*command, f"--steps={MOST_STEPS}"], stdout=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            if not first_step and log.exists() and log.read_bytes().partition(b"\n")[2]:
                first_step = time.monotonic()
            solved = first_meeting(DOCKING, episodes := read_csv(folder)) or math.inf
            following = [e.outcome == "docked" for e in episodes if e.total_steps > solved][:after]
            if solved < math.inf and len(following) == after:
                process.send_signal(signal.SIGINT)
                break
            for name, size in memory(process).items() if first_step else ():
                peak[name] = max(peak.get(name, 0), size)
            time.sleep(0.5 if first_step else 0.01)
    ended = time.monotonic()
    row = {"solved": solved, "first_step_s": round(first_step - began, 2), **peak}
    row["steps_per_s"] = round(read_csv(folder)[-1].total_steps / (ended - first_step))
    if after:
        greedy = json.loads(
            subprocess.check_output([*BDPI, "eval", folder, "--json", "--episodes=20"])
        )
        row |= {"stays": sum(following) / after, "greedy": greedy["success_rate"]}
        row["path"] = round(greedy["mean_steps"] / shortest_steps(task), 3)
    return row


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("layouts", nargs="+", choices=LAYOUTS)
    parser.add_argument("--seeds", type=int, nargs=2, default=(1000, 1008), metavar=("FROM", "TO"))
    parser.add_argument("--after", type=int, default=100, help="episodes to go on once solved")
    cut = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    arguments, options = parser.parse_args(sys.argv[1:cut]), sys.argv[cut + 1 :]
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    for name in arguments.layouts:
        rows = []
        for seed in range(*arguments.seeds):
            with tempfile.TemporaryDirectory() as scratch:
                given = [f"--seed={seed}", *options]
                rows.append(measure(Path(scratch), layout(name, seed), arguments.after, given))
            print(name, seed, rows[-1], flush=True)
        summarise(name, rows)
