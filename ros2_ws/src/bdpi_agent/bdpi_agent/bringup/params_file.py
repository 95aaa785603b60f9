"""Options from a ROS parameter file."""

import difflib
from collections.abc import Iterator, Sequence
from typing import Any

from table_robot.settings import yaml_files

SECTION = "ros__parameters"


def read_params(path: str, nodes: Sequence[str]) -> dict[str, Any]:
    """The parameters for these nodes or for all, in whatever namespace, with dotted keys."""
    found: dict[str, Any] = {}
    sections = 0
    for key, value in _leaves(yaml_files.read(path), ()):
        if SECTION not in key[1:-1]:
            raise ValueError(f"{path}: {'.'.join(key)!r} is not under `NODE: {SECTION}:`")
        at = key.index(SECTION, 1)
        node, name = key[at - 1].rpartition("/")[2], ".".join(key[at + 1 :])
        if node in ("*", "**", *nodes):
            sections += 1
            if name != "use_sim_time" and found.setdefault(name, value) != value:
                raise ValueError(f"{path}: {name} is given twice, with different values")
        elif near := difflib.get_close_matches(node.lower(), nodes, 1, 0.75):
            raise ValueError(f"{path}: there is no node {node!r}; is {near[0]!r} meant?")
    if not sections:
        raise ValueError(f"{path}: no parameters for {', '.join(nodes)} or /**")
    return found


def _leaves(content: Any, key: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(content, dict):
        for name, value in content.items():
            yield from _leaves(value, (*key, name))
    elif content != "" or key[-1] != SECTION:
        yield key, content
