"""`bdpi sim` as users run it: steps until solved, speed, start-up, memory and the greedy policy.

python benchmarks/sim.py --seeds 0 1 2 3 4 5 6 7 [-- OPTIONS OF bdpi sim]
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

BDPI = [sys.executable, "-m", "bdpi_agent"]


def measure(folder: Path, seed: int, steps: int, options: list[str]) -> dict[str, object]:
    """One run, watched from outside."""
    command = [*BDPI, "sim", "--seed", str(seed), "--steps", str(steps), "--run-dir", str(folder)]
    log, began, first_step, peak = folder / "experience.log", time.monotonic(), None, {}
    with subprocess.Popen(command + options, stdout=subprocess.PIPE, text=True) as process:
        while process.poll() is None:
            if not first_step and log.exists() and log.read_bytes().partition(b"\n")[2]:
                first_step = time.monotonic()
            with suppress(psutil.Error):
                for child in psutil.Process(process.pid).children() if first_step else ():
                    name = child.cmdline()[2].partition(".")[0]
                    peak[name] = max(peak.get(name, 0), round(child.memory_info().rss / 1e6))
            time.sleep(0.25 if first_step else 0.01)
        ended, out = time.monotonic(), process.stdout.read()
    solved = re.search(r"solved at step ([\d,]+)", out)
    greedy = json.loads(
        subprocess.check_output([*BDPI, "eval", str(folder), "--json", "--episodes", "20"])
    )
    return {
        "seed": seed,
        "solved_at": solved and int(solved[1].replace(",", "")),
        "first_step_s": round(first_step - began, 2),
        "steps_per_s": round(steps / (ended - first_step)),
        "wall_s": round(ended - began, 1),
        "peak_mb": peak,
        "greedy": (greedy["success_rate"], greedy["mean_steps"]),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(8))
    parser.add_argument("--steps", type=int, default=12_000)
    parser.add_argument("options", nargs="*")
    arguments = parser.parse_args()
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    for seed in arguments.seeds:
        with tempfile.TemporaryDirectory() as scratch:
            print(measure(Path(scratch), seed, arguments.steps, arguments.options), flush=True)
