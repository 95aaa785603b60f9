"""Learning from many simulated robots at once, while the networks are updated beside them."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np

from bdpi.learner import Learner
from bdpi.networks.base import Array
from bdpi.networks.probabilities import pick
from table_robot.task.room import RoomTask
from table_sim.rooms.fleet import Fleet, SceneSource
from table_sim.rooms.robots import CONTACT, DOCKED, RUNNING, TIMEOUT, Variation

SCENES, ROBOTS_EACH = 32, 8
ROLLOUT = 32  # steps of each robot in a round
ROUND = SCENES * ROBOTS_EACH * ROLLOUT
FILL, FILLED = 4, 4 * ROUND  # steps that learning waits for: for each update so far, and at most
PATIENCE, NEAR_SHARE, CLOSED_SHARE = 1.5, 0.25, 0.08
LONGEST_HOLD = 4  # steps for which a random action is held
RECENT = 2_000  # episodes


class RoomTrainer:
    """A round is the same for any number of threads, so a seed repeats."""

    def __init__(
        self,
        learner: Learner,
        task: RoomTask,
        source: SceneSource,
        seed: int | list[int],
        threads: int = 1,
        variation: Variation = Variation(),  # noqa: B008
        steps_per_update: int = 32,
        fleets: int = 4,
    ) -> None:
        self.learner, self._steps_per_update = learner, steps_per_update
        learner.on_trial = False
        self._pool = ThreadPoolExecutor(threads)
        seeds = np.random.SeedSequence(seed).spawn(2 * fleets)
        self._rngs = [np.random.default_rng(each) for each in seeds[:fleets]]
        self._fleets = [
            Fleet(
                task,
                source,
                SCENES // fleets,
                ROBOTS_EACH,
                each,
                variation,
                PATIENCE,
                NEAR_SHARE,
                CLOSED_SHARE,
            )
            for each in seeds[fleets:]
        ]
        self.rounds = self.steps = 0
        self._collected: list[Array] = []
        self.endings: deque[tuple[int, float]] = deque(maxlen=RECENT)  # outcomes and seconds

    def run_round(self) -> None:
        """Learn from the rounds so far, and collect more experience meanwhile."""
        learner = self.learner
        policy = partial(learner.probabilities_of, learner.policy)
        updates = self._pool.submit(self._learn, self._collected)
        rollouts = [self._pool.submit(self._collect, n, policy) for n in range(len(self._fleets))]
        self._collected = []
        for steps, endings in (rollout.result() for rollout in rollouts):
            self._collected.append(steps)
            self.endings += endings
        updates.result()
        self.rounds, self.steps = self.rounds + 1, self.steps + ROUND

    def close(self) -> None:
        """End the threads."""
        self._pool.shutdown()

    def _learn(self, collected: list[Array]) -> None:
        for steps in collected:
            self.learner.remember(steps)
        # Trained networks would forget much on the little experience of the first rounds.
        if len(self.learner.replay) >= min(
            self.learner.age * FILL, FILLED, self.learner.replay.capacity
        ):
            for _ in range(ROUND // self._steps_per_update):
                self.learner.update()

    def _collect(self, number: int, policy: Callable[[Array, Array], Array]) -> tuple[Array, Any]:
        fleet, rng, learner = self._fleets[number], self._rngs[number], self.learner
        steps, endings = np.zeros((fleet.size, ROLLOUT), learner.spaces.step_dtype), []
        steps["stream"] = number * fleet.size + np.arange(fleet.size)[:, None]
        turn, scene = divmod(self.rounds % SCENES, len(fleet.scenes))
        if turn == number:
            fleet.replace_scene(scene)
        held, holds = np.zeros(fleet.size, int), np.zeros(fleet.size, int)
        for row in steps.T:
            row["obs"], row["masked"], row["first"] = (
                fleet.obs,
                fleet.masked,
                fleet.states["steps"] == 0,
            )
            actions = pick(policy(fleet.obs, fleet.masked), learner.config.sharpness, rng)
            holds = np.where(fleet.masked[np.arange(fleet.size), held], 0, holds - 1)
            if (strays := rng.random(fleet.size) < learner.config.noise).any():
                held[strays] = pick(~fleet.masked[strays], 1, rng)
                holds[strays] = rng.integers(1, LONGEST_HOLD + 1, strays.sum())
            row["action"] = actions = np.where(holds > 0, held, actions)
            done = fleet.step(actions)
            row["next_obs"], row["next_masked"], row["reward"] = done.obs, done.masked, done.reward
            row["success"], row["truncated"] = done.outcome == DOCKED, done.outcome == TIMEOUT
            row["terminated"] = row["success"] | (done.outcome == CONTACT)
            ended = done.outcome != RUNNING
            row["failure"] = ended & ~row["success"]
            endings += zip(done.outcome[ended].tolist(), done.seconds[ended].tolist(), strict=True)
        return steps.ravel(), endings
