"""Steps until solved, through `BDPI(env)` on the kinematic tasks.

python benchmarks/learning.py paper away moved floor wheelchair --seeds 1000 1020 [--set KEY=VALUE]
python benchmarks/learning.py moved --seeds 1000 1012 --after 50 --ablation

`unaided` counts only episodes in which the actor chose every action. `stays` is the share of the
following episodes that dock. After them the greedy policy plays: `path` is its steps over the
fewest possible, and `greedy` its share of dockings from 20 varied starts. `short` is the share of
every fifth of those following episodes after which `path` was at most 1.2.
"""

import argparse
import math
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import gymnasium
import numpy as np

import table_sim  # noqa: F401
from bdpi import BDPI
from bdpi_agent.cli.evaluate import measure
from bdpi_agent.runs.episodes import DOCKING, Episode, first_meeting
from layouts import LAYOUTS, layout, summarise
from shortest import shortest_steps

MOST_STEPS = 30_000  # until solved, and after that
ABLATIONS = {
    "search_steps": 0,
    "search_margin": 0,
    "led_episodes": 0,
    "patience": 0,
    "imagined_share": 0,
    "averaging": 0,
    "n_step": 1,
    "success_share": 0,
    "recent_share": 0,
    "octaves": 0,
    "return_scale": 1,
}


def run(name: str, settings: dict[str, str], after: int, seed: int) -> dict[str, float]:
    task = layout(name, seed)
    make = partial(gymnasium.make, "bdpi/Table-v0", task=task)
    agent, fewest = BDPI(make(), seed=seed, **settings), shortest_steps(task)
    episodes, following, paths, aided, solved = [], [], [], False, None

    def path() -> float:
        result = measure(agent, make(max_episode_steps=2 * fewest), 1, seed)
        return result["mean_steps"] / fewest if result["success_rate"] else math.inf

    def note(step: np.void) -> bool:
        nonlocal aided, solved
        aided |= agent.learner.searched
        if not (step["terminated"] or step["truncated"]):
            return True
        outcome = "docked" if step["reward"] > 0 else "failed"
        episodes.append(Episode(0, 0, agent.num_timesteps, 0, outcome, not aided))
        aided = False
        if solved:
            following.append(outcome == "docked")
            paths.extend([path()] if len(following) % 5 == 0 else [])
        elif DOCKING.met_by(episodes):
            solved = agent.num_timesteps
        going = len(following) < after if solved else True
        return going and agent.num_timesteps < MOST_STEPS + (solved or 0)

    agent.learn(10**6, note)
    alone = [e if e.unaided else e._replace(outcome="aided") for e in episodes]
    varied = make(start="varied", max_episode_steps=2 * fewest)
    return {
        "first": next((e.total_steps for e in episodes if e.outcome == "docked"), math.inf),
        "solved": solved or math.inf,
        "unaided": first_meeting(DOCKING, alone) or math.inf,
        "stays": float(np.mean(following or [0])),
        "short": float(np.mean(np.array(paths or [math.inf]) <= 1.2)),
        "path": round(path(), 3),
        "greedy": measure(agent, varied, 20, seed)["success_rate"] or 0.0,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("layouts", nargs="+", choices=LAYOUTS)
    parser.add_argument("--seeds", type=int, nargs=2, default=(1000, 1020), metavar=("FROM", "TO"))
    parser.add_argument("--after", type=int, default=100, help="episodes to go on once solved")
    parser.add_argument("--set", action="append", default=[])
    parser.add_argument("--ablation", action="store_true", help="switch off one part at a time")
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()
    settings, seeds = dict(each.split("=") for each in arguments.set), range(*arguments.seeds)
    changes = [{}, *({key: off} for key, off in ABLATIONS.items() if arguments.ablation)]
    with ProcessPoolExecutor(arguments.jobs) as pool:
        results = {
            f"{name} {change or ''}".strip(): pool.map(
                partial(run, name, settings | change, arguments.after), seeds
            )
            for name in arguments.layouts
            for change in changes
        }
        for label, coming in results.items():
            rows = []
            for seed, row in zip(seeds, coming, strict=True):
                rows.append(row)
                print(label, seed, row, flush=True)
            summarise(label, rows)


if __name__ == "__main__":
    main()
