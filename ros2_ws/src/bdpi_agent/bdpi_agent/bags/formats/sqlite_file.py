"""Reading a rosbag2 SQLite file, without ever writing beside it.

`rosbags` reads nothing of a file that was cut off, misses the rows that wait in a `-wal` file, and
sorts by log time, which interleaves the parts before and after a clock reset.
tests/bags/test_libraries.py measures these losses.
"""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import IO

from bdpi_agent.bags.formats.common import Catalogue, Message, unpacked

MAGIC = b"SQLite format 3\0"


def read(file: Path, stream: IO[bytes], packed: bool, catalogue: Catalogue) -> Iterator[Message]:
    """Rows that wait in a `-wal` file are seen only by opening for writing, so a copy is opened."""
    journal, address = file.with_name(f"{file.name}-wal"), f"{file.absolute().as_uri()}?immutable=1"
    with ExitStack() as stack:
        if packed or (journal.exists() and journal.stat().st_size):
            copy = Path(stack.enter_context(tempfile.TemporaryDirectory()), "copy")
            if packed:
                with copy.open("wb") as target:
                    shutil.copyfileobj(stream, target)
            else:
                shutil.copyfile(file, copy)
                shutil.copyfile(journal, f"{copy}-wal")
            address = copy.as_uri()
        try:
            database = stack.enter_context(closing(sqlite3.connect(address, uri=True)))
            yield from _rows(database, catalogue)
        except (
            sqlite3.DatabaseError,
            KeyError,
            TypeError,
            AttributeError,
            ValueError,
            OverflowError,
        ):
            catalogue.damaged(file)


def _rows(database: sqlite3.Connection, catalogue: Catalogue) -> Iterator[Message]:
    database.execute("PRAGMA writable_schema = ON")  # or a file that was cut off does not open
    tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
    if not {("topics",), ("messages",)} <= set(tables):  # a view would be code to run
        raise sqlite3.DatabaseError
    listed = database.execute("SELECT id, name, type, serialization_format FROM topics")
    topics = {int(number): catalogue.topic(*rest) for number, *rest in listed}
    wanted = ", ".join(str(number) for number, topic in topics.items() if topic.wanted)
    data = f"CASE WHEN topic_id IN ({wanted}) THEN data END"  # so that images are never loaded
    rows = database.execute(f"SELECT topic_id, timestamp, {data} FROM messages ORDER BY rowid")
    for number, time, content in rows:
        topic, time = topics[number], int(time)
        topic.count, catalogue.end = topic.count + 1, time
        if content is not None:
            yield topic, time, unpacked(content)
