"""Walking an MCAP file from its start, so that it needs no index and no end.

`mcap` parses the chunks, schemas and channels. Its `StreamReader` is not used, because it drops
every whole message of a chunk that was cut off, stops for good at a damaged chunk, and unpacks a
chunk of any size. tests/bags/test_libraries.py measures these losses.
"""

import io
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import lz4.frame
from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.records import Channel, Chunk, Schema

from bdpi_agent.bags.formats.common import (
    LARGEST_RECORD,
    Catalogue,
    Message,
    Topic,
    take,
    unpacked,
    unzstd,
)

MAGIC = b"\x89MCAP0\r\n"
RECORD, MESSAGE = struct.Struct("<BQ"), struct.Struct("<H4xQ8x")
BAD = (struct.error, McapError, KeyError, ValueError, RuntimeError, OverflowError)
_MESSAGE = int(Opcode.MESSAGE)


def read(file: Path, stream: IO[bytes], _: bool, catalogue: Catalogue) -> Iterator[Message]:
    """A chunk that is damaged is passed over."""
    records = _Records(catalogue)
    stream.read(len(MAGIC))
    while len(head := stream.read(RECORD.size)) == RECORD.size and head[0]:
        opcode, size = RECORD.unpack(head)
        if opcode == Opcode.FOOTER:
            return
        body = take(stream, size)
        try:
            if opcode == Opcode.CHUNK:
                yield from records.walk(_unpack_chunk(body, whole=len(body) == size))
            elif opcode in (Opcode.SCHEMA, Opcode.CHANNEL, Opcode.MESSAGE):
                yield from records.walk(head + body)
        except BAD:
            catalogue.damaged(file)
    raise EOFError


def _unpack_chunk(body: bytes, whole: bool) -> bytes:
    chunk = Chunk.read(ReadDataStream(io.BytesIO(body)))
    data, size, crc = chunk.data, chunk.uncompressed_size, chunk.uncompressed_crc
    if size > LARGEST_RECORD:
        raise ValueError("chunk too large")
    if chunk.compression == "zstd":
        data = unzstd(io.BytesIO(data)).read(size)
    elif chunk.compression == "lz4":
        data = lz4.frame.LZ4FrameDecompressor().decompress(data, size)
    if whole and (len(data) != size or (crc and zlib.crc32(data) != crc)):
        raise ValueError("chunk damaged")
    return data


class _Records:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._schemas: dict[int, str] = {}
        self._channels: dict[int, Topic] = {}

    def walk(self, data: bytes) -> Iterator[Message]:
        end, total, channels = 0, len(data), self._channels
        while end + RECORD.size <= total:
            opcode, size = RECORD.unpack_from(data, end)
            start = end + RECORD.size
            if (end := start + size) > total:
                return
            if opcode == _MESSAGE:
                channel, time = MESSAGE.unpack_from(data, start)
                topic = channels[channel]
                topic.count, self._catalogue.end = topic.count + 1, time
                if topic.wanted:
                    yield topic, time, unpacked(data[start + MESSAGE.size : end])
            elif opcode == Opcode.SCHEMA:
                schema = Schema.read(ReadDataStream(io.BytesIO(data[start:end])))
                self._schemas[schema.id] = schema.name
            elif opcode == Opcode.CHANNEL:
                new = Channel.read(ReadDataStream(io.BytesIO(data[start:end])))
                kind = self._schemas.get(new.schema_id, "")
                channels[new.id] = self._catalogue.topic(new.topic, kind, new.message_encoding)
