"""What the readers of the three containers share."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import zstandard

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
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

    def topic(self, name: str, kind: str, encoding: str) -> Topic:
        """The one entry for this name and type. Types are named as in ROS 2."""
        kind = kind.replace("/", "/msg/") if kind.count("/") == 1 else kind
        wanted = encoding in ("cdr", "ros1") and bool(self._wants(name, kind))
        return self.topics.setdefault((name, kind), Topic(name, kind, encoding == "ros1", wanted))

    def damaged(self, file: Path) -> None:
        """Note that part of a file could not be read."""
        warning = f"{file.name} is cut off or damaged; what is whole in it was read"
        if warning not in self.warnings:
            self.warnings.append(warning)


def unzstd(stream: IO[bytes]) -> Any:
    """The stream, unpacked as it is read."""
    reader: Any = zstandard.ZstdDecompressor().stream_reader(stream, read_across_frames=True)
    return io.BufferedReader(reader)


def unpacked(data: bytes) -> bytes:
    """A message, which rosbag2 may have compressed by itself. No CDR begins with these bytes."""
    if not data.startswith(ZSTD_MAGIC):
        return data
    try:
        return unzstd(io.BytesIO(data)).read(2**24)
    except zstandard.ZstdError:
        return b""


def take(stream: IO[bytes], size: int) -> bytes:
    """So many bytes, or as many as the file still has."""
    if size > LARGEST_RECORD:
        raise EOFError
    return stream.read(size)
