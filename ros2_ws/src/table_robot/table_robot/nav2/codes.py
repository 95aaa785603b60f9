"""How a request stands, by the names of the constants in Nav2's actions."""

from collections.abc import Container

from table_robot.protocol.requests import Error, Request

# The first that a release has is taken: TIMEOUT came with Kilted, and undocking has fewer.
CODES = {
    Error.UNKNOWN_DOCK: ("DOCK_NOT_IN_DB",),
    Error.BAD_REQUEST: ("DOCK_NOT_VALID",),
    Error.TOO_FAR: ("FAILED_TO_STAGE",),
    Error.BLOCKED: ("FAILED_TO_CONTROL",),
    Error.STOPPED: ("FAILED_TO_CONTROL",),
    Error.NOT_DETECTED: ("FAILED_TO_DETECT_DOCK",),
    Error.NO_CONTACT: ("FAILED_TO_CHARGE",),
    Error.TIMEOUT: ("TIMEOUT", "FAILED_TO_CONTROL"),
    Error.CANCELLED: ("NONE",),
}


def error_code(request: Request, known: Container[str]) -> str:
    """One of the `known` constants of a result."""
    names = CODES.get(Error(request.error), ()) if request.error else ("NONE",)
    return next((name for name in names if name in known), "UNKNOWN")


def feedback_state(request: Request, at_charger: bool) -> str:
    """One of the constants of the feedback."""
    if request.phase == "docking":
        return "WAIT_FOR_CHARGE" if at_charger else "CONTROLLING"
    if request.phase in ("leaving", "staging"):
        return "RETRY" if request.tries else "NAV_TO_STAGING_POSE"
    return "INITIAL_PERCEPTION"


def retries(request: Request) -> int:
    """Nav2 does not count the first try."""
    return max(request.tries - 1, 0)
