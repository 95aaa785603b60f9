"""The append-only log of experience, which is a run's truth."""

import itertools
import json
import os
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from bdpi.networks.base import Array
from bdpi.preprocessing.spaces import Spaces
from bdpi.storage import archive, state
from bdpi.storage.archive import write_atomically
from bdpi_agent.runs import layout
from bdpi_agent.runs.identity import stored_task
from table_robot.task.file import AnyTask
from table_robot.task.room import RoomTask

VERSION = 2
CHUNK_BYTES = 2**22
UNKNOWN_ENTROPY = -1.0
START = b"start"  # the outcome of a record that holds an episode's first image, and is no step
FORMAT_1_LACKS = {"success", "failure", "stream", "masked", "next_masked", "pose"}
ROOM_FIELDS = {  # of the result that ended the step
    "dock": ("<U64",),
    "goal": ("<f4", (3,)),
    "velocity": ("<f4", (2,)),
    "commanded": ("<f4", (2,)),
    "braked": ("?",),
    "seconds_to_go": ("<f4",),
}


def record_dtype(spaces: Spaces, task: AnyTask | None) -> np.dtype[Any]:
    """A step of experience with its origin, its outcome, a docking task's pose, and a CRC-32."""
    extra = [("step_id", "<i8"), ("by", "S6"), ("entropy", "<f4"), ("outcome", "S13")]
    pose = [("pose", "<f4", (3,))] * bool(task)
    room = [(name, *kind) for name, kind in ROOM_FIELDS.items()] * isinstance(task, RoomTask)
    policy = [("policy", "<i4")] * bool(room)
    return np.dtype([*spaces.step_dtype.descr, *extra, *pose, *room, *policy, ("crc", "<u4")])


class ExperienceLog:
    """One line of JSON, then records of a fixed size. Read it through before appending.

    A log of format 1 reads as one of the present format, and `open` writes it anew as such.
    """

    def __init__(self, path: Path, run_id: str, dtype: np.dtype[Any]) -> None:
        self.path, self.dtype, self._run_id = path, dtype, run_id
        self._header = self._header_of(VERSION, dtype)
        self.count, self._outdated = 0, False
        self._file: int | None = None

    def create(self, steps: Array | None = None) -> None:
        """Begin the log, perhaps with steps from bags."""
        records = np.zeros(0 if steps is None else len(steps), self.dtype)
        if steps is not None:
            records[list(steps.dtype.names or ())], records["by"] = steps, "bag"
            records["entropy"], records["pose"] = UNKNOWN_ENTROPY, np.nan
        records["crc"] = _checksums(records)
        write_atomically(self.path, self._header + records.tobytes())

    def read(self, at_least: int) -> Iterator[Array]:
        """Yield every record, a chunk at a time.

        A crash may leave part of a record or zeros at the end, past the `at_least` records that
        are known to be on the disk. Anything else that fails its check is damage.
        """
        with self.path.open("rb") as file:
            dtype = self._stored_dtype(file.readline(2 * len(self._header)))
            size, self.count, self._outdated = dtype.itemsize, 0, dtype != self.dtype
            while chunk := file.read(max(CHUNK_BYTES // size, 1) * size):
                records = np.frombuffer(chunk, dtype, len(chunk) // size)
                bad = np.flatnonzero(_checksums(records) != records["crc"])
                good = int(bad[0]) if len(bad) else len(records)
                self.count += good
                if good:
                    yield self._migrated(records[:good]) if self._outdated else records[:good]
                if len(bad):
                    rest = chunk[(good + 1) * size - 1 :] + file.read()
                    if rest.strip(b"\0"):
                        raise ValueError(f"{self.path} is damaged at step {self.count + 1}")
        _require_length(self.path, self.count, at_least)

    def open(self) -> None:
        """Cut off what a crash left at the end, and get ready to append."""
        if self._outdated:
            chunks = (records.tobytes() for records in self.read(self.count))
            write_atomically(self.path, itertools.chain([self._header], chunks))
        self._file = os.open(self.path, os.O_WRONLY | os.O_APPEND)
        os.ftruncate(self._file, len(self._header) + self.count * self.dtype.itemsize)

    def append(self, records: Array) -> None:
        """Hand records to the operating system at once, where they outlive this process."""
        assert self._file is not None
        records["crc"] = _checksums(records)
        data = records.tobytes()
        try:
            while data:
                data = data[os.write(self._file, data) :]
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(self.path)) from error
        self.count += len(records)

    def sync(self) -> None:
        """Wait until all records would outlive a loss of power."""
        assert self._file is not None
        os.fsync(self._file)

    def close(self) -> None:
        """Let go of the file."""
        if self._file is not None:
            os.close(self._file)
            self._file = None

    def _header_of(self, version: int, dtype: np.dtype[Any]) -> bytes:
        header = {"bdpi_log": version, "run": self._run_id, "record": dtype.descr}
        return json.dumps(header).encode() + b"\n"

    def _stored_dtype(self, header: bytes) -> np.dtype[Any]:
        """Format 1 lacks some fields, and keeps all vectors as float32."""
        single: list[Any] = [
            (name, "<f4" if name.endswith("obs") and kind == "<f8" else kind, *shape)
            for name, kind, *shape in self.dtype.descr
        ]
        first = [field for field in single if field[0] not in FORMAT_1_LACKS]
        for version, dtype in ((VERSION, self.dtype), (1, np.dtype(first))):
            if header == self._header_of(version, dtype):
                return dtype
        raise ValueError(f"{self.path} is damaged, or belongs to another run or release")

    def _migrated(self, old: Array) -> Array:
        """In format 1, a docking task's observation is its pose, and its outcome tells success."""
        records = np.zeros(len(old), self.dtype)
        records[list(old.dtype.names or ())] = old
        if "pose" in (self.dtype.names or ()):
            records["pose"], records["success"] = old["next_obs"], old["outcome"] == b"docked"
            records["failure"] = np.isin(old["outcome"], (b"out_of_bounds", b"timeout"))
        records["crc"] = _checksums(records)
        return records


class ImageLog:
    """Keeps each image once: a record has no `obs`, which is the `next_obs` of the one before."""

    def __init__(self, path: Path, run_id: str, dtype: np.dtype[Any]) -> None:
        self._log = ExperienceLog(path, run_id, np.dtype(dtype.descr[1:]))
        self._shared = list(self._log.dtype.names or ())
        self.dtype, self.count = dtype, 0
        self.create, self.open = self._log.create, self._log.open
        self.sync, self.close = self._log.sync, self._log.close

    def read(self, at_least: int) -> Iterator[Array]:
        """Yield every step whole, a chunk at a time."""
        self.count, last = 0, np.zeros(1, self.dtype)["obs"]
        for stored in self._log.read(0):
            records = np.zeros(len(stored), self.dtype)
            records[self._shared] = stored
            records["obs"], last = (
                np.concatenate([last, stored["next_obs"][:-1]]),
                stored["next_obs"][-1:],
            )
            if len(records := records[records["outcome"] != START]):
                self.count += len(records)
                yield records
        _require_length(self._log.path, self.count, at_least)

    def append(self, records: Array) -> None:
        """As `ExperienceLog.append`."""
        stored = records[self._shared].astype(self._log.dtype)
        starts = np.zeros(records["first"].sum(), stored.dtype)
        starts["next_obs"], starts["outcome"] = records["obs"][records["first"]], START
        self._log.append(np.insert(stored, np.flatnonzero(records["first"]), starts))
        self.count += len(records)


def open_log(
    path: Path, run_id: str, spaces: Spaces, task: AnyTask | None
) -> ExperienceLog | ImageLog:
    """The kind of log that suits these spaces."""
    kind = ImageLog if spaces.image else ExperienceLog
    return kind(path, run_id, record_dtype(spaces, task))


def read_log(folder: Path) -> Iterator[Array]:
    """The records of a run that may be under way, a chunk at a time."""
    stored = archive.read(folder)
    run, spaces = stored.about["run"], state.stored_spaces(stored)
    return open_log(folder / layout.LOG, run["id"], spaces, stored_task(stored)).read(0)


def _require_length(path: Path, count: int, at_least: int) -> None:
    if count < at_least:
        raise ValueError(f"{path} is damaged: it ends at step {count} of {at_least}")


def _checksums(records: Array) -> list[int]:
    data, size = records.tobytes(), records.itemsize
    return [zlib.crc32(data[at : at + size - 4]) for at in range(0, len(data), size)]
