"""Steps until solved, through `BDPI(env)` on the kinematic tasks.

python benchmarks/learning.py paper away moved floor wheelchair --seeds 100 120 [--set KEY=VALUE]

`unaided` counts only episodes in which the actor chose every action. `stays` is the share of the
next 100 episodes that dock; then the greedy policy plays from 20 varied starts.
"""

import argparse
import math
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import gymnasium
import numpy as np

import table_sim  # noqa: F401
from bdpi import BDPI
from bdpi_agent.evaluate import measure
from table_robot.task import Task, load_task

MOST_STEPS = 30_000


def layout(name: str, seed: int) -> Task:
    """`moved` draws a dock for each seed, in the middle 0.6 × 0.6 m and at any heading."""
    task = load_task(name if name in ("floor", "wheelchair") else "table")
    if name == "away":
        return task.model_copy(
            update={"start": task.start.model_copy(update={"yaw": -0.75 * math.pi})}
        )
    if name == "moved":
        x, y, yaw = np.random.default_rng(seed).uniform([0.2, 0.2, -math.pi], [0.8, 0.8, math.pi])
        return task.model_copy(
            update={"dock": task.dock.model_copy(update={"x": x, "y": y, "yaw": yaw})}
        )
    return task


def first_solved(ends: list[int], docked: list[bool]) -> float:
    return next(
        (end for n, end in enumerate(ends, 1) if sum(docked[max(n - 10, 0) : n]) >= 9), math.inf
    )


def run(name: str, settings: dict[str, str], after: int, seed: int) -> dict[str, float]:
    task = layout(name, seed)
    agent = BDPI(gymnasium.make("bdpi/Table-v0", task=task), seed=seed, **settings)
    ends, docked, alone, aided = [], [], [], [False]

    def note(step: np.void) -> bool:
        aided[0] |= agent.learner.searched
        if not (step["terminated"] or step["truncated"]):
            return True
        ends.append(agent.num_timesteps)
        docked.append(step["reward"] > 0)
        alone.append(docked[-1] and not aided[0])
        aided[0], solved = False, first_solved(ends, docked)
        return (
            ends[-1] < MOST_STEPS if solved == math.inf else len(ends) <= ends.index(solved) + after
        )

    agent.learn(10**6, note)
    solved = first_solved(ends, docked)
    greedy = measure(agent, gymnasium.make("bdpi/Table-v0", task=task, start="varied"), 20, seed)
    return {
        "first": ends[docked.index(True)] if any(docked) else math.inf,
        "solved": solved,
        "unaided": first_solved(ends, alone),
        "stays": float(np.mean(docked[-after:])) if solved < math.inf else 0.0,
        "greedy": greedy["success_rate"],
        "greedy_steps": greedy["mean_steps"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("layouts", nargs="+")
    parser.add_argument("--seeds", type=int, nargs=2, default=(100, 120), metavar=("FROM", "TO"))
    parser.add_argument("--after", type=int, default=100, help="episodes to go on once solved")
    parser.add_argument("--set", action="append", default=[])
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()
    settings, seeds = dict(each.split("=") for each in arguments.set), range(*arguments.seeds)
    with ProcessPoolExecutor(arguments.jobs) as pool:
        for name in arguments.layouts:
            rows = []
            for seed, row in zip(
                seeds, pool.map(partial(run, name, settings, arguments.after), seeds), strict=True
            ):
                rows.append(row)
                print(name, seed, row, flush=True)
            for key in rows[0]:
                values = [row[key] for row in rows]
                print(
                    f"{name} {key}: median {np.median(values):g}, mean {np.mean(values):g},",
                    f"from {min(values):g} to {max(values):g}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
