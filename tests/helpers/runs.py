"""Reading what a run folder holds, straight from the documented formats."""

import csv
import json

import numpy as np

from table_robot.geometry import Pose, wrap
from table_robot.task.file import load_task


def logged(folder):
    path = folder / "experience.log"
    if not path.exists():
        return np.zeros(0)
    header, _, data = path.read_bytes().partition(b"\n")
    dtype = np.dtype([tuple(field) for field in json.loads(header)["record"]])
    return np.frombuffer(data, dtype, len(data) // dtype.itemsize)


def episodes(folder):
    with (folder / "episodes.csv").open() as file:
        return list(csv.DictReader(file))


def assert_true_to_the_task(steps, task=None, tolerance=0.2):
    """Each step moves the robot as its own action does, once, and chains are unbroken."""
    actions = (task or load_task()).actions
    assert len(steps)
    assert len(set(steps["step_id"])) == len(steps)
    reach, turn = max(a.forward for a in actions), max(a.turn for a in actions)
    for step in steps[steps["outcome"] != b"out_of_bounds"]:
        move = actions[step["action"]]
        made = Pose(*step["next_obs"].tolist()).seen_from(Pose(*step["obs"].tolist()))
        assert abs(made.x - move.forward) < tolerance * reach
        assert abs(wrap(made.yaw - move.turn)) < tolerance * turn
    follows = ~steps["first"][1:]
    assert (steps["obs"][1:][follows] == steps["next_obs"][:-1][follows]).all()


def changed_task(name="table", **changes):
    """A shipped task with some values replaced: `dock={"x": 0.3}`."""
    task = load_task(name)
    content = task.model_dump()
    for key, value in changes.items():
        content[key] = content[key] | value if isinstance(value, dict) else value
    return type(task).model_validate(content)


def task_file(folder, name="table", **changes):
    path = folder / "my task.yaml"
    path.write_text(changed_task(name, **changes).to_yaml())
    return path
