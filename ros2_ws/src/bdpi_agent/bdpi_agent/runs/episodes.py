"""Episodes, as they follow from the log, and `episodes.csv`."""

from collections import deque
from pathlib import Path
from typing import NamedTuple

from bdpi.archive import write_atomically
from bdpi.learner import within_episodes
from bdpi.networks.base import Array
from table_robot.task import Outcome

HEADER = "episode,steps,total_steps,return,outcome\n"
WINDOW, DOCKS_TO_SOLVE = 10, 9
REMEMBERED = 100


class Episode(NamedTuple):
    """One row of `episodes.csv`."""

    episode: int
    steps: int
    total_steps: int
    total_reward: float
    outcome: str
    unaided: bool  # by the search or a person; not in the file

    def __str__(self) -> str:
        return "{},{},{},{:.8g},{}\n".format(*self)


class Episodes:
    """Counts episodes as records come. One that breaks off is aborted once the next begins."""

    def __init__(self) -> None:
        self.count = 0
        self.recent: deque[Episode] = deque(maxlen=REMEMBERED)
        self.solved_at: int | None = None
        self._total, self._steps, self._reward = 0, 0, 0.0
        self._unaided = True

    @property
    def rates(self) -> dict[str, float]:
        """The share of the last ten episodes that docked, and that the actor docked by itself."""
        docked, count = self._recently_docked(), min(len(self.recent), WINDOW) or 1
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
            self._steps, self._total = self._steps + len(piece), self._total + len(piece)
            self._unaided &= bool((piece["by"] == b"agent").all())
            for reward in piece["reward"].tolist():  # in order, so that the sum is always the same
                self._reward += reward
            if piece["terminated"][-1] or piece["truncated"][-1]:
                ended.append(self._end(piece["outcome"][-1].decode()))
        return ended

    def _recently_docked(self) -> list[Episode]:
        return [e for e in list(self.recent)[-WINDOW:] if e.outcome == Outcome.DOCKED]

    def _end(self, outcome: str) -> Episode:
        self.count += 1
        episode = Episode(
            self.count, self._steps, self._total, self._reward, outcome, self._unaided
        )
        self._steps, self._reward, self._unaided = 0, 0.0, True
        self.recent.append(episode)
        if not self.solved_at and len(self._recently_docked()) >= DOCKS_TO_SOLVE:
            self.solved_at = self._total
        return episode


def complete_csv(path: Path, episodes: list[Episode]) -> None:
    """Add the rows that a crash kept from the file. No row is ever withdrawn."""
    whole = HEADER + "".join(map(str, episodes))
    present = path.read_text("utf-8-sig", "replace").rstrip("\0\n") if path.exists() else ""
    if not whole.startswith(present):
        raise ValueError(
            f"{path} does not match the run's experience log; if it was edited, move it away "
            "and it will be written again"
        )
    write_atomically(path, whole.encode())


def append_csv(path: Path, episodes: list[Episode]) -> None:
    """Add rows."""
    with path.open("a") as file:
        file.writelines(map(str, episodes))
