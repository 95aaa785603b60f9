"""The rehearsed rooms of `serving.py`, and what drives in them."""

import math
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np
import yaml

from bdpi import BDPI
from bdpi_agent.runs.models import find_model
from table_robot.geometry import Pose
from table_robot.options import RehearsalOptions
from table_robot.protocol.contract import Result
from table_robot.task.file import load_task
from table_robot.task.fit import gap, misfit
from table_robot.task.room_parts import Box
from table_sim.rehearsal.room_bench import RoomBench

TASKS = {"turtlebot3": "charger", "whill": "bedroom"}
MODELS = {"turtlebot3": "turtlebot3_lidar", "whill": "wheelchair_lidar"}
PARKED = 0.03, 0.05  # in m and rad, by the true pose
ASKED = {"tolerance": 0.025, "yaw_tolerance": 0.04}  # of the chair, by its own estimate
CHAIR = 0.45  # metres square


def write_files(folder: Path, base: str, **changes: object) -> tuple[str, str]:
    """A profile with these changes, and a task. The TurtleBot3's charger has a contact."""
    profile, task = {"extends": base} | changes, {"extends": TASKS[base]}
    if base == "whill":
        docks = load_task(TASKS[base]).docks
        task["docks"] = {name: dock.pose._asdict() | ASKED for name, dock in docks.items()}
    else:
        profile["contact"] = {"topic": "/contact"}
    for name, values in (("base", profile), ("room", task)):
        (folder / f"{name}.yaml").write_text(yaml.safe_dump(values, sort_keys=False))
    return str(folder / "base.yaml"), str(folder / "room.yaml")


def greedy(agent: BDPI) -> Callable[[Result], int]:
    """The likeliest of the actions that are allowed."""
    return lambda result: int(
        agent.predict(result.room.observation, None, None, True, ~result.room.masked)[0]
    )


@contextmanager
def rehearse(
    base: str, controller: str, changes: dict[str, object], **options: float
) -> Iterator[RoomBench]:
    """An armed bench with no taught docks. `controller` is `policy`, `follower` or a model."""
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, XDG_STATE_HOME=folder):
        profile, task = write_files(Path(folder), base, **changes)
        with closing(RoomBench(RehearsalOptions(base=profile, task=task, **options))) as bench:
            if controller != "follower":
                model = MODELS[base] if controller == "policy" else controller
                bench.agent = greedy(BDPI.load(find_model(model)))
            bench.arm()
            yield bench


def is_parked(bench: RoomBench, name: str) -> bool:
    """By the true pose: on the charger's contacts, or else within `PARKED`."""
    dock = bench.task.docks[name]
    x, y, yaw = bench.true_pose.seen_from(dock.pose)
    near = math.hypot(x, y) <= PARKED[0] and abs(yaw) <= PARKED[1]
    return dock.holds(bench.true_pose) if dock.charger else near


def move_chair(bench: RoomBench, name: str, rng: np.random.Generator) -> None:
    """Put the one box down on free floor within 2 m of a dock, where it leaves a way in."""
    empty = bench.task.model_copy(update={"obstacles": ()})
    corners = [(x * CHAIR / 2, y * CHAIR / 2) for x in (-1, 1) for y in (-1, 1)]
    while True:
        at = empty.docks[name].pose.then(Pose(*rng.uniform(-2, 2, 2), rng.uniform(-1, 1)))
        box = Box(x=at.x, y=at.y, yaw=at.yaw, length=CHAIR, width=CHAIR)
        task = empty.model_copy(update={"obstacles": (box,)})
        is_free = gap(empty.model_copy(update={"outline": corners}), at, 0.1) > 0
        if not is_free or at.distance_to(empty.docks[name].pose) > 2:
            continue
        alone = task.model_copy(update={"map": None, "docks": {}})
        if misfit(alone, bench.true_pose) or any(misfit(task, d) for d in task.docks.values()):
            continue
        bench.furnish(task)
        try:
            bench.draw_start(name)
        except ValueError:
            continue
        return
