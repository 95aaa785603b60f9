"""Learning from many simulated robots at once, while the networks are updated beside them."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice

import numpy as np

from bdpi.learner import Learner
from bdpi.networks.base import Array
from bdpi.networks.probabilities import pick
from table_robot.task.room import RoomTask
from table_robot.task.room_spaces import NAMES
from table_sim.rooms.fleet import Fleet, SceneSource
from table_sim.rooms.robots import CONTACT, DOCKED, RUNNING, TIMEOUT, Variation

FLEETS, SCENES, ROBOTS_EACH = 8, 32, 8  # a fleet has its share of the scenes, and is one job
ROLLOUT = 16  # steps of each robot in a round
ROUND = SCENES * ROBOTS_EACH * ROLLOUT  # once all fleets drive
SCENE_EVERY = 8_192  # steps, after which one is replaced
FLEET_EVERY = 1_500  # updates, after which one more fleet drives
FILL, FILLED = 4, 32_768  # steps that learning waits for: for each update so far, and at most
PATIENCE, NEAR_SHARE, CLOSED_SHARE = 1.5, 0.25, 0.08
LONGEST_HOLD = 4  # steps for which a random action is held
WOULD_DOCK = NAMES.index("would_dock")
BRAKING = 0.25  # the chance that a young policy is made to try stopping where that would dock


class RoomTrainer:
    """A round is the same for any number of threads, so a seed repeats.

    A young policy changes quickly, and so learns sooner from a few robots than from many. Until all
    fleets drive, it acts greedily but for the random actions, and some of those are to brake.
    """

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
        self.learner, self._updates_each = learner, ROUND // steps_per_update
        learner.on_trial = False
        self._pool, self._stop = ThreadPoolExecutor(threads), task.velocities.stop
        seeds = np.random.SeedSequence(seed).spawn(2 * FLEETS)
        self._rngs = [np.random.default_rng(each) for each in seeds[:FLEETS]]
        scenes, shares = (task, source, SCENES // FLEETS, ROBOTS_EACH), (NEAR_SHARE, CLOSED_SHARE)
        self._more = (Fleet(*scenes, each, variation, PATIENCE, *shares) for each in seeds[FLEETS:])
        self._fleets: list[Fleet] = []
        self._collected: list[Array] = []
        self._awaited = min(learner.age * FILL, FILLED, learner.replay.capacity)
        self.steps = self._before = 0  # now, and before the last round

    def run_round(self) -> None:
        """Learn from the rounds so far, and collect more experience meanwhile."""
        learner, fleets = self.learner, self._fleets
        wanted = min(1 + learner.age // FLEET_EVERY, FLEETS)
        collect = partial(self._collect, partial(learner.probabilities_of, learner.policy))
        updates = self._pool.submit(self._learn, self._collected)
        fleets += islice(self._more, wanted - len(fleets))
        self._collected = list(self._pool.map(collect, range(len(fleets))))
        updates.result()
        self._before, self.steps = self.steps, self.steps + sum(map(len, self._collected))

    def close(self) -> None:
        """End the threads."""
        self._pool.shutdown()

    def _learn(self, collected: list[Array]) -> None:
        for steps in collected:
            self.learner.remember(steps)
        # Trained networks would forget much on the little experience of the first rounds.
        if len(self.learner.replay) >= self._awaited:
            for _ in range(self._updates_each):
                self.learner.update()

    def _collect(self, policy: Callable[[Array, Array], Array], number: int) -> Array:
        fleet, rng, config = self._fleets[number], self._rngs[number], self.learner.config
        steps = np.zeros((fleet.size, ROLLOUT), self.learner.spaces.step_dtype)
        steps["stream"] = number * fleet.size + np.arange(fleet.size)[:, None]
        scene, turn = divmod(replaced := self.steps // SCENE_EVERY, len(self._fleets))
        if turn == number and replaced > self._before // SCENE_EVERY:
            fleet.replace_scene(scene % len(fleet.scenes))
        young = len(self._fleets) < FLEETS
        held, holds = np.zeros(fleet.size, int), np.zeros(fleet.size, int)
        for row in steps.T:
            row["obs"], row["masked"] = fleet.obs, fleet.masked
            row["first"] = fleet.states["steps"] == 0
            actions = pick(
                policy(fleet.obs, fleet.masked), config.sharpness, None if young else rng
            )
            holds = np.where(fleet.masked[np.arange(fleet.size), held], 0, holds - 1)
            if (strays := rng.random(fleet.size) < config.noise).any():
                held[strays] = pick(~fleet.masked[strays], 1, rng)
                holds[strays] = rng.integers(1, LONGEST_HOLD + 1, strays.sum())
            if young:  # chance alone would take long to find that a docking ends with a few stops
                brakes = (fleet.obs[:, WOULD_DOCK] > 0) & (rng.random(fleet.size) < BRAKING)
                held[brakes], holds[brakes] = self._stop, LONGEST_HOLD
            row["action"] = actions = np.where(holds > 0, held, actions)
            done = fleet.step(actions)
            row["next_obs"], row["next_masked"], row["reward"] = done.obs, done.masked, done.reward
            row["success"], row["truncated"] = done.outcome == DOCKED, done.outcome == TIMEOUT
            row["terminated"] = row["success"] | (done.outcome == CONTACT)
            row["failure"] = (done.outcome != RUNNING) & ~row["success"]
        return steps.ravel()
