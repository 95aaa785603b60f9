"""Options from a ROS parameter file."""

import difflib
from collections.abc import Sequence
from typing import Any

from table_robot.settings import ros_parameters


def read_params(path: str, nodes: Sequence[str]) -> dict[str, Any]:
    """The parameters for these nodes or for all, in whatever namespace, with dotted keys."""
    found: dict[str, Any] = {}
    sections = 0
    for node, name, value in ros_parameters.in_file(path):
        if node in (*ros_parameters.ANY_NODE, *nodes):
            sections += 1
            if name != "use_sim_time" and found.setdefault(name, value) != value:
                raise ValueError(f"{path}: {name} is given twice, with different values")
        elif near := difflib.get_close_matches(node.lower(), nodes, 1, 0.75):
            raise ValueError(f"{path}: there is no node {node!r}; is {near[0]!r} meant?")
    if not sections:
        raise ValueError(f"{path}: no parameters for {', '.join(nodes)} or /**")
    return found
