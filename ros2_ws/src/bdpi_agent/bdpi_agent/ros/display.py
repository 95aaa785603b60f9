"""What the agent publishes for people to watch. Nothing is worked out while nobody listens."""

import json
import time
from collections.abc import Callable
from typing import Any

from std_msgs.msg import String
from visualization_msgs.msg import MarkerArray

from bdpi_agent.ros import topics
from bdpi_agent.ros.markers import markers
from bdpi_agent.training.agent import Agent
from bdpi_agent.training.progress import Progress

OFTEN, SELDOM = 0.125, 1.0  # seconds


class Display:
    """Call `show` when no result is waiting for its answer."""

    def __init__(self, publisher: Callable[[Any, str], Any]) -> None:
        self._markers = publisher(MarkerArray, topics.MARKERS)
        self._state, self._curve = publisher(String, topics.STATE), publisher(String, topics.CURVE)
        self._shown_at = self._curve_at = 0.0

    def show(self, agent: Agent, progress: Progress) -> None:
        """Publish whatever is due."""
        if (now := time.monotonic()) - self._shown_at < OFTEN:
            return
        self._shown_at = now
        if self._markers.get_subscription_count():
            self._markers.publish(markers(agent.run.task, agent.trail))
        if self._state.get_subscription_count():
            state = progress.values() | {"choice": agent.last_choice()}
            self._state.publish(String(data=json.dumps(state)))
        if now - self._curve_at >= SELDOM and self._curve.get_subscription_count():
            self._curve_at = now
            self._curve.publish(String(data=json.dumps(agent.run.episodes.curve.points())))
