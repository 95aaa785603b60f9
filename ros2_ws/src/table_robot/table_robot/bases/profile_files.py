"""Finding and reading a base's profile. Launch files use this, so it needs only PyYAML."""

from pathlib import Path
from typing import Any

from table_robot.settings import yaml_files

SHIPPED = Path(__file__).with_name("profiles")


def read_profile(name: str | None) -> dict[str, Any]:
    """A profile's values, over those of the shipped profile that it `extends`."""
    names = sorted(file.stem for file in SHIPPED.glob("*.yaml"))
    if not name:
        raise ValueError(f"give a base: a YAML file, or one of {', '.join(names)}")
    own = yaml_files.read(yaml_files.find(name, SHIPPED, "base"))
    if "extends" not in own:
        return own
    if (parent := own.pop("extends")) not in names:
        raise ValueError(f"{name}: extends should be one of {', '.join(names)}")
    merged = read_profile(parent)
    for key, value in own.items():
        both = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = merged[key] | value if both else value
    return merged
