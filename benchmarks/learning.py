"""Steps until the greedy policy docks alone, through `BDPI(env)` on the kinematic tasks.

python benchmarks/learning.py paper moved edge --seeds 1000 1020 [--set KEY=VALUE]
python benchmarks/learning.py edge --start random   # until 95% of random starts dock
python benchmarks/learning.py paper --no-learn      # the explorer with learning off
python benchmarks/learning.py paper --planner       # the planner alone, which always drives
python benchmarks/learning.py moved --ablation

`policy` is the first check, of one every 100 steps, at which the greedy policy docks from 18 of 20
varied starts; with random starts, from 190 of 200, checked every 500 steps. Checks begin after the
first docking: a policy that only shuns Table's edges sometimes crosses the dock by luck.

`later` is its share of dockings from new starts `--after` steps later, and `path` its steps from
the task's start over the fewest possible. `solved` is as a run reports it, and `aided` the same
with the explorer's help allowed.
"""

import argparse
import math
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import gymnasium
import numpy as np

import table_sim  # noqa: F401
from bdpi import BDPI
from bdpi_agent.runs.episodes import DOCKING, Episode, first_meeting
from layouts import LAYOUTS, layout, summarise
from shortest import shortest_steps

CHECKS = {"fixed": ("varied", 100, 20, 2), "random": ("random", 500, 200, 10)}
NEVER = 10**9
ABLATIONS = {
    "search_steps": 0,
    "search_margin": 0,
    "led_episodes": 0,
    "patience": 0,
    "imagined_share": 0,
    "averaging": 0,
    "n_step": 1,
    "octaves": 0,
}


def steps_to_dock(agent: BDPI, env: gymnasium.Env, seed: int) -> float:
    """Of the greedy policy, or infinity. One that comes back to a pose would do so for ever."""
    obs, seen, over = env.reset(seed=seed)[0], set(), False
    while not over and (key := obs.round(5).tobytes()) not in seen:
        seen.add(key)
        obs, _, terminated, truncated, info = env.step(agent.predict(obs, deterministic=True)[0])
        over = terminated or truncated
    return len(seen) if info.get("is_success") else math.inf


def failures(agent: BDPI, env: gymnasium.Env, seeds: range, enough: float = math.inf) -> int:
    """Episodes that do not dock, counted until there are more than enough."""
    count = 0
    for seed in seeds:
        if (count := count + math.isinf(steps_to_dock(agent, env, seed))) > enough:
            break
    return count


def run(name: str, settings: dict, options: argparse.Namespace, seed: int) -> dict[str, float]:
    task, (starts, every, trials, allowed) = layout(name, seed), CHECKS[options.start]
    make = partial(gymnasium.make, "bdpi/Table-v0", task=task)
    agent, judged = BDPI(make(start=options.start), seed=seed, **settings), make(start=starts)
    episodes, aided, learns = [], False, settings.get("update_every") != NEVER

    def note(step: np.void) -> None:
        nonlocal aided
        aided |= agent.learner.explored
        if step["terminated"] or step["truncated"]:
            outcome = "docked" if step["success"] else "failed"
            episodes.append(Episode(0, 0, agent.num_timesteps, 0, outcome, not aided))
            aided = False

    def solved(helped: bool) -> float:
        counted = [episode._replace(unaided=episode.unaided or helped) for episode in episodes]
        return first_meeting(DOCKING, counted) or math.inf

    def reached() -> bool:
        if not learns:
            return solved(helped=True) < math.inf
        docked = any(episode.outcome == "docked" for episode in episodes)
        return docked and failures(agent, judged, range(trials), allowed) <= allowed

    while not (done := reached()) and agent.num_timesteps < options.most:
        agent.learn(every, note)
    row = {"policy": agent.num_timesteps if done and learns else math.inf}
    if learns:
        agent.learn(options.after, note)
        row["later"] = 1 - failures(agent, judged, range(trials, 2 * trials)) / trials
        row["path"] = round(steps_to_dock(agent, make(), 0) / shortest_steps(task), 3)
    row["first"] = next((e.total_steps for e in episodes if e.outcome == "docked"), math.inf)
    return row | {"solved": solved(helped=False), "aided": solved(helped=True)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("layouts", nargs="+", choices=LAYOUTS)
    parser.add_argument("--seeds", type=int, nargs=2, default=(1000, 1020), metavar=("FROM", "TO"))
    parser.add_argument("--start", choices=CHECKS, default="fixed")
    parser.add_argument("--most", type=int, default=30_000, help="steps before giving up")
    parser.add_argument("--after", type=int, default=3000, help="steps to go on for")
    parser.add_argument("--set", action="append", default=[])
    parser.add_argument("--no-learn", action="store_true")
    parser.add_argument("--planner", action="store_true")
    parser.add_argument("--ablation", action="store_true", help="switch off one part at a time")
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    settings, seeds = dict(each.split("=") for each in options.set), range(*options.seeds)
    settings |= {"update_every": NEVER} if options.no_learn or options.planner else {}
    settings |= {"led_episodes": NEVER} if options.planner else {}
    changes = [{}, *({key: off} for key, off in ABLATIONS.items() if options.ablation)]
    with ProcessPoolExecutor(options.jobs) as pool:
        results = {
            f"{name} {change or ''}".strip(): pool.map(
                partial(run, name, settings | change, options), seeds
            )
            for name in options.layouts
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
