"""Checking a policy on starts that it does not train on, while it trains."""

import numpy as np

from bdpi.learner import Learner
from bdpi.networks.base import Array
from bdpi_agent.runs.room_progress import Score
from table_robot.task.room import RoomTask
from table_sim.rooms.fleet import Fleet, SceneSource
from table_sim.rooms.robots import CONTACT, DOCKED
from table_sim.rooms.trials import first_episodes

SCENES, ROBOTS_EACH = 24, 8
PATIENCE = 2.5  # times the route's cost
SEED = 2**40  # no run's own, so generated rooms are others than in training


class Validation:
    """The same episodes each time, with the task's own latency and scanner."""

    def __init__(self, task: RoomTask, source: SceneSource) -> None:
        rng = np.random.default_rng(SEED)
        self._task, self._scenes = task, [source(rng) for _ in range(SCENES)]

    def play(self, learner: Learner) -> Array:
        """The greedy policy's episodes."""
        scenes = iter(self._scenes)
        fleet = Fleet(self._task, lambda _: next(scenes), SCENES, ROBOTS_EACH, SEED, None, PATIENCE)
        return first_episodes(fleet, lambda obs, masked: learner.choose(obs, None, masked))

    def __call__(self, learner: Learner) -> Score:
        """How the greedy policy does."""
        episodes = self.play(learner)
        docked = episodes["seconds"][episodes["outcome"] == DOCKED]
        contacts = int((episodes["outcome"] == CONTACT).sum())
        median = round(float(np.median(docked)), 2) if len(docked) else None
        return Score(len(episodes), len(docked), contacts, median)
