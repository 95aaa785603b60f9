"""Walking a ROS 1 bag from its start, so that it needs no index.

`rosbags` reads nothing of a file that was cut off, as its index is at the end, and sorts by log
time, which interleaves the parts before and after a clock reset. tests/bags/test_libraries.py
measures these losses.
"""

import bz2
import io
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import lz4.frame

from bdpi_agent.bags.formats.common import LARGEST_RECORD, Catalogue, Message, Topic, take

MAGIC = b"#ROSBAG V2.0\n"
MESSAGE, CHUNK, CHUNK_INFO, CONNECTION = b"\2", b"\5", b"\6", b"\7"
UNPACKERS = {b"bz2": bz2.BZ2Decompressor, b"lz4": lz4.frame.LZ4FrameDecompressor}


def read(file: Path, stream: IO[bytes], _: bool, catalogue: Catalogue) -> Iterator[Message]:
    """The chunk that a recorder had open says that it is empty, and its records follow bare."""
    stream.read(len(MAGIC))
    topics: dict[bytes, Topic] = {}
    closed = False

    def walk(source: IO[bytes], in_chunk: bool) -> Iterator[Message]:
        nonlocal closed
        while size := source.read(4):
            header = _fields(_block(source, size))
            if header["op"] == CHUNK and not in_chunk:
                packed = take(source, int.from_bytes(source.read(4), "little"))
                if unpacker := UNPACKERS.get(header["compression"]):
                    limit = min(int.from_bytes(header["size"], "little"), LARGEST_RECORD)
                    packed = unpacker().decompress(packed, limit)
                if len(packed) != int.from_bytes(header["size"], "little"):
                    catalogue.damaged(file)
                yield from walk(io.BytesIO(packed), in_chunk=True)
                continue
            data = _block(source, source.read(4))
            if header["op"] == MESSAGE:
                seconds, nanos = struct.unpack("<II", header["time"])
                topic, time = topics[header["conn"]], seconds * 10**9 + nanos
                topic.count, catalogue.end = topic.count + 1, time
                if topic.wanted:
                    yield topic, time, data
            elif header["op"] == CONNECTION:
                name, kind = header["topic"].decode(), _fields(data)["type"].decode()
                topics[header["conn"]] = catalogue.topic(name, kind, "ros1")
            elif header["op"] == CHUNK_INFO:  # which a recorder writes last
                closed = True

    try:
        yield from walk(stream, in_chunk=False)
    except (KeyError, ValueError, OSError, RuntimeError, struct.error) as error:
        raise EOFError from error
    if not closed and any(topic.count for topic in topics.values()):
        raise EOFError


def _block(source: IO[bytes], size: bytes) -> bytes:
    (length,) = struct.unpack("<I", size)
    if len(block := take(source, length)) < length:
        raise EOFError
    return block


def _fields(block: bytes) -> dict[str, bytes]:
    fields, end = {}, 0
    while end < len(block):
        start = end + 4
        end = start + int.from_bytes(block[end:start], "little")
        name, _, value = block[start:end].partition(b"=")
        fields[name.decode()] = value
    return fields
