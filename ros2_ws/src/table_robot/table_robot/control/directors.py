"""Choosing between practice and service, for the simulator and the driver alike."""

from collections.abc import Callable

import numpy as np

from table_robot.control.practice import Practice
from table_robot.control.room_body import RoomBody
from table_robot.control.serving import DockServer


def direct(
    body: RoomBody,
    clock: Callable[[], float],
    serve: bool,
    dock: str | None,
    rng: np.random.Generator,
) -> Practice | DockServer:
    """Give a body the director that the options `serve` and `dock` ask for."""
    if serve and dock is not None:
        raise ValueError("dock chooses where to practise: a serving robot is told with `bdpi dock`")
    return DockServer(body, clock) if serve else Practice(body, rng, dock)
