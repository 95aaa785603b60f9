"""Each command that ends by itself, timed on a small input and on one ten times as large.

python benchmarks/commands.py

A ratio above 10 would mean that time grows faster than the input.
"""

import os
import subprocess
import tempfile
import time
from pathlib import Path

from sim import BDPI

EXPERIMENT = """
seeds: {}
environments: {{lake: {{id: FrozenLake-v1, steps: 500}}}}
algorithms: [default]
"""


def commands(size: int) -> dict[str, str]:
    """By what is timed. Later ones use what earlier ones leave."""
    steps, episodes = 2000 * size, 20 * size
    return {
        "--help": "--help",
        "sim, 2,000 steps": f"sim --steps {steps} --run-dir sim",
        "sim, resuming that": f"sim --steps {steps + 1} --run-dir sim",
        "train, 2,000 steps": f"train bdpi/Table-v0 --steps {steps} --run-dir train",
        "train --bag, of that sim": "train --bag sim --run-dir offline",
        "bag info, of that sim": "bag info sim",
        "replay, of that sim": "replay sim --speed 1e6 --delay 0",
        "report, of that sim": "report sim",
        "export, of that sim": "export sim",
        "eval, 20 episodes": f"eval table --episodes {episodes}",
        "experiment, 2 runs": "experiment lake.yaml",
        "report, of that": "report runs/lake",
    }


def seconds(size: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "lake.yaml").write_text(EXPERIMENT.format(2 * size))
        times = {}
        for name, words in commands(size).items():
            began = time.monotonic()
            subprocess.run([*BDPI, *words.split()], cwd=folder, check=True, capture_output=True)
            times[name] = time.monotonic() - began
    return times


if __name__ == "__main__":
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    _, small, large = map(seconds, (1, 1, 10))  # the first fills the caches
    for name, took in small.items():
        print(f"| {name} | {took:.2f} s | {large[name]:.2f} s |")
