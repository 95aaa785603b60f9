"""Time per step and memory over a long `bdpi sim`, and whether its files open afterwards.

python benchmarks/long_run.py runs/long [--steps 1000000]

Time is processor time, which other work on the computer disturbs far less than the wall clock.
"""

import argparse
import os
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil

from bdpi_agent.runs.episodes import read_csv
from sim import BDPI, memory

SAMPLES = 10


def watch(folder: Path, steps: int) -> None:
    command = [*BDPI, "sim", "--run-dir", folder, f"--steps={steps}"]
    done, used, sizes = 0, 0.0, {}
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            time.sleep(5)
            episodes, sizes = read_csv(folder), memory(process) or sizes
            if episodes and (now := episodes[-1].total_steps) - done >= 0.98 * steps / SAMPLES:
                with suppress(psutil.Error):
                    total = sum(
                        sum(n.cpu_times()[:2]) for n in psutil.Process(process.pid).children()
                    )
                    docked = [e.outcome == "docked" for e in episodes if e.total_steps > done]
                    print(
                        f"step {now:,}: {1e3 * (total - used) / (now - done):.2f} ms a step,",
                        f"MB {sizes},",
                        f"{sum(docked)} of {len(docked)} episodes docked",
                        flush=True,
                    )
                    done, used = now, total


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--steps", type=int, default=1_000_000)
    arguments = parser.parse_args()
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    watch(arguments.folder, arguments.steps)
    for words in (
        ["bag", "info"],
        ["eval"],
        ["sim", f"--steps={arguments.steps + 100}", "--run-dir"],
    ):
        began = time.monotonic()
        subprocess.run([*BDPI, *words, arguments.folder], check=True)
        print(f"bdpi {words[0]}: {time.monotonic() - began:.1f} s", flush=True)
