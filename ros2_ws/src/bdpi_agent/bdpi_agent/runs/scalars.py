"""A run's curves, for TensorBoard."""

import time
from pathlib import Path

from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.summary.writer.record_writer import RecordWriter

from bdpi_agent.runs.episodes import Episode


class Scalars:
    """Writes against the run's total steps, into a file of its own for each start."""

    def __init__(self, folder: Path, steps: int) -> None:
        self._path = folder / f"events.out.tfevents.{time.time_ns()}"
        self._steps, self._time = steps, time.monotonic()

    def write(self, steps: int, episodes: list[Episode], rates: dict[str, float]) -> None:
        """Add what has happened since the last call."""
        now, points = time.monotonic(), []
        for episode in episodes:
            points.append(("episode/return", episode.total_reward, episode.total_steps))
            points.append(("episode/steps", episode.steps, episode.total_steps))
        points += [(f"episode/{name}", rate, steps) for name, rate in rates.items() if episodes]
        if steps > self._steps:
            points.append(
                ("time/steps_per_second", (steps - self._steps) / (now - self._time), steps)
            )
        self._steps, self._time = steps, now
        if points:
            self._path.parent.mkdir(exist_ok=True)
            with self._path.open("ab") as file:
                for tag, value, step in points:
                    summary = {"value": [{"tag": tag, "simple_value": value}]}
                    event = Event(wall_time=time.time(), step=step, summary=summary)
                    RecordWriter(file).write(event.SerializeToString())
