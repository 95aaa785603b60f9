"""What the robot is doing and why, in the words and the colour at the top of the page."""

from typing import Any, NamedTuple

from table_robot.protocol.requests import Error
from table_robot.protocol.state import BodyState


class Status(NamedTuple):
    """`tone` is idle, active, exploring, good, held or fault."""

    tone: str
    title: str
    detail: str = ""


STARTING = Status("idle", "Starting", "Waiting for the first word from the robot.")
SILENT = Status("fault", "No word from the robot", "Its node has gone silent.")
PAUSED = Status("idle", "Paused", "The simulation stands still.")
HOLDS = {
    "held": Status("held", "Held", "The dead-man switch is not held, or the agent is silent."),
    "no_scan": Status("held", "Held by the guard", "No fresh scan shows that the way is clear."),
    "guard": Status("held", "Held by the guard", "Something is in the way."),
    "late": Status("held", "Braking", "The agent's command came late."),
    "person": Status("active", "Driven by a person", "The agent waits until they let go."),
    "planning": Status("active", "Planning a route"),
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
    "not_homed": "Not homed",
    "starting": "Starting",
}


def sentence(words: str) -> str:
    """With a capital and a full stop."""
    return words and f"{words[0].upper()}{words[1:].removesuffix('.')}."


def of_body(body: BodyState, agent: dict[str, Any] | None) -> Status:
    """`agent` is its newest state, or None while it is silent."""
    if not body.armed:
        return _stopped(body)
    if body.pace == 0:
        return PAUSED
    if body.why in HOLDS:
        return HOLDS[body.why]
    if body.activity == "returning":
        return Status("active", "Leaving the dock" if body.goal else "Going back to the start")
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
    if agent["activity"] == "exploring":
        return Status("exploring", "Exploring", "The explorer chooses, and the policy learns.")
    if agent["activity"] == "driven by a person":
        return HOLDS["person"]
    return Status("active", "Following its policy", aim)


def of_replay(seconds: float, duration: float, speed: float) -> Status:
    """A replay moves no robot."""
    if seconds >= duration:
        return Status("idle", "End of the recording", "Drag the slider to go back.")
    if not speed:
        return Status("idle", "Paused", "This is a recording.")
    return Status("active", "Replaying", "This is a recording, and moves no robot.")


def _stopped(body: BodyState) -> Status:
    if body.reason == "disarmed":
        return Status("held", "Stopped", f"{sentence(body.detail)} Arm the robot to let it move.")
    title = STOPS.get(body.reason, f"Stopped: {body.reason.replace('_', ' ')}")
    return Status("fault", title, sentence(body.detail))
