"""An open run: a BDPI learner whose experience and state are kept on the disk."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bdpi.learner import Learner
from bdpi.networks.base import Array
from bdpi.storage import archive, state
from bdpi_agent.runs import layout
from bdpi_agent.runs.identity import Identity
from bdpi_agent.runs.journal import Journal
from bdpi_agent.runs.log import open_log
from table_robot.task.file import AnyTask


class InService(NamedTuple):
    """A policy that may drive, and its number."""

    number: int
    learner: Learner


class Run(Journal):
    """Made by `open_run`. One thread may `record` while another updates and calls `maintain`."""

    def __init__(
        self,
        folder: Path,
        identity: Identity,
        task: AnyTask | None,
        learner: Learner,
        stored: archive.Archive,
    ) -> None:
        super().__init__(folder, identity, task, learner.spaces)
        self.learner, self._lock = learner, learner.lock
        self.driver = learner  # whose policy drives when nothing is explored
        self.learning = True  # if not, experience leaves the model's scaling as it is
        self.learns_in_service = False  # in another process, while `learning` is off
        self.offered = InService(0, learner)  # for the next episode

        def recall(records: Array) -> None:
            before = max(stored.about["training"]["steps"] - learner.replay.added, 0)
            learner.remember(records[:before], rescale=False)
            learner.remember(records[before:])

        if identity.imported_steps:
            imported = open_log(folder / layout.IMPORTED, identity.id, learner.spaces, task)
            for records in imported.read(identity.imported_steps):
                recall(records)
        self._resume(stored, recall)

    @property
    def chooser(self) -> str:
        """Which part of the learner chose the last action, as the log names it."""
        return "search" if self.learner.explored else "agent"

    @property
    def entropy(self) -> float:
        return self.learner.entropy if self.learning else super().entropy

    def begin_episode(self) -> None:
        """Take up the policy that is offered, which then drives the whole episode."""
        self.policy, self.driver = self.offered

    def choose(self, observation: Any, masked: Array | None) -> tuple[int, str]:
        """The next action, and what chose it."""
        if self.learning:
            return self.learner.act(observation, masked), self.chooser
        return int(self.driver.choose(np.array([observation]), None, masked)[0]), "agent"

    def _take(self, record: Array) -> None:
        self.learner.remember(record, rescale=self.learning)

    def _snapshot(self) -> archive.Archive:
        return state.capture(self.learner, training=True)
