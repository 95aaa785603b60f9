"""Writing a rosbag2 folder of MCAP files that outlasts a crash and a full disk."""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from mcap.exceptions import McapError
from mcap.reader import make_reader
from mcap.writer import Writer

from bdpi_agent.bags import decoding
from bdpi_agent.bags.formats import mcap_file, messages
from bdpi_agent.bags.formats.common import Catalogue
from bdpi_agent.bags.metadata import Part, type_and_qos, write_metadata

FLUSHES_A_FILE = 3600  # as a file's index is kept in memory
Entry = tuple[str, int, bytes]  # a topic's full name, the log time and CDR


class _File:
    """One MCAP file. Its bytes reach the disk a whole flush at a time, or not at all."""

    def __init__(self, path: Path) -> None:
        self._path, self._pending, self._size = path, bytearray(), 0
        self._channels: dict[str, int] = {}
        self._writer = Writer(self)  # type: ignore[arg-type]
        self._writer.start("ros2")
        self.part, self.flushes = Part(path.name, 0, 0, Counter()), 0

    def add(self, entries: Iterable[Entry]) -> None:
        start, end, counts = self.part.start, self.part.end, self.part.counts.copy()
        for topic, end, data in entries:
            if topic not in self._channels:
                kind, qos = type_and_qos(topic)
                definition = decoding.typestore().generate_msgdef(kind, ros_version=2)[0]
                schema = self._writer.register_schema(kind, "ros2msg", definition.encode())
                metadata = {"offered_qos_profiles": qos}
                self._channels[topic] = self._writer.register_channel(
                    topic, "cdr", schema, metadata
                )
            self._writer.add_message(self._channels[topic], end, data, end)
            start, counts[topic] = start or end, counts[topic] + 1
        self._writer.flush()
        self.part, self.flushes = Part(self.part.name, start, end, counts), self.flushes + 1

    def finish(self) -> None:
        self._writer.finish()
        self.flush()

    def write(self, data: bytes) -> None:
        self._pending += data

    def tell(self) -> int:
        return self._size + len(self._pending)

    def flush(self) -> None:
        try:
            with self._path.open("ab") as file:
                file.write(self._pending)
                file.flush()
                os.fsync(file.fileno())
        except OSError:
            if self._size:
                os.truncate(self._path, self._size)
            else:
                self._path.unlink(missing_ok=True)
            raise
        self._size, self._pending = self.tell(), bytearray()


class BagWriter:
    """Adds files to the folder. One that a crash left without its index is completed first."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        numbers = [p.stem.removeprefix("bag_") for p in folder.glob("bag_*.mcap")]
        present = sorted(int(number) for number in numbers if number.isdecimal())
        self._folder, self._next = folder, max(present, default=-1) + 1
        self._parts = [part for n in present if (part := _survey(folder / f"bag_{n}.mcap"))]
        self._file: _File | None = None
        self.end = max((part.end for part in self._parts), default=0)

    def add(self, entries: list[Entry]) -> None:
        """Put messages on the disk. Their times must not fall."""
        if not self._file:
            self._file, self._next = _File(self._folder / f"bag_{self._next}.mcap"), self._next + 1
        self._file.add(entries)
        if self._file.flushes >= FLUSHES_A_FILE:
            self.close()
        self._describe()

    def close(self) -> None:
        """Complete the open file."""
        if self._file:
            self._file.finish()
            self._parts, self._file = [*self._parts, self._file.part], None
        self._describe()

    def _describe(self) -> None:
        if parts := self._parts + ([self._file.part] if self._file else []):
            write_metadata(self._folder, parts)


def _survey(path: Path) -> Part | None:
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - len(mcap_file.MAGIC), 1))
        if file.read() != mcap_file.MAGIC:
            return _complete(path)
        file.seek(0)
        try:
            summary = make_reader(file).get_summary()
        except (McapError, *mcap_file.BAD) as error:
            raise ValueError(f"{path} is damaged: {error}") from error
    if not (summary and (statistics := summary.statistics)):
        raise ValueError(f"{path} is damaged: it has no summary")
    counts = Counter(
        {summary.channels[c].topic: n for c, n in statistics.channel_message_counts.items()}
    )
    return Part(path.name, statistics.message_start_time, statistics.message_end_time, counts)


def _complete(path: Path) -> Part | None:
    if path.stat().st_size <= len(mcap_file.MAGIC):
        path.unlink()
        return None
    draft = path.with_name(f".{path.name}.part")
    draft.unlink(missing_ok=True)
    file = _File(draft)
    file.add(
        (topic.name, time, data) for topic, time, data in messages(path, Catalogue(lambda *_: True))
    )
    file.finish()
    draft.replace(path)
    return file.part._replace(name=path.name) if file.part.counts else None
