"""Each command that ends by itself, timed on a small input and on one ten times as large.

python benchmarks/commands.py [WORDS ...] [--warm]

With words, only the rows whose names hold one of them are timed, such as `room` or `boxes`.
Processor time includes that of a command's nodes and workers, but not that of a robot that it asks.
A ratio above 10 would mean that time grows faster than the input.
"""

import argparse
import math
import os
import resource
import signal
import subprocess
import tempfile
import time
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
import yaml
from PIL import Image

from sim import BDPI

EXPERIMENT = """
seeds: {}
environments: {{lake: {{id: FrozenLake-v1, steps: 500}}}}
algorithms: [default]
"""
MAP = """
image: {}
resolution: 0.05
origin: [0, 0, 0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
"""
BAY, CELLS = 4, 80  # the side of a hall's bay, in m and in cells
OWN = "--namespace benchmark"  # so that no other robot is asked to move
SERVING = f"sim --task charger --serve --run-dir serving {OWN}"
REHEARSAL = "rehearse --base turtlebot3"


class Row(NamedTuple):
    """One command."""

    words: str
    after: str = ""  # a command whose files it reads, or whose result it needs
    beside: str = ""  # a command that runs meanwhile
    grows: bool = True


def rows(size: int) -> dict[str, Row]:
    """By what is timed."""
    steps, room_steps = 2000 * size, 200 * size
    sim, experiment = f"sim --steps {steps} --run-dir sim", "experiment lake.yaml"
    room = f"sim --task bedroom --steps {room_steps} --run-dir room"
    chair, replay = "eval wheelchair_lidar", "--speed 1e6 --delay 0"
    dock = f"dock charger {OWN}"
    started = f"teach spot {OWN}"  # which waits until the robot serves
    return {
        "--help": Row("--help", grows=False),
        "sim, 2,000 steps": Row(sim),
        "sim, resuming that run": Row(f"sim --steps {steps + 1} --run-dir sim", sim),
        "train --bag, of that run": Row("train --bag sim --run-dir offline", sim),
        "bag info, of that run": Row("bag info sim", sim),
        "replay, of that run": Row(f"replay sim {replay}", sim),
        "report, of that run": Row("report sim", sim),
        "export, of that run": Row("export sim", sim),
        "train, 2,000 steps": Row(f"train bdpi/Table-v0 --steps {steps} --run-dir train"),
        "eval, 20 episodes": Row(f"eval table --episodes {20 * size}"),
        "experiment, 2 runs": Row(experiment),
        "report, of that experiment": Row("report runs/lake", experiment),
        "sim, 200 steps in a room": Row(room),
        "sim, resuming the room run": Row(f"sim --steps {room_steps + 1} --run-dir room", room),
        "train --bag, of the room run": Row("train --bag room --run-dir room_offline", room),
        "bag info, of the room run": Row("bag info room", room),
        "replay, of the room run": Row(f"replay room {replay}", room),
        "report, of the room run": Row("report room", room),
        "export, of the room run": Row("export room", room),
        "train --task, 10,000 steps in a room": Row(
            f"train --task bedroom --steps {10_000 * size} --run-dir fleet"
        ),
        "eval, 3 scenes in a room": Row(f"{chair} --task hall.yaml --scenes scenes.csv"),
        "eval, in a room of 1,600 m²": Row(f"{chair} --task area.yaml --episodes 3"),
        "eval, in a room with 100 docks": Row(f"{chair} --task docks.yaml --episodes 3"),
        "eval, in a room with 100 boxes": Row(f"{chair} --task boxes.yaml --episodes 3"),
        "dock, unpaced": Row(dock, started, SERVING, grows=False),
        "teach": Row(f"teach charger {OWN}", dock, SERVING, grows=False),
        "undock, unpaced": Row(f"undock {OWN}", dock, SERVING, grows=False),
        "doctor": Row("doctor --base turtlebot3", beside=REHEARSAL, grows=False),
    }


def write_hall(path: Path, bays: int, docks: int = 1, boxes: int = 0) -> None:
    """A task on a square of bays. Each has a pillar, and room for ten docks and ten boxes."""
    side, bay = round(math.sqrt(bays) * CELLS), np.full((CELLS, CELLS), 254, np.uint8)
    bay[:6, :6] = 0
    image = np.pad(bay, (0, side - CELLS), "wrap")[::-1]
    Image.fromarray(image).save(picture := path.with_suffix(".pgm"))
    (about := path.with_suffix(".map.yaml")).write_text(MAP.format(picture.name))

    def place(number: int, offset: float) -> dict[str, float]:
        turn, which = divmod(number, (across := math.isqrt(bays)) ** 2)
        row, column = divmod(which, across)
        return {"x": BAY * column + offset + turn / 10, "y": BAY * row + offset}

    task = {
        "extends": "bedroom",
        "map": about.name,
        "obstacles": [place(n, 0.5) | {"length": 0.1, "width": 0.4} for n in range(boxes)],
        "docks": {f"dock{n}": place(n, 2.0) | {"yaw": 0} for n in range(docks)},
    }
    path.write_text(yaml.safe_dump(task))


def write_inputs(folder: Path, size: int) -> None:
    (folder / "lake.yaml").write_text(EXPERIMENT.format(2 * size))
    write_hall(folder / "hall.yaml", 100)
    write_hall(folder / "area.yaml", 100 * size)
    write_hall(folder / "docks.yaml", 100, docks=100 * size)
    write_hall(folder / "boxes.yaml", 100, boxes=100 * size)
    places = [(BAY * (1 + n % 8) + 2, BAY * (1 + n // 8) + 2) for n in range(3 * size)]
    scenes = "".join(f"{x - 1.5},{y - 0.5},1,{x},{y},0\n" for x, y in places)
    (folder / "scenes.csv").write_text(
        f"start_x,start_y,start_yaw,dock_x,dock_y,dock_yaw\n{scenes}"
    )


def start(words: str, folder: str, output: int) -> subprocess.Popen[str]:
    """With a state folder of its own, so that nobody's taught docks are read or changed."""
    return subprocess.Popen(
        [*BDPI, *words.split()],
        cwd=folder,
        env=os.environ | {"XDG_STATE_HOME": folder, "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"},
        stdout=output,
        stderr=subprocess.STDOUT,
        text=True,
    )


def run(words: str, folder: str) -> tuple[float, float]:
    """Seconds of wall time and of processor time."""
    began, used = time.monotonic(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    with start(words, folder, subprocess.PIPE) as command:
        said, _ = command.communicate()
    if command.returncode:
        raise SystemExit(f"bdpi {words} failed:\n{said}")
    return time.monotonic() - began, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used


@contextmanager
def running(words: str, folder: str) -> Iterator[None]:
    if not words:
        yield
        return
    with start(words, folder, subprocess.DEVNULL) as robot:
        try:
            yield
        finally:
            robot.send_signal(signal.SIGINT)


def seconds(size: int, names: list[str]) -> Generator[tuple[float, float], None, None]:
    """Of each of these rows in turn. What they need runs first, untimed."""
    done = set[str]()
    with tempfile.TemporaryDirectory() as folder:
        write_inputs(Path(folder), size)
        for robot, group in groupby(
            (rows(size)[name] for name in names), key=lambda row: row.beside
        ):
            with running(robot, folder):
                for row in group:
                    if row.after and row.after not in done:
                        run(row.after, folder)
                    done |= {row.after, row.words}
                    yield run(row.words, folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("words", nargs="*", default=[""])
    parser.add_argument("--warm", action="store_true", help="the kernels are compiled already")
    given = parser.parse_args()
    chosen = {
        name: row for name, row in rows(1).items() if any(word in name for word in given.words)
    }
    if not given.warm:
        list(seconds(1, list(chosen)))
    print("| Command and input | Wall | Processor | Ten times as much: wall | Processor |")
    print("|---|---|---|---|---|")
    growing = [name for name, row in chosen.items() if row.grows]
    with closing(seconds(1, list(chosen))) as small, closing(seconds(10, growing)) as large:
        for name, took in zip(chosen, small, strict=True):
            cells = [f"{each:.2f}" for each in (*took, *(next(large) if name in growing else ()))]
            print("|", " | ".join([name, *cells, "", ""][:5]), "|", flush=True)
