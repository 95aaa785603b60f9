"""How long a map of 100 × 100 m at 5 cm takes to open, as a task and in PyBullet.

python benchmarks/rooms_opening.py
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from table_robot.task.file import load_task
from table_sim.envs.room import RoomEnv

ABOUT = "resolution: 0.05\norigin: [0, 0, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196"
TASK = "extends: bedroom\nmap: map.yaml\ndocks: {middle: {x: 52.5, y: 52.5, yaw: 0}}"


def offices() -> Image.Image:
    """Rooms of 5 m with doors, and specks in all but the dock's own."""
    walls = (np.arange(2000) % 100 < 3)[:, None] & (np.arange(2000) % 100 > 25)
    specks = np.random.default_rng(0).random(walls.shape) < 0.01
    specks[900:1000, 1000:1100] = False
    return Image.fromarray(np.where(walls | walls.T | specks, 0, 254).astype(np.uint8))


if __name__ == "__main__":
    with RoomEnv() as env:  # loads the kernels, which any map needs
        env.reset(seed=0)
    for name in ("map.pgm", "map.png"):
        with TemporaryDirectory() as folder:
            offices().save(Path(folder, name))
            Path(folder, "map.yaml").write_text(f"image: {name}\n{ABOUT}")
            Path(folder, "task.yaml").write_text(TASK)
            began = time.perf_counter()
            task, loaded = load_task(Path(folder, "task.yaml")), time.perf_counter()
        with RoomEnv(task) as env:
            env.reset(seed=0)
            ready = time.perf_counter()
        print(f"{name}: {loaded - began:.2f} s to load, {ready - began:.2f} s to the first step")
