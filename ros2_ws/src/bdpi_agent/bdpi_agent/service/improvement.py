"""One round of learning for a serving robot. It runs as a process of its own, on the run folder."""

import os
import signal
import sys
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bdpi.learner import Learner
from bdpi.networks.base import Array
from bdpi.storage import archive, state
from bdpi_agent.runs.identity import stored_task
from bdpi_agent.runs.log import read_log
from bdpi_agent.runs.policies import Policies, as_model
from bdpi_agent.service.identification import identify
from bdpi_agent.service.promotion import Trial, objection
from bdpi_agent.training.room_trainer import RoomTrainer
from bdpi_agent.training.scene_pools import at_own_docks, in_other_rooms, in_turn
from table_robot.process.exits import STOP_SIGNALS, exit_status
from table_robot.task.room import RoomTask
from table_sim.rooms.fleet import Fleet
from table_sim.rooms.scenes import Scene
from table_sim.rooms.trials import first_episodes

NICENESS = 10
REAL_STEPS, IDENTIFIED_FROM = 20_000, 3_000  # the newest
REAL_STREAM = 10_000  # which no simulated robot has
STEPS_PER_UPDATE = 16
PATIENCE = 2.0  # times the route's cost, for an episode of a trial


class Effort(NamedTuple):
    """The size of a round."""

    steps: int = 100_000  # simulated
    rooms: int = 12  # generated for learning, and as many again for the trial
    own_starts: int = 384
    other_starts: int = 192


class Round:
    """Everything happens in simulation, on bases like the one that the log shows."""

    def __init__(self, folder: Path, episodes: int, effort: Effort = Effort()) -> None:  # noqa: B008
        stored = archive.read(folder)
        task = stored_task(stored)
        assert isinstance(task, RoomTask)
        self._task, self._episodes, self._effort = task, episodes, effort
        self._policies, self._real = Policies(folder), _newest_steps(folder)
        self._rng = np.random.default_rng([stored.about["run"]["seed"], episodes])

    def run(self, assumed_latency: float) -> None:
        """Train the candidate, try it, and promote it if it passes."""
        policies, task, effort = self._policies, self._task, self._effort
        incumbent = policies.read().in_service
        try:
            base = identify(task, self._real[-IDENTIFIED_FROM:])
        except ValueError as error:
            with policies.editing() as history:
                history.learnt_at, history.news = self._episodes, f"nothing is learnt yet: {error}"
            return
        self._bases = base.variation(assumed_latency)
        own = at_own_docks(task, self._real["dock"][::-1].tolist(), self._rng)
        start = policies.candidate if policies.candidate.exists() else policies.path(incumbent)
        candidate = self._train(archive.read(start), own)
        unseen = in_other_rooms(task, effort.rooms, self._rng)
        here = self._try(candidate, incumbent, own or unseen, effort.own_starts)
        elsewhere = self._try(candidate, 1, unseen, effort.other_starts)
        evidence = f"simulated with {base}, it {here}; in other rooms it {elsewhere}"
        model = as_model(candidate, task)
        with policies.editing() as history:
            history.learnt_at = self._episodes
            if history.in_service != incumbent:  # it was withdrawn meanwhile
                return
            archive.write(policies.candidate, model)
            if why_not := objection(here, elsewhere):
                history.news = f"the candidate is not promoted, as {why_not}: {evidence}"
            else:
                policies.promote(history, model, evidence)

    def _train(self, start: archive.Archive, own: list[Scene]) -> Learner:
        """A base with a weak wheel is learnt sooner if no step is mirrored."""
        steps, seed = self._effort.steps, self._seed()
        learner = state.from_model(start, seed, 1, mirror=False, buffer_size=steps + REAL_STEPS)
        learner.remember(self._real)
        source = in_turn(own, in_other_rooms(self._task, self._effort.rooms, self._rng))
        trainer = RoomTrainer(learner, self._task, source, seed, 1, self._bases, STEPS_PER_UPDATE)
        with closing(trainer):
            while trainer.steps < steps:
                trainer.run_round()
        return learner

    def _try(self, candidate: Learner, against: int, scenes: list[Scene], starts: int) -> Trial:
        layout, seed = (len(scenes), starts // len(scenes)), self._seed()

        def play(learner: Learner) -> Array:
            fleet = Fleet(self._task, in_turn(scenes), *layout, seed, self._bases, PATIENCE)
            return first_episodes(fleet, lambda obs, masked: learner.choose(obs, None, masked))

        old = state.from_model(archive.read(self._policies.path(against)), 0, 1)
        return Trial(play(old), play(candidate))

    def _seed(self) -> int:
        return int(self._rng.integers(2**32))


def _newest_steps(folder: Path) -> Array:
    """Whoever drove them: the policy, a person, or the body as it left a dock."""
    chunks: list[Array] = []
    for chunk in read_log(folder):
        chunks = [np.concatenate([*chunks, chunk])[-REAL_STEPS:]]
    chunks[0]["stream"] = REAL_STREAM
    return chunks[0]


def main() -> int:
    """It has nothing to save, so a signal ends it at once."""
    os.nice(NICENESS)
    for each in STOP_SIGNALS:
        if signal.getsignal(each) != signal.SIG_IGN:
            signal.signal(each, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    folder, episodes, latency = sys.argv[1:]
    return exit_status("learning", lambda: Round(Path(folder), int(episodes)).run(float(latency)))


if __name__ == "__main__":
    sys.exit(main())
