"""An open run: a learner whose experience and state are kept on the disk."""

import time
from collections import deque
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from bdpi import archive, state
from bdpi.learner import Learner
from bdpi.networks.base import Array
from bdpi_agent.runs import layout
from bdpi_agent.runs.episodes import Episode, Episodes, append_csv, complete_csv
from bdpi_agent.runs.identity import Identity
from bdpi_agent.runs.log import ExperienceLog
from bdpi_agent.runs.scalars import Scalars
from table_robot.task import Task

FLUSH_EVERY, CHECKPOINT_EVERY = 1.0, 5.0  # seconds
TAIL = 64  # of the newest step ids, more than a body's latched history


def write_checkpoint(
    folder: Path, snapshot: archive.Archive, identity: Identity, task: Task | None
) -> None:
    """Store a learner's state, with what it was learning."""
    snapshot.about["run"] = identity.model_dump(mode="json")
    snapshot.about["task"] = task and task.model_dump(mode="json")
    archive.write(folder, snapshot)


class Run:
    """Made by `open_run`. One thread may `record` while another updates and calls `maintain`."""

    def __init__(
        self, folder: Path, identity: Identity, task: Task | None, learner: Learner, saved: int
    ) -> None:
        self.folder, self.identity, self.task, self.learner = folder, identity, task, learner
        self.log = ExperienceLog(folder / layout.LOG, identity.id, learner.spaces)
        self.episodes = Episodes()
        self.newest_ids: deque[int] = deque(maxlen=TAIL)  # as of opening
        self.learning = True  # if not, experience leaves the model's scaling as it is
        self._unwritten: list[Episode] = []

        def remember(records: Array) -> None:
            before = max(saved - learner.replay.added, 0)
            learner.remember(records[:before], rescale=False)
            learner.remember(records[before:])

        past, imported = [], identity.imported_steps
        if imported:
            for records in ExperienceLog(
                folder / layout.IMPORTED, identity.id, learner.spaces
            ).read(imported):
                remember(records)
        for records in self.log.read(at_least=saved - imported):
            remember(records)
            past += self.episodes.add(records)
            self.newest_ids.extend(records["step_id"][-TAIL:].tolist())
        complete_csv(folder / layout.EPISODES, past)

        self.cleanup = ExitStack()
        self.log.open()
        self.cleanup.callback(self.log.close)
        self._scalars = Scalars(folder / layout.TENSORBOARD, self.steps)
        self._flushed_at = self._saved_at = time.monotonic()
        self._saved = saved, learner.updates

    @property
    def steps(self) -> int:
        """The run's total."""
        return self.log.count

    @property
    def chooser(self) -> str:
        """Which part of the learner chose the last action, as the log names it."""
        return "search" if self.learner.searched else "agent"

    def record(self, step: Array, outcome: str, by: str, step_id: int = 0) -> None:
        """Keep one step, an array of one row as the learner takes it."""
        record = np.array([(*step[0].item(), step_id, by, outcome, 0)], self.log.dtype)
        with self.learner.lock:
            self.learner.remember(record, rescale=self.learning)
            self.log.append(record)
            self._unwritten += self.episodes.add(record)

    def maintain(self) -> None:
        """Flush each second, and write a checkpoint every few. Call it between updates."""
        now = time.monotonic()
        if now - self._saved_at >= CHECKPOINT_EVERY:
            self._checkpoint()
        elif now - self._flushed_at >= FLUSH_EVERY:
            self._flush()

    def close(self) -> None:
        """Store everything, and let go of the folder."""
        with self.cleanup:
            self._checkpoint()

    def _flush(self) -> None:
        with self.learner.lock:
            episodes, self._unwritten = self._unwritten, []
        self.log.sync()  # first, so that no other file ever runs ahead of the log
        if episodes:
            append_csv(self.folder / layout.EPISODES, episodes)
        self._scalars.write(self.steps, episodes, self.episodes.rates if self.task else {})
        self._flushed_at = time.monotonic()

    def _checkpoint(self) -> None:
        snapshot = state.capture(self.learner, training=True)
        self._flush()
        position = snapshot.about["training"]["steps"], self.learner.updates
        logged = self.identity.imported_steps + self.steps  # the disk may have refused a step
        if position != self._saved and position[0] <= logged:
            write_checkpoint(self.folder, snapshot, self.identity, self.task)
        self._saved, self._saved_at = position, time.monotonic()
