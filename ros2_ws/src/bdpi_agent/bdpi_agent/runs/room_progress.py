"""What a run in simulated rooms keeps: its checkpoint, and a row for each check of its policy."""

import csv
import io
from typing import Any, NamedTuple

from bdpi.learner import Learner
from bdpi.storage import archive, state
from bdpi_agent.runs import layout
from bdpi_agent.runs.folders import Held
from bdpi_agent.runs.identity import stored_task
from bdpi_agent.runs.journal import write_checkpoint, write_task
from table_robot.task.room import RoomTask


class Score(NamedTuple):
    """Of the greedy policy."""

    episodes: int
    docked: int
    contacts: int
    median_seconds: float | None  # of the episodes that docked


COLUMNS = "seconds", "steps", "updates", *Score._fields


class RoomProgress:
    """The rows are stored in the checkpoint, so the table cannot get ahead of the networks."""

    def __init__(self, held: Held, task: RoomTask) -> None:
        self._held, self._task = held, task
        self._rows: list[list[Any]] = held.stored.about.get("progress", [])

    @property
    def seconds(self) -> float:
        """Of training, up to the checkpoint."""
        return float(self._rows[-1][0]) if self._rows else 0.0

    @property
    def steps(self) -> int:
        """Of all robots, up to the checkpoint."""
        return int(self._rows[-1][1]) if self._rows else 0

    @property
    def opening_line(self) -> str:
        """Where the run is, and what it trains in."""
        since = f"resuming at step {self.steps:,}" if self.steps else "new"
        rooms = "generated rooms" if self._held.identity.rooms == "generated" else "its own room"
        return f"run folder {self._held.folder} ({since}): learning {self._task.name} in {rooms}"

    def save(self, learner: Learner, steps: int, seconds: float, score: Score) -> str:
        """Store the learner with a new row, and return that row in words."""
        pace = (steps - self.steps) / (seconds - self.seconds)
        self._rows.append([round(seconds, 2), steps, learner.updates, *score])
        snapshot, folder = state.capture(learner, training=True), self._held.folder
        snapshot.about["progress"] = self._rows
        if self._task != stored_task(self._held.stored):  # it was resumed in another room
            write_task(folder, self._task)
        write_checkpoint(folder, snapshot, self._held.identity, self._task)
        csv.writer(table := io.StringIO()).writerows([COLUMNS, *self._rows])
        archive.write_atomically(folder / layout.PROGRESS, table.getvalue().encode())
        time = f" in {score.median_seconds:.1f} s" if score.median_seconds else ""
        return (
            f"{seconds // 60:.0f}:{int(seconds % 60):02}  steps {steps:,}  {pace:,.0f} steps/s  "
            f"docked {score.docked} of {score.episodes}{time}  contacts {score.contacts}"
        )
