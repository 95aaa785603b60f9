"""A run's curves, for TensorBoard."""

import time
from pathlib import Path

from bdpi.monitoring.scalars import ScalarWriter
from bdpi_agent.runs.episodes import Episode


class Scalars:
    """Writes against the run's total steps, into a file of its own for each start."""

    def __init__(self, folder: Path, steps: int) -> None:
        self._writer, self._steps, self._time = ScalarWriter(folder), steps, time.monotonic()
        self.close = self._writer.close

    def write(self, steps: int, episodes: list[Episode], rates: dict[str, float]) -> None:
        """Add what has happened since the last call."""
        now, add = time.monotonic(), self._writer.add_scalar
        for episode in episodes:
            add("episode/return", episode.total_reward, episode.total_steps)
            add("episode/steps", episode.steps, episode.total_steps)
        for name, rate in rates.items() if episodes else ():
            add(f"episode/{name}", rate, steps)
        if steps > self._steps:
            add("time/steps_per_second", (steps - self._steps) / (now - self._time), steps)
        self._steps, self._time = steps, now
