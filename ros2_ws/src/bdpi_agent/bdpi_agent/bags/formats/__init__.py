"""The messages of a bag, in the order in which they were written.

`metadata.yaml` is never trusted: the storage files say all that is needed. Each reader's
docstring says what it recovers that the `mcap` and `rosbags` libraries lose.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from bdpi_agent.bags.formats import mcap_file, ros1_file, sqlite_file
from bdpi_agent.bags.formats.common import ZSTD_MAGIC, Catalogue, Message, unzstd, without_zeros

READERS = {
    mcap_file.MAGIC: mcap_file.read,
    ros1_file.MAGIC: ros1_file.read,
    sqlite_file.MAGIC: sqlite_file.read,
}
STORAGE = re.compile(r"[^.].*\.(mcap|db3|bag)(\.zstd|\.active)?")


def storage_files(path: Path) -> list[Path]:
    """The files of a bag, in order. `path` is a file, a bag folder or a run folder."""
    if not path.exists():
        raise ValueError(f"{path}: no such bag")
    if path.name == "metadata.yaml":
        path = path.parent
    if not path.is_dir():
        return [path]
    names = {file.name for file in path.iterdir() if STORAGE.fullmatch(file.name)}
    names -= {f"{name}.zstd" for name in names}  # a collector leaves both
    if not names and (path / "bag").is_dir():
        return storage_files(path / "bag")
    if not names:
        raise ValueError(f"{path} is no bag: it holds no .mcap, .db3 or .bag file")
    if len({re.sub(r"(_\d+)?\.(mcap|db3|bag).*$", "", name) for name in names}) > 1:
        listed = ", ".join(sorted(names)[:5])
        raise ValueError(f"{path} holds several bags ({listed}): name the files themselves")
    numbers = {name: [int(digits) for digits in re.findall(r"\d+", name)] for name in names}
    return [path / name for name in sorted(names, key=numbers.__getitem__)]


def messages(path: str | Path, catalogue: Catalogue) -> Iterator[Message]:
    """Yield the messages that the catalogue wants. It learns of all topics, and of any damage."""
    if not path:
        raise ValueError("give a bag")
    files = storage_files(Path(path).expanduser())
    for file in files:
        with file.open("rb") as opened:
            raw = without_zeros(opened)
            packed = raw.peek(4)[:4] == ZSTD_MAGIC
            stream = unzstd(raw) if packed else raw
            try:
                head = stream.peek(16)
                reader = next((r for magic, r in READERS.items() if head.startswith(magic)), None)
                if reader:
                    yield from reader(file, stream, packed, catalogue)
                elif len(files) == 1:
                    raise ValueError(f"{file} is no bag: it is neither MCAP, SQLite nor ROS 1")
                else:
                    catalogue.damaged(file)
            except EOFError:
                catalogue.damaged(file)
