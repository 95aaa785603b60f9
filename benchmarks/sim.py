"""`bdpi sim` as users run it: steps until solved, speed, start-up, memory and the greedy policy.

python benchmarks/sim.py --seeds 0 1 2 3 4 5 6 7 [-- OPTIONS OF bdpi sim]
"""

import argparse
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

AFTER = 6.0  # seconds
BDPI = [sys.executable, "-m", "bdpi_agent"]


def measure(folder: Path, seed: int, steps: int, options: list[str]) -> dict[str, object]:
    """One run, watched from outside, and stopped by Ctrl-C a while after it is solved."""
    command = [*BDPI, "sim", "--seed", str(seed), "--steps", str(steps), "--run-dir", str(folder)]
    log, output, peak = folder / "experience.log", folder / "output", {}
    began, first_step, stop_at = time.monotonic(), None, None
    with output.open("w") as out, subprocess.Popen(command + options, stdout=out) as process:
        while process.poll() is None:
            if not first_step and log.exists() and log.read_bytes().partition(b"\n")[2]:
                first_step = time.monotonic()
            if not stop_at and "solved" in output.read_text():
                stop_at = time.monotonic() + AFTER
            if stop_at and time.monotonic() > stop_at:
                process.send_signal(signal.SIGINT)
            with suppress(psutil.Error, IndexError):
                for child in psutil.Process(process.pid).children() if first_step else ():
                    name = child.cmdline()[2].partition(".")[0]
                    peak[name] = max(peak.get(name, 0), round(child.memory_info().rss / 1e6))
            time.sleep(0.1 if first_step else 0.01)
    ended, text = time.monotonic(), output.read_text().replace(",", "")
    solved, steps = (
        re.search(r"solved at step (\d+)", text),
        int(re.findall(r"steps (\d+)", text)[-1]),
    )
    greedy = json.loads(
        subprocess.check_output([*BDPI, "eval", str(folder), "--json", "--episodes", "20"])
    )
    return {
        "seed": seed,
        "solved_at": solved and int(solved[1]),
        "steps": steps,
        "first_step_s": round(first_step - began, 2),
        "steps_per_s": round(steps / (ended - first_step)),
        "wall_s": round(ended - began, 1),
        "peak_mb": peak,
        "greedy": (greedy["success_rate"], greedy["mean_steps"]),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(8))
    parser.add_argument("--steps", type=int, default=30_000)
    parser.add_argument("options", nargs="*")
    arguments = parser.parse_args()
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    for seed in arguments.seeds:
        with tempfile.TemporaryDirectory() as scratch:
            print(measure(Path(scratch), seed, arguments.steps, arguments.options), flush=True)
