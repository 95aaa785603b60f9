"""The append-only log of experience, which is a run's truth."""

import json
import os
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from bdpi.networks.base import Array
from bdpi.preprocessing.spaces import Spaces
from bdpi.storage.archive import write_atomically

VERSION = 1
CHUNK_BYTES = 2**22
UNKNOWN_ENTROPY = -1.0
START = b"start"  # the outcome of a record that holds an episode's first image, and is no step


def record_dtype(spaces: Spaces) -> np.dtype[Any]:
    """A step of experience, with its origin, its outcome and a CRC-32 of all that."""
    extra = [("step_id", "<i8"), ("by", "S6"), ("entropy", "<f4"), ("outcome", "S13")]
    return np.dtype([*spaces.step_dtype.descr, *extra, ("crc", "<u4")])


class ExperienceLog:
    """One line of JSON, then records of a fixed size. Read it through before appending."""

    def __init__(self, path: Path, run_id: str, dtype: np.dtype[Any]) -> None:
        self.path, self.dtype = path, dtype
        header = {"bdpi_log": VERSION, "run": run_id, "record": dtype.descr}
        self._header = json.dumps(header).encode() + b"\n"
        self.count = 0
        self._file: int | None = None

    def create(self, steps: Array | None = None) -> None:
        """Begin the log, perhaps with steps from bags."""
        records = np.zeros(0 if steps is None else len(steps), self.dtype)
        if steps is not None:
            records[list(steps.dtype.names or ())], records["by"] = steps, "bag"
            records["entropy"] = UNKNOWN_ENTROPY
        records["crc"] = _checksums(records)
        write_atomically(self.path, self._header + records.tobytes())

    def read(self, at_least: int) -> Iterator[Array]:
        """Yield every record, a chunk at a time.

        A crash may leave part of a record or zeros at the end, past the `at_least` records that
        are known to be on the disk. Anything else that fails its check is damage.
        """
        size, self.count = self.dtype.itemsize, 0
        with self.path.open("rb") as file:
            if file.read(len(self._header)) != self._header:
                raise ValueError(f"{self.path} is damaged, or belongs to another run or release")
            while chunk := file.read(max(CHUNK_BYTES // size, 1) * size):
                records = np.frombuffer(chunk, self.dtype, len(chunk) // size)
                bad = np.flatnonzero(_checksums(records) != records["crc"])
                good = int(bad[0]) if len(bad) else len(records)
                self.count += good
                if good:
                    yield records[:good]
                if len(bad):
                    rest = chunk[(good + 1) * size - 1 :] + file.read()
                    if rest.strip(b"\0"):
                        raise ValueError(f"{self.path} is damaged at step {self.count + 1}")
        _require_length(self.path, self.count, at_least)

    def open(self) -> None:
        """Cut off what a crash left at the end, and get ready to append."""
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
                np.vstack([last, stored["next_obs"][:-1]]),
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


def open_log(path: Path, run_id: str, spaces: Spaces) -> ExperienceLog | ImageLog:
    """The kind of log that suits these spaces."""
    return (ImageLog if spaces.kind == "image" else ExperienceLog)(
        path, run_id, record_dtype(spaces)
    )


def _require_length(path: Path, count: int, at_least: int) -> None:
    if count < at_least:
        raise ValueError(f"{path} is damaged: it ends at step {count} of {at_least}")


def _checksums(records: Array) -> list[int]:
    data, size = records.tobytes(), records.itemsize
    return [zlib.crc32(data[at : at + size - 4]) for at in range(0, len(data), size)]
