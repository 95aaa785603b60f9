"""What the robot is doing and why, in the words and the colour at the top of the page."""

import math
import re
from typing import NamedTuple

from table_robot.protocol.requests import Error
from table_robot.protocol.state import BodyState

LEGIBLE = 1.0  # seconds


class Status(NamedTuple):
    """`tone` is idle, active, exploring, good, held or fault."""

    tone: str
    title: str
    detail: str = ""
    passing: bool = False  # one of those that take turns while the robot is on its way

    def shown(self) -> dict[str, str]:
        """As the page gets it."""
        return {"tone": self.tone, "title": self.title, "detail": self.detail}


STARTING = Status("idle", "Starting", "The first start in a room compiles for a while.")
READING = Status("idle", "Reading the recording")
SILENT = Status("fault", "No word from the robot", "Its node has gone silent.")
BUSY = Status("idle", "The simulator is busy", "It may be planning a route, or compiling.")
PAUSED = Status("idle", "Paused", "The simulation stands still.")
EXPLORING = Status("exploring", "Exploring", "The explorer chooses, and the policy learns.", True)
HOLDS = {
    "held": Status("held", "Held", "The dead-man switch is not held, or the agent is silent."),
    "no_scan": Status("held", "Held by the guard", "No fresh scan shows that the way is clear."),
    "guard": Status("held", "Held by the guard", "Something is in the way.", True),
    "late": Status("held", "Braking", "The agent’s command came late.", True),
    "person": Status("active", "Driven by a person", "The agent waits until they let go."),
    "planning": Status("active", "Planning a route", "", True),
}
DRIVERS = {
    "agent": "The agent was driving",
    "person": "A person was driving",
    "safety": "The body had stopped the robot",
    "return": "The robot was leaving the dock",
}
FAILURES: dict[str, str] = {
    Error.UNKNOWN_DOCK: "There is no such dock.",
    Error.TOO_FAR: "The dock is too far away.",
    Error.BLOCKED: "The way is blocked.",
    Error.NO_CONTACT: "The charger made no contact.",
    Error.NOT_DETECTED: "The scanner did not recognise the dock.",
    Error.TIMEOUT: "It took too long.",
}
STOPS = {
    "estop": "Emergency stop",
    "hazard": "Stopped by a hazard",
    "obstacle": "Stopped by an obstacle",
    "fence": "Stopped at the arena's edge",
    "starting": "Starting",
}


class Headline:
    """A passing status stands long enough to be read. Any other is shown at once."""

    def __init__(self) -> None:
        self._shown, self._since = STARTING, -math.inf

    def offer(self, status: Status, now: float) -> Status:
        """The one to show."""
        waits = status.passing and self._shown.passing and now - self._since < LEGIBLE
        if status != self._shown and not waits:
            self._shown, self._since = status, now
        return self._shown


def sentence(words: str) -> str:
    """With a capital and a full stop, and any fault's name at its start in plain words."""
    words = re.sub(r"^[a-z_]+(?=: )", lambda name: name[0].replace("_", " "), words)
    return words and f"{words[0].upper()}{words[1:].removesuffix('.')}."


def of_body(body: BodyState, agent: str) -> Status:
    """`agent` is what that says it is doing, or nothing while it is silent."""
    if not body.armed:
        return _stopped(body)
    if body.pace == 0:
        return PAUSED
    if body.why in HOLDS:
        return HOLDS[body.why]
    if body.activity == "returning":
        title = "Leaving the dock" if body.goal else "Going back to the start"
        return Status("active", title, passing=True)
    if body.activity == "idle" and body.serving:
        if body.error in FAILURES and not body.docked:
            return Status("held", "The request failed", FAILURES[body.error])
        if body.docked:
            return Status(
                "good", f"Docked at {body.docked}", "It stays until it is asked to leave."
            )
        return Status("good", "Ready", "It stands still until it is asked to dock.")
    if body.activity == "idle" and body.detail:
        return Status("held", "Cannot go on", sentence(body.detail))
    if not agent:
        return Status("idle", "Waiting for the agent", "The first start compiles for a while.")
    aim = f"On its way to {body.dock}." if body.dock else "On its way to the dock."
    if agent == "exploring":
        return EXPLORING
    return Status("active", "Following its policy", aim, passing=True)


def of_replay(seconds: float, duration: float, speed: float, by: str, dock: str) -> Status:
    """A bag of ours says `by` whom the newest step was chosen, and for which dock."""
    if seconds >= duration:
        return Status("idle", "End of the recording", "Drag the slider to go back.")
    detail = "This is a recording, and moves no robot."
    if by in DRIVERS:
        detail = f"{DRIVERS[by]}, on the way to {dock}." if dock else f"{DRIVERS[by]}."
    if not speed:
        return Status("idle", "Paused", detail)
    return Status("active", "Replaying", detail, passing=True)


def _stopped(body: BodyState) -> Status:
    if body.reason == "disarmed":
        return Status("held", "Stopped", "It does not move until it is armed.")
    if body.reason == "not_homed":
        return Status("held", "Not homed", sentence(body.detail))
    title = STOPS.get(body.reason, f"Stopped: {body.reason.replace('_', ' ')}")
    return Status("fault", title, sentence(body.detail))
