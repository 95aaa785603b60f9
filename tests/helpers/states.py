"""A body's `state`, as a probe hears it."""

from std_msgs.msg import String

from table_robot.protocol import messages
from table_robot.protocol.state import BodyState


def watch_state(probe, namespace):
    """A function that gives the newest, or None before the first."""
    seen = probe.watch(String, f"/{namespace}/state", messages.NEWEST)
    return lambda: BodyState.model_validate_json(seen[-1].data) if seen else None
