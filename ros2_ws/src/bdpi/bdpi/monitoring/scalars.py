"""Curves for TensorBoard, through its own writer."""

import time
from pathlib import Path

from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.summary.writer.event_file_writer import EventFileWriter


class ScalarWriter(EventFileWriter):
    """Writes plain scalars, as PyTorch does, so that scripts which read those keep working."""

    def __init__(self, folder: Path) -> None:
        super().__init__(str(folder.resolve()), flush_secs=1)

    def add_scalar(self, tag: str, value: float, step: int) -> None:
        """Add one point to a curve."""
        summary = {"value": [{"tag": tag, "simple_value": value}]}
        self.add_event(Event(wall_time=time.time(), step=step, summary=summary))
