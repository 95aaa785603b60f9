"""A run's curves, for TensorBoard."""

import time
from functools import cached_property
from pathlib import Path
from typing import Any

from bdpi_agent.runs.episodes import Episode


class Scalars:
    """Writes against the run's total steps."""

    def __init__(self, folder: Path, steps: int) -> None:
        self._folder, self._steps, self._time = folder, steps, time.monotonic()

    @cached_property
    def _writer(self) -> Any:
        from tensorboardX import SummaryWriter  # slow to import, and not needed for the first step

        return SummaryWriter(
            str(self._folder.absolute()), flush_secs=2, filename_suffix=f".{self._steps}"
        )

    def write(self, steps: int, episodes: list[Episode], docking_rate: float | None) -> None:
        """Add what has happened since the last call."""
        now = time.monotonic()
        for episode in episodes:
            self._writer.add_scalar("episode/return", episode.total_reward, episode.total_steps)
            self._writer.add_scalar("episode/steps", episode.steps, episode.total_steps)
        if episodes and docking_rate is not None:
            self._writer.add_scalar("episode/docking_rate", docking_rate, steps)
        if steps > self._steps:
            rate = (steps - self._steps) / (now - self._time)
            self._writer.add_scalar("time/steps_per_second", rate, steps)
        self._steps, self._time = steps, now

    def close(self) -> None:
        """Write out what is queued."""
        if "_writer" in vars(self):
            self._writer.close()
