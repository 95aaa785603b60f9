"""The time that BDPI, PPO and DQN take to learn a general policy, in the same generated rooms.

python benchmarks/room_training.py bdpi ppo dqn [--scenes FOLDER] [--minutes 5] [--set KEY=VALUE]

All three get the same simulator, inputs, reward and guard, and two layers of 128 units. While
Stable-Baselines3 trains, a masked action brakes the robot. Every greedy policy is checked with the
mask, in the fast simulator, and the checks are not timed. They use the scenes in FOLDER, as for
rooms.py, or else other generated rooms, which is what settings are chosen on.
"""

import argparse
import ast
import os
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import stable_baselines3
import torch
from stable_baselines3.common.vec_env import VecEnv

from bdpi.config import configure, preset_for
from bdpi.exploration.base import Explorer
from bdpi.learner import Learner
from bdpi.preprocessing.scaling import Scaling
from bdpi.preprocessing.spaces import Spaces
from bdpi_agent.training import room_trainer
from bdpi_agent.training.room_trainer import ROBOTS_EACH, ROUND, SCENE_EVERY, RoomTrainer
from rooms import maps_in, scenes_of
from table_robot.task.file import load_task
from table_robot.task.room_spaces import room_spaces
from table_sim.rooms.fleet import Fleet, generated_scenes
from table_sim.rooms.robots import DOCKED, RUNNING, TIMEOUT, Variation
from table_sim.rooms.scenes import Scene, make_scene
from table_sim.rooms.trials import Controller, first_episodes

Policies = Iterator[tuple[Controller, int]]  # as training goes on, with the steps so far

TASK = load_task("bedroom")
SHARED = {"gamma": 0.8, "learning_rate": 1e-3}
BASELINES: dict[str, dict[str, Any]] = {
    "ppo": {
        "scenes": 4,
        "learning_rate": 3e-3,
        "n_steps": 32,
        "batch_size": 256,
        "n_epochs": 4,
        "gae_lambda": 0.8,
    },
    "dqn": {
        "scenes": 8,
        "batch_size": 256,
        "train_freq": 1,
        "gradient_steps": 1,
        "buffer_size": 500_000,
        "learning_starts": 1_000,
        "target_update_interval": 2_048,
        "exploration_initial_eps": 0.15,
        "exploration_final_eps": 0.15,
    },
}
TARGET, CHECK_SHARE, SOONEST_CHECK, FIRST_CHECK = 0.9, 0.15, 1.0, 4.0


class Rooms(VecEnv):
    """The robots of `RoomTrainer`, for Stable-Baselines3."""

    def __init__(self, scenes: int, seed: int) -> None:
        training = room_trainer.PATIENCE, room_trainer.NEAR_SHARE, room_trainer.CLOSED_SHARE
        source, self._steps = generated_scenes(TASK), count(1)
        self._fleet = Fleet(TASK, source, scenes, ROBOTS_EACH, seed, Variation(), *training)
        super().__init__(self._fleet.size, *room_spaces(TASK))

    def reset(self) -> np.ndarray:
        return self._fleet.obs.copy()

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Any, ...]:
        fleet = self._fleet
        turn, rest = divmod(next(self._steps), SCENE_EVERY // fleet.size)
        steps = fleet.step(self._actions)
        ended, cut = steps.outcome != RUNNING, steps.outcome == TIMEOUT
        if not rest:
            fleet.replace_scene(turn % len(fleet.scenes))
            moved = fleet.robots_in(turn % len(fleet.scenes))
            cut[moved], ended[moved] = cut[moved] | ~ended[moved], True
        infos: list[dict[str, Any]] = [{} for _ in ended]
        for i in np.flatnonzero(ended):
            infos[i] = {"terminal_observation": steps.obs[i], "TimeLimit.truncated": cut[i]}
        return fleet.obs.copy(), steps.reward, ended, infos

    def get_attr(self, *_: Any, **__: Any) -> list[None]:
        return [None] * self.num_envs

    close = set_attr = env_method = env_is_wrapped = get_attr


def bdpi(seed: int, settings: dict[str, Any], jobs: int) -> Policies:
    """The policy after each round."""
    spaces = Spaces.of(*room_spaces(TASK))
    config = configure(preset_for("default", spaces), **settings)
    learner = Learner(spaces, Scaling.fresh(spaces, config), config, Explorer, seed)
    with closing(RoomTrainer(learner, TASK, generated_scenes(TASK), seed, jobs)) as trainer:
        while True:
            trainer.run_round()
            yield (lambda obs, masked: learner.choose(obs, None, masked)), trainer.steps


def baseline(name: str, seed: int, settings: dict[str, Any], jobs: int) -> Policies:
    """The same, for as many steps as a round has."""
    torch.set_num_threads(jobs)
    settings = SHARED | BASELINES[name] | settings | {"policy_kwargs": {"net_arch": [128, 128]}}
    rooms = Rooms(settings.pop("scenes"), seed)
    model = getattr(stable_baselines3, name.upper())("MlpPolicy", rooms, seed=seed, **settings)

    @torch.no_grad()
    def greedy(obs: np.ndarray, masked: np.ndarray) -> np.ndarray:
        policy, inputs = model.policy, torch.as_tensor(obs)
        ppo = name == "ppo"
        values = (
            policy.get_distribution(inputs).distribution.logits if ppo else policy.q_net(inputs)
        )
        return np.where(masked, -np.inf, values.numpy()).argmax(1)

    while True:
        model.learn(ROUND, reset_num_timesteps=False)
        yield greedy, model.num_timesteps


def real_scenes(folder: Path) -> list[Scene]:
    """One for each row of each scenes.csv."""
    found, rng = [], np.random.default_rng(0)
    for rows, task in map(scenes_of, maps_in(folder)):
        docks = {dock: make_scene(task, dock, rng) for dock in {row.dock for row in rows}}
        for row in rows:
            start = np.array([row.start.seen_from(row.dock.pose)])
            found.append(docks[row.dock]._replace(starts=start))
    return found


def race(policies: Policies, check: Callable[[Controller], float], most: float) -> str:
    """Train until the target is met, or for so many seconds."""
    seconds, due, share = 0.0, 0.0, 0.0
    while True:
        began = time.perf_counter()
        policy, steps = next(policies)
        seconds += time.perf_counter() - began
        if seconds >= min(max(due, FIRST_CHECK), most):
            share, due = check(policy), seconds + max(CHECK_SHARE * seconds, SOONEST_CHECK)
            print(f"  {seconds:.0f} s, {steps:,} steps: {share:.1%}", flush=True)
        if share >= TARGET or seconds >= most:
            break
    return f"{share:.1%} after {seconds:.1f} s and {steps:,} steps"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("algorithms", nargs="+", choices=["bdpi", *BASELINES])
    parser.add_argument("--scenes", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    given, jobs = parser.parse_args(), len(os.sched_getaffinity(0))
    settings = {k: ast.literal_eval(v) for k, v in (each.split("=") for each in given.set)}
    source, rng = generated_scenes(TASK), np.random.default_rng(2**40)
    scenes = real_scenes(given.scenes) if given.scenes else 4 * [source(rng) for _ in range(40)]

    def check(policy: Controller) -> float:
        remaining = iter(scenes)
        fleet = Fleet(TASK, lambda _: next(remaining), len(scenes), 1, 0)
        return float(np.mean(first_episodes(fleet, policy)["outcome"] == DOCKED))

    warm_up = bdpi(0, {}, jobs)
    next(warm_up), next(warm_up), warm_up.close()
    for seed in given.seeds:
        for name in given.algorithms:
            common = seed, settings, jobs
            with closing(bdpi(*common) if name == "bdpi" else baseline(name, *common)) as policies:
                result = race(policies, check, 60 * given.minutes)
            print(f"{name}, seed {seed}, {jobs} cores: {result}", flush=True)


if __name__ == "__main__":
    main()
