"""What a body is doing and why: the JSON on its topic `state`."""

from typing import Literal

from pydantic import BaseModel


class BodyState(BaseModel):
    """Readers pass over keys that they do not know."""

    server: str  # a random name for this start of the body
    armed: bool
    reason: str = ""  # of the fault, if it is not armed
    detail: str = ""
    activity: Literal["stopped", "idle", "docking", "returning"]
    why: str = ""  # held, no_scan, guard, late, person, planning or waiting
    by: str = "none"  # who chose the newest step
    dock: str = ""  # the one that it is going to
    goal: tuple[float, float, float] | None = None
    docked: str | None = None  # the dock in which a serving robot rests
    error: str = ""  # of the newest request
    serving: bool = False
    latency: float = 0.0  # seconds that a body in a room allows for
    simulated: bool = False
    realtime: bool = True  # false for a simulator in lock step
    pace: float | None = None  # simulated seconds in a second; None for as many as can be
