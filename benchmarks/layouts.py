"""The docking layouts that learning is measured on, and how a run's figures are summed up."""

import math

import numpy as np

from table_robot.task.file import Task, load_task

LAYOUTS = ("paper", "away", "moved", "edge", "floor", "wheelchair")


def layout(name: str, seed: int) -> Task:
    """`moved` draws a dock in the middle 0.6 × 0.6 m, and `edge` one outside it, at any heading."""
    task, rng = (
        load_task(name if name in ("floor", "wheelchair") else "table"),
        np.random.default_rng(seed),
    )
    if name == "away":
        start = task.start.model_copy(update={"yaw": -0.75 * math.pi})
        return task.model_copy(update={"start": start})
    if name not in ("moved", "edge"):
        return task
    x, y, yaw = rng.uniform([0.2, 0.2, -math.pi], [0.8, 0.8, math.pi]).tolist()
    while name == "edge" and (max(abs(x - 0.5), abs(y - 0.5)) <= 0.3 or max(x, y) < 0.3):
        x, y = rng.uniform(0.06, 0.94, 2).tolist()
    return task.model_copy(
        update={"dock": task.dock.model_copy(update={"x": x, "y": y, "yaw": yaw})}
    )


def summarise(name: str, rows: list[dict[str, float]]) -> None:
    """Print each figure's median, mean and range."""
    for key in rows[0]:
        values = [row[key] for row in rows]
        print(
            f"{name} {key}: median {np.median(values):.5g}, mean {np.mean(values):.5g},",
            f"from {min(values):.5g} to {max(values):.5g}",
            flush=True,
        )
