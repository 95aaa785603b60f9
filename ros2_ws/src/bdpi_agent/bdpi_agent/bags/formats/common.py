"""What the readers of the three containers share."""

import io
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import zstandard

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
BLOCK = 2**17
LARGEST_RECORD = 2**29  # bytes, packed or unpacked


@dataclass(eq=False)
class Topic:
    """All channels of one name and type."""

    name: str
    type: str
    ros1: bool
    wanted: bool
    count: int = 0


Message = tuple[Topic, int, bytes]  # with its log time, in ns


class Catalogue:
    """The topics that have been met. `wants` says, by name and type, whose messages to yield."""

    def __init__(self, wants: Callable[[str, str], object]) -> None:
        self._wants = wants
        self.topics: dict[tuple[str, str], Topic] = {}
        self.warnings: list[str] = []
        self.end: int | None = 0  # the last message's log time; None if damage follows it

    def topic(self, name: str, kind: str, encoding: str) -> Topic:
        """The one entry for this name and type. Types are named as in ROS 2."""
        kind = kind.replace("/", "/msg/") if kind.count("/") == 1 else kind
        wanted = encoding in ("cdr", "ros1") and bool(self._wants(name, kind))
        return self.topics.setdefault((name, kind), Topic(name, kind, encoding == "ros1", wanted))

    def damaged(self, file: Path) -> None:
        """Note that part of a file could not be read."""
        self.end = None
        warning = f"{file.name} is cut off or damaged; what is whole in it was read"
        if warning not in self.warnings:
            self.warnings.append(warning)


class _Until(io.RawIOBase):
    """A stream that ends after so many bytes, or where it can no longer be unpacked."""

    def __init__(self, source: Any, size: int = sys.maxsize) -> None:
        self._source, self._left = source, size

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            count = self._source.readinto(memoryview(buffer)[: min(self._left, BLOCK)])
        except zstandard.ZstdError:
            count = self._left = 0
        self._left -= count
        return count


def unzstd(stream: IO[bytes]) -> Any:
    """The stream, unpacked as it is read."""
    return io.BufferedReader(
        _Until(zstandard.ZstdDecompressor().stream_reader(stream, read_across_frames=True))
    )


def without_zeros(file: IO[bytes]) -> Any:
    """The file, less the zeros that a loss of power may leave at its end."""
    size = end = file.seek(0, io.SEEK_END)
    while end:
        start = file.seek(max(end - BLOCK, 0))
        end = start + len(file.read(end - start).rstrip(b"\0"))
        if end > start:
            break
    file.seek(0)
    return io.BufferedReader(
        _Until(file, end if size - end > 8 else size)
    )  # a last number has some


def unpacked(data: bytes) -> bytes:
    """A message, which rosbag2 may have compressed by itself. No CDR begins with these bytes."""
    if not data.startswith(ZSTD_MAGIC):
        return data
    return unzstd(io.BytesIO(data)).read(2**24)


def take(stream: IO[bytes], size: int) -> bytes:
    """So many bytes, or as many as the file still has."""
    if size > LARGEST_RECORD:
        raise EOFError
    return stream.read(size)
