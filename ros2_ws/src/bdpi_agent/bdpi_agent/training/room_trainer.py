"""Learning from many simulated robots at once, while the networks are updated beside them."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from bdpi.learner import Learner
from bdpi.networks.base import Array
from bdpi.networks.probabilities import pick
from table_robot.task.room import RoomTask
from table_sim.rooms.fleet import Fleet, SceneSource
from table_sim.rooms.robots import CONTACT, DOCKED, RUNNING, TIMEOUT, Variation

FLEETS, SCENES, ROBOTS_EACH = 4, 32, 8  # each fleet is one thread's job, with its share of scenes
ROLLOUT = 32  # steps of each robot in a round
ROUND = SCENES * ROBOTS_EACH * ROLLOUT
FILL, FILLED = 4, 4 * ROUND  # steps that learning waits for: for each update so far, and at most
PATIENCE, NEAR_SHARE, CLOSED_SHARE = 1.5, 0.25, 0.08
LONGEST_HOLD = 4  # steps for which a random action is held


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
    ) -> None:
        self.learner, self._steps_per_update = learner, steps_per_update
        learner.on_trial = False
        self._pool = ThreadPoolExecutor(threads)
        seeds = np.random.SeedSequence(seed).spawn(2 * FLEETS)
        self._rngs = [np.random.default_rng(each) for each in seeds[:FLEETS]]
        scenes, shares = (task, source, SCENES // FLEETS, ROBOTS_EACH), (NEAR_SHARE, CLOSED_SHARE)
        self._fleets = [
            Fleet(*scenes, each, variation, PATIENCE, *shares) for each in seeds[FLEETS:]
        ]
        self.rounds = self.steps = 0
        self._collected: list[Array] = []

    def run_round(self) -> None:
        """Learn from the rounds so far, and collect more experience meanwhile."""
        learner = self.learner
        policy = partial(learner.probabilities_of, learner.policy)
        updates = self._pool.submit(self._learn, self._collected)
        self._collected = list(self._pool.map(partial(self._collect, policy), range(FLEETS)))
        updates.result()
        self.rounds, self.steps = self.rounds + 1, self.steps + ROUND

    def close(self) -> None:
        """End the threads."""
        self._pool.shutdown()

    def _learn(self, collected: list[Array]) -> None:
        learner = self.learner
        for steps in collected:
            learner.remember(steps)
        # Trained networks would forget much on the little experience of the first rounds.
        if len(learner.replay) >= min(learner.age * FILL, FILLED, learner.replay.capacity):
            for _ in range(ROUND // self._steps_per_update):
                learner.update()

    def _collect(self, policy: Callable[[Array, Array], Array], number: int) -> Array:
        fleet, rng, learner = self._fleets[number], self._rngs[number], self.learner
        steps = np.zeros((fleet.size, ROLLOUT), learner.spaces.step_dtype)
        steps["stream"] = number * fleet.size + np.arange(fleet.size)[:, None]
        turn, scene = divmod(self.rounds % SCENES, len(fleet.scenes))
        if turn == number:
            fleet.replace_scene(scene)
        held, holds = np.zeros(fleet.size, int), np.zeros(fleet.size, int)
        for row in steps.T:
            row["obs"], row["masked"] = fleet.obs, fleet.masked
            row["first"] = fleet.states["steps"] == 0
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
            row["failure"] = (done.outcome != RUNNING) & ~row["success"]
        return steps.ravel()
