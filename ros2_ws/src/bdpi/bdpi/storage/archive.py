"""The file that holds a model or a checkpoint: safetensors, with a description and a checksum."""

import hashlib
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy

from bdpi.networks.base import Array
from bdpi.storage.migrations import MIGRATIONS

VERSION = 2
NAME_IN_FOLDER = "checkpoint.safetensors"


class Archive(NamedTuple):
    """Named arrays, and a description that is stored as JSON."""

    arrays: dict[str, Array]
    about: dict[str, Any]


def locate(path: str | os.PathLike[str]) -> Path:
    """The file that `path` means: itself, or the checkpoint in that folder."""
    path = Path(path).expanduser()
    return path / NAME_IN_FOLDER if path.is_dir() else path


def write_atomically(path: Path, content: bytes | Iterable[bytes]) -> None:
    """Replace a file so that a crash at any moment leaves the old one or the new one."""
    draft = path.with_name(f".{path.name}.part")
    try:
        with draft.open("wb") as file:
            file.writelines([content] if isinstance(content, bytes) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write(path: str | os.PathLike[str], archive: Archive) -> None:
    """Store an archive."""
    arrays = {name: np.ascontiguousarray(array) for name, array in archive.arrays.items()}
    about = json.dumps(archive.about)
    metadata = {"bdpi": str(VERSION), "about": about, "sha256": _checksum(arrays, about)}
    file = locate(path)
    file.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(file, safetensors.numpy.save(arrays, metadata))


def read(path: str | os.PathLike[str]) -> Archive:
    """Load an archive of any released format, or say by name why it cannot be trusted."""
    file = locate(path)
    if not file.is_file():
        raise FileNotFoundError(f"{file}: no such model or checkpoint")
    try:
        with safetensors.safe_open(file, "numpy") as stored:
            metadata = stored.metadata() or {}
            if "bdpi" not in metadata:
                raise ValueError(f"{file} is damaged, or is not a BDPI model")
            arrays = {name: stored.get_tensor(name) for name in stored.keys()}  # noqa: SIM118
    except (safetensors.SafetensorError, TypeError) as error:
        raise ValueError(f"{file} is damaged, or is not a BDPI model: {error}") from error
    if metadata["bdpi"] not in map(str, (*MIGRATIONS, VERSION)):
        raise ValueError(
            f"{file} has format {metadata['bdpi']}; this release reads up to {VERSION}"
        )
    version = int(metadata["bdpi"])
    if metadata.get("sha256") != _checksum(arrays, metadata.get("about", "")):
        raise ValueError(f"{file} is damaged: its checksum does not match")
    about = json.loads(metadata["about"])
    for older in range(version, VERSION):
        MIGRATIONS[older](arrays, about)
    return Archive(arrays, about)


def is_checkpoint(path: str | os.PathLike[str]) -> bool:
    """Whether a run would need this file to go on, unlike a model."""
    try:
        with safetensors.safe_open(locate(path), "numpy") as stored:
            return "training" in json.loads((stored.metadata() or {}).get("about", "{}"))
    except (safetensors.SafetensorError, OSError, ValueError):
        return False


def _checksum(arrays: dict[str, Array], about: str) -> str:
    digest = hashlib.sha256(about.encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name}{array.dtype.str}{array.shape}".encode())
        digest.update(array.tobytes())
    return digest.hexdigest()
