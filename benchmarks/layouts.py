"""The docking layouts that learning is measured on, and how a run's figures are summed up."""

import math

import numpy as np

from table_robot.task.file import Task, load_task

LAYOUTS = ("paper", "away", "moved", "known", "floor", "wheelchair", "edge")
NEAREST = 0.2  # m from the start, for a dock that is drawn


def layout(name: str, seed: int) -> Task:
    """`paper` is Table, and `away` starts it facing away from the dock.

    `moved` draws the hidden dock from the whole of Table, at any heading, and `known` is the same
    with the agent told where it is. `edge` draws a wheelchair's dock of 5 cm and 0.1 rad within
    10 cm of a side of a 3.3 × 2.3 m arena.
    """
    shipped = {"floor": "floor", "wheelchair": "wheelchair", "edge": "wheelchair"}
    content, rng = load_task(shipped.get(name, "table")).model_dump(), np.random.default_rng(seed)
    arena, start, dock = content["arena"], content["start"], content["dock"]
    if name == "away":
        start["yaw"] = -0.75 * math.pi
    if name == "edge":
        arena |= {"width": 3.3, "height": 2.3}
        dock |= {"tolerance": 0.05, "yaw_tolerance": 0.1}
    content["hide_dock"] &= name != "known"
    while name in ("moved", "known", "edge"):
        x, y, yaw = rng.uniform([0, 0, -math.pi], [arena["width"], arena["height"], math.pi])
        inset = min(x, y, arena["width"] - x, arena["height"] - y)
        if math.hypot(x - start["x"], y - start["y"]) > NEAREST and (name != "edge" or inset < 0.1):
            dock |= {"x": float(x), "y": float(y), "yaw": float(yaw)}
            break
    return Task.model_validate(content)


def summarise(name: str, rows: list[dict[str, float]]) -> None:
    """Print each figure's median and range, and how many runs never reached it."""
    for key in rows[0]:
        values = [row[key] for row in rows]
        print(
            f"{name} {key}: median {np.median(values):.5g},",
            f"from {min(values):.5g} to {max(values):.5g}, never {np.isinf(values).sum()}",
            flush=True,
        )
