"""Simulated steps that stand in for the experience which a room's model does not bring along."""

import sys

import numpy as np

from bdpi.exploration.base import Explorer, Policy
from bdpi.learner import Learner
from bdpi.replay.batch import Batch
from bdpi.storage import state
from bdpi_agent.training.room_trainer import RoomTrainer
from bdpi_agent.training.scene_pools import at_own_docks, in_other_rooms, in_turn
from table_robot.task.room import RoomTask

ROOMS, FIRST_STEPS, KEPT_STEPS = 12, 30_000, 100_000
STEPS_PER_UPDATE = 16
HALF_REAL_AT = 10_000  # real steps, from which on they fill half of each batch


class SimulatedExperience(Explorer):
    """Networks that were fitted to a robot's first few steps alone would forget all else.

    It becomes the learner's explorer, and never chooses an action: the model needs no search.
    """

    error = ""

    def __init__(self, learner: Learner, task: RoomTask, seed: int) -> None:
        super().__init__(learner.spaces, learner.scaling, learner.config)
        model, rng = state.capture(learner, training=False), np.random.default_rng(seed)
        self._learner, self._first_update = learner, learner.updates
        self._collector = state.from_model(model, seed, 1, Explorer, buffer_size=KEPT_STEPS)
        source = in_turn(at_own_docks(task, (), rng), in_other_rooms(task, ROOMS, rng))
        self._robots = RoomTrainer(
            self._collector, task, source, seed, steps_per_update=sys.maxsize
        )
        self.maintain()
        learner.explorer = self

    def simulate(self, policy: Policy, rng: np.random.Generator) -> Batch:
        replay, real_share = self._collector.replay, len(self._learner.replay) / HALF_REAL_AT / 2
        real = int(np.ceil(min(real_share, 0.5) * self.config.batch_size))
        return replay.batch(replay.draw(rng, max(self.config.batch_size - real, 1)))

    def maintain(self) -> None:
        """Let the newest policy drive simulated robots, in step with the updates."""
        due = FIRST_STEPS + STEPS_PER_UPDATE * (self._learner.updates - self._first_update)
        while self._robots.steps < due:
            self._collector.policy = self._learner.policy
            self._robots.run_round()

    def close(self) -> None:
        """End its thread."""
        self._robots.close()
