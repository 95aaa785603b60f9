"""Finding and reading a base's profile. Launch files use this, so it needs only PyYAML."""

from pathlib import Path
from typing import Any

from table_robot.settings import yaml_files

SHIPPED = Path(__file__).with_name("profiles")


def read_profile(name: str | None, in_room: bool = False) -> dict[str, Any]:
    """A profile's values, over those of the shipped profile that it `extends`.

    For a room task, each file's `in_rooms` is laid over that file's other values.
    """
    names = sorted(file.stem for file in SHIPPED.glob("*.yaml"))
    if not name:
        raise ValueError(f"give a base: a YAML file, or one of {', '.join(names)}")
    own = yaml_files.read(yaml_files.find(name, SHIPPED, "base"))
    if not isinstance(changes := own.pop("in_rooms", {}), dict):
        raise ValueError(f"{name}: in_rooms should hold keys of a profile")
    own = yaml_files.merged(own, changes) if in_room else own
    if "extends" not in own:
        return own
    if (parent := own.pop("extends")) not in names:
        raise ValueError(f"{name}: extends should be one of {', '.join(names)}")
    return yaml_files.merged(read_profile(parent, in_room), own)
