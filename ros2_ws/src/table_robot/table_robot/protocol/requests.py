"""Asking a body to dock, to undock and the like, as JSON in plain strings.

A client repeats its `Ask` until the reply says that it is done, and silence cancels it. It names
one start of the body, so a body that restarts resumes nothing.
"""

from dataclasses import dataclass
from enum import Enum
from typing import Any

from pydantic import Field

from table_robot.settings.validation import Strict

REPEAT_EVERY = 0.1  # seconds
LONGEST = 1_000_000  # characters
NOT_SERVING = "start the robot with --serve and a task in a room"


class Error(str, Enum):
    """Why a request has failed."""

    UNKNOWN_DOCK = "unknown_dock"
    TOO_FAR = "too_far"
    BLOCKED = "blocked"
    NO_CONTACT = "no_contact"
    NOT_DETECTED = "not_detected"
    TIMEOUT = "timeout"
    STOPPED = "stopped"
    CANCELLED = "cancelled"
    REPLACED = "replaced"
    NOT_SERVING = "not_serving"
    BAD_REQUEST = "bad_request"


class Ask(Strict):
    """A message on `requests`."""

    id: str = Field(min_length=1, max_length=64)
    server: str  # as in the body's `state`
    do: str
    dock: str = Field("", max_length=256)
    args: dict[str, Any] = Field(default_factory=dict)
    cancel: bool = False


@dataclass
class Request:
    """How a request stands, which is also the message on `requests/status`."""

    id: str = ""
    dock: str = ""
    phase: str = "planning"  # or waiting, leaving, staging, docking or done
    error: str = ""  # the value of an `Error`
    detail: str = ""
    tries: int = 0
    seconds: float = 0.0
    distance: float = 0.0  # to the dock, in m

    @property
    def done(self) -> bool:
        """Whether it has ended, well or badly."""
        return self.phase == "done"

    @property
    def succeeded(self) -> bool:
        """Whether it has ended well."""
        return self.done and not self.error

    def end(self, error: Error | None, detail: str) -> "Request":
        """End it, with a sentence for people."""
        self.phase, self.error, self.detail = "done", error.value if error else "", detail
        return self
