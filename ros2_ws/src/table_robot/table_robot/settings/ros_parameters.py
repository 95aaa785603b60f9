"""Reading ROS parameters without ROS. Launch files use this, so it needs nothing but PyYAML."""

import itertools
from collections.abc import Iterator
from typing import Any

from table_robot.settings import yaml_files

SECTION = "ros__parameters"
ANY_NODE = ("*", "**")


def in_file(path: str) -> Iterator[tuple[str, str, Any]]:
    """Each parameter's node (without its namespace), dotted name and value."""
    for key, value in _leaves(yaml_files.read(path), ()):
        if SECTION not in key[1:-1]:
            raise ValueError(f"{path}: {'.'.join(key)!r} is not under `NODE: {SECTION}:`")
        at = key.index(SECTION, 1)
        yield key[at - 1].rpartition("/")[2], ".".join(key[at + 1 :]), value


def in_arguments(arguments: list[str], node: str, name: str) -> Any:
    """The last value that a node's command line gives to a parameter, or None."""
    found = []
    for flag, word in itertools.pairwise(arguments):
        if flag == "--params-file":
            found += [v for n, key, v in in_file(word) if key == name and n in (*ANY_NODE, node)]
        elif flag in ("-p", "--param"):
            key, _, value = word.partition(":=")
            if key in (name, f"{node}:{name}"):
                found.append(yaml_files.parse(f"value: {value}", name)["value"])
    return found[-1] if found else None


def _leaves(content: Any, key: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(content, dict):
        for name, value in content.items():
            yield from _leaves(value, (*key, name))
    elif content != "" or key[-1] != SECTION:
        yield key, content
