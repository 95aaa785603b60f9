"""Episodes, as they follow from the log, and `episodes.csv`."""

import re
from collections import deque
from pathlib import Path
from typing import NamedTuple

from bdpi.learner import within_episodes
from bdpi.networks.base import Array
from bdpi.storage.archive import write_atomically
from bdpi_agent.runs import layout
from bdpi_agent.runs.curve import Curve
from bdpi_agent.runs.goal import LONGEST_WINDOW, Goal
from bdpi_agent.runs.log import read_log
from table_robot.task.file import AnyTask, Outcome
from table_robot.task.room import RoomTask

HEADER = "episode,steps,total_steps,return,outcome,unaided\n"
ROOM_HEADER = HEADER.replace("\n", ",dock,seconds,route_seconds,policy\n")
FORMAT_1_HEADER = "episode,steps,total_steps,return,outcome"
DOCKING = Goal.docking()
NOT_PLAIN = re.compile(r"^\W|[^\w .-]")  # in a name, which must stay one cell and be no formula


class Episode(NamedTuple):
    """One row of `episodes.csv`."""

    episode: int
    steps: int
    total_steps: int
    total_reward: float
    outcome: str
    unaided: bool  # the policy chose every action, with no help from the explorer or a person
    dock: str = ""  # this and the rest, only in a room
    seconds: float = 0.0
    route_seconds: float = 0.0  # the route's cost after the first step
    policy: int = 0  # the one in service, if the robot serves

    def __str__(self) -> str:
        row = "{},{},{},{:.8g},{},{}".format(*self[:5], str(self.unaided).lower())
        return row + (",{},{:.2f},{:.2f},{}\n".format(*self[6:]) if self.dock else "\n")


class Episodes:
    """Counts episodes as records come. One that breaks off is aborted once the next begins.

    In a room, the steps that leave a dock add to the total, but are no episode.
    """

    def __init__(self, task: AnyTask | None = None) -> None:
        self._period = task.velocities.period if isinstance(task, RoomTask) else 0.0
        self.header = ROOM_HEADER if self._period else HEADER
        self.count, self.curve, self._dock = 0, Curve(), ""
        self.recent: deque[Episode] = deque(maxlen=LONGEST_WINDOW)
        self.solved_at: int | None = None
        self._total, self._steps, self._reward = 0, 0, 0.0
        self._unaided, self._route, self._policy = True, 0.0, 0

    @property
    def rates(self) -> dict[str, float]:
        """The share of the last ten episodes that docked, and that the policy docked alone."""
        last = list(self.recent)[-DOCKING.episodes :]
        docked, count = [e for e in last if e.outcome == Outcome.DOCKED], len(last) or 1
        return {
            "docking_rate": len(docked) / count,
            "unaided_rate": sum(e.unaided for e in docked) / count,
        }

    def add(self, records: Array) -> list[Episode]:
        """Return the episodes that these records end."""
        ended = []
        for part in within_episodes(records):
            piece = records[part]
            if piece["first"][0] and self._steps:
                ended.append(self._end(Outcome.ABORTED.value))
            self._total += len(piece)
            if self._period:
                self._dock = NOT_PLAIN.sub("_", piece["dock"][0])
                if not self._dock:
                    continue
                if not self._steps:
                    self._route, self._policy = piece[["seconds_to_go", "policy"]][0].item()
            self._steps += len(piece)
            self._unaided &= {*piece["by"].tolist()} <= {b"agent", b"safety"}
            for reward in piece["reward"].tolist():  # in order, so that the sum is always the same
                self._reward += reward
            if piece["terminated"][-1] or piece["truncated"][-1]:
                ended.append(self._end(piece["outcome"][-1].decode()))
        return ended

    def _end(self, outcome: str) -> Episode:
        self.count += 1
        counts, seconds = (self.count, self._steps, self._total), self._steps * self._period
        result = self._reward, outcome, self._unaided
        episode = Episode(*(*counts, *result, self._dock, seconds, self._route, self._policy))
        self.curve.add(self._total, self._reward, outcome == Outcome.DOCKED, self._unaided)
        self._steps, self._reward, self._unaided = 0, 0.0, True
        self.recent.append(episode)
        if not self.solved_at and outcome == Outcome.DOCKED and DOCKING.met_by(self.recent):
            self.solved_at = self._total
        return episode


def first_meeting(goal: Goal, episodes: list[Episode]) -> int | None:
    """The first step at which a goal is met."""
    for count, episode in enumerate(episodes, 1):
        if goal.met_by(episodes[max(count - goal.episodes, 0) : count]):
            return episode.total_steps
    return None


def read_csv(folder: Path) -> list[Episode]:
    """The rows of a run that may be under way, or not yet begun."""
    path = folder / layout.EPISODES
    header, *lines = _text(path).split("\n")
    if header == FORMAT_1_HEADER:  # which does not say who drove
        episodes = Episodes()
        return [episode for records in read_log(folder) for episode in episodes.add(records)]
    try:
        return [_episode(*line.split(",")) for line in lines[:-1]]
    except (ValueError, TypeError) as error:
        raise ValueError(f"{path} is damaged or was edited: {error}") from error


def complete_csv(path: Path, header: str, episodes: list[Episode]) -> None:
    """Add the rows that a crash kept from the file. No row is ever withdrawn."""
    whole = header + "".join(map(str, episodes))
    present, expected = _text(path).rstrip("\0\n"), whole
    if present.partition("\n")[0] == FORMAT_1_HEADER:
        expected = re.sub(",[^,\n]*\n", "\n", whole)
    if not expected.startswith(present):
        raise ValueError(
            f"{path} does not match the run's experience log; if it was edited, move it away "
            "and it will be written again"
        )
    write_atomically(path, whole.encode())


def append_csv(path: Path, episodes: list[Episode]) -> None:
    """Add rows."""
    with path.open("a", encoding="utf-8") as file:
        file.writelines(map(str, episodes))


def _episode(
    number: str,
    steps: str,
    total: str,
    reward: str,
    outcome: str,
    unaided: str,
    dock: str = "",
    seconds: str = "0",
    route_seconds: str = "0",
    policy: str = "0",
) -> Episode:
    counts = int(number), int(steps), int(total)
    result = float(reward), outcome, unaided == "true"
    return Episode(*(*counts, *result, dock, float(seconds), float(route_seconds), int(policy)))


def _text(path: Path) -> str:
    return path.read_text("utf-8-sig", "replace") if path.exists() else ""
