"""What every run keeps, whatever learns in it: the log, `episodes.csv` and the curves."""

import math
import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from bdpi.networks.base import Array
from bdpi.preprocessing.spaces import Spaces
from bdpi.storage import archive
from bdpi_agent.runs import layout
from bdpi_agent.runs.coverage import Coverage
from bdpi_agent.runs.episodes import Episode, Episodes, append_csv, complete_csv
from bdpi_agent.runs.identity import Identity, stored_task
from bdpi_agent.runs.log import ROOM_FIELDS, UNKNOWN_ENTROPY, open_log
from bdpi_agent.runs.scalars import Scalars
from table_robot.geometry import Pose
from table_robot.protocol.room_result import RoomResult
from table_robot.task.file import AnyTask, Task
from table_robot.task.room import RoomTask

FLUSH_EVERY, CHECKPOINT_EVERY = 1.0, 5.0  # seconds
TAIL = 64  # of the newest step ids, more than a body's latched history


def write_checkpoint(
    folder: Path, snapshot: archive.Archive, identity: Identity, task: AnyTask | None
) -> None:
    """Store a learner's state, with what it was learning."""
    snapshot.about["run"] = identity.model_dump(mode="json")
    snapshot.about["task"] = task and task.model_dump(mode="json")
    archive.write(folder, snapshot)


def write_task(folder: Path, task: AnyTask) -> None:
    """Store the task that a run is resumed with, unless it is given another."""
    archive.write_atomically(folder / layout.TASK, task.to_yaml().encode())


class Journal(ABC):
    """One thread may `record` while another calls `maintain`."""

    def __init__(
        self, folder: Path, identity: Identity, task: AnyTask | None, spaces: Spaces
    ) -> None:
        self.folder, self.identity, self.task = folder, identity, task
        self.log = open_log(folder / layout.LOG, identity.id, spaces, task)
        self.coverage = Coverage(task) if isinstance(task, Task) else None
        self.driven_by = "agent"  # who chose the newest step
        self.policy = 0  # the number of the one in service; 0 if the robot does not serve
        self.episodes = Episodes(task)
        self.timed_seconds = 0.0  # by the body's stamps; NaN if some steps were not timed
        self.newest_ids: deque[int] = deque(maxlen=TAIL)  # as of opening
        self.cleanup = ExitStack()
        self._lock = threading.RLock()
        self._unwritten: list[Episode] = []

    @property
    def steps(self) -> int:
        """The run's total."""
        return self.log.count

    @property
    def robot_seconds(self) -> float | None:
        """The time for which the robot has driven, if that is known."""
        if isinstance(self.task, RoomTask):
            return self.steps * self.task.velocities.period
        return self.timed_seconds if self.timed_seconds > 0 else None

    @property
    def entropy(self) -> float:
        """The actor's, where it last chose."""
        return UNKNOWN_ENTROPY

    def record(
        self,
        step: Array,
        outcome: str,
        by: str,
        pose: Pose | None = None,
        step_id: int = 0,
        room: RoomResult | None = None,
        entropy: float | None = None,
    ) -> None:
        """Keep one step, an array of one row as the learner takes it, and where it ended.

        Give the actor's `entropy` if it has chosen again since this step.
        """
        entropy = self.entropy if entropy is None else entropy
        entropy = entropy if by == "agent" else UNKNOWN_ENTROPY
        where = [pose] * bool(self.task) + [getattr(room, name) for name in ROOM_FIELDS if room]
        row = *step[0].item(), step_id, by, entropy, outcome, *where, *[self.policy] * bool(room), 0
        record = np.array([row], self.log.dtype)
        with self._lock:
            self._take(record)
            self.log.append(record)
            self._unwritten += self.episodes.add(record)
            self.driven_by = by
            if self.coverage and pose:
                self.coverage.add(pose)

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

    @abstractmethod
    def _take(self, record: Array) -> None:
        """Hand a new step to the learner, which may refuse it."""

    @abstractmethod
    def _snapshot(self) -> archive.Archive:
        """The learner's state, whose `training` counts its `steps` and `updates`."""

    def _resume(self, stored: archive.Archive, recall: Callable[[Array], None]) -> None:
        """Pass all that was logged to `recall`, and get ready to go on."""
        past, self._saved, self._saved_task = [], _position(stored), stored_task(stored)
        for records in self.log.read(at_least=self._saved[0] - self.identity.imported_steps):
            recall(records)
            past += self.episodes.add(records)
            if self.coverage:
                for pose in records["pose"].tolist():
                    self.coverage.add(Pose(*pose))
            self.newest_ids.extend(records["step_id"][-TAIL:].tolist())
        self.timed_seconds = stored.about.get("robot_seconds", math.nan if self.steps else 0.0)
        complete_csv(self.folder / layout.EPISODES, self.episodes.header, past)
        self.log.open()
        self.cleanup.callback(self.log.close)
        self._scalars = Scalars(self.folder / layout.TENSORBOARD, self.steps)
        self.cleanup.callback(self._scalars.close)
        self._flushed_at = self._saved_at = time.monotonic()

    def _flush(self) -> None:
        with self._lock:
            episodes, self._unwritten = self._unwritten, []
        self.log.sync()  # first, so that no other file ever runs ahead of the log
        if episodes:
            append_csv(self.folder / layout.EPISODES, episodes)
        self._scalars.write(self.steps, episodes, self.episodes.rates if self.task else {})
        self._flushed_at = time.monotonic()

    def _checkpoint(self) -> None:
        snapshot = self._snapshot()
        self._flush()
        position = _position(snapshot)
        logged = self.identity.imported_steps + self.steps  # the disk may have refused a step
        task = self.task
        edited = isinstance(task, RoomTask) and task != self._saved_task
        if task and edited:
            write_task(self.folder, task)
        if (edited or position != self._saved) and position[0] <= logged:
            if seconds := self.robot_seconds:
                snapshot.about["robot_seconds"] = seconds
            write_checkpoint(self.folder, snapshot, self.identity, task)
        self._saved, self._saved_task, self._saved_at = position, task, time.monotonic()


def _position(snapshot: archive.Archive) -> tuple[int, int]:
    training = snapshot.about["training"]
    return training["steps"], training["updates"]
