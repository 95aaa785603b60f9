"""Watching over those who command a real robot: its agent, and whoever holds the dead-man."""

import math
from collections.abc import Callable, Hashable

from table_robot.bases.base import Fault
from table_robot.bases.profile import Profile
from table_robot.control.common import AnyBody, Phase
from table_robot.safety.deadman import RELEASED_AFTER, Deadman

RIVALRY = 0.5  # seconds within which two different answers to one step mean two agents


class SafetyMonitor:
    """Call `check` before each of the body's ticks."""

    def __init__(self, body: AnyBody, profile: Profile, clock: Callable[[], float]) -> None:
        self._body, self._profile, self._clock = body, profile, clock
        self._deadman = Deadman(clock)
        self._beats: dict[str, float] = {}  # when each of the last two agents was last heard
        self._answer = (0, 0, -math.inf)  # the newest: its step, its action and its time
        self.reset()

    def reset(self) -> None:
        """On arming. An agent that has yet to start is not lost."""
        self._heard_at: float | None = None
        self._beating = False

    @property
    def released(self) -> bool:
        """Whether a dead-man input is needed, and not held."""
        return self._profile.deadman and not self._deadman.held

    def on_deadman(self, pressed: bool, source: Hashable = None) -> None:
        """It has to be said again and again."""
        self._deadman.hear(pressed, source)

    def on_heartbeat(self, agent: str) -> None:
        """An agent that restarts takes a new name, so an old one that comes back is a rival."""
        now, names = self._clock(), list(self._beats)
        returned = agent in names[:-1]
        self._beats = {name: self._beats[name] for name in names if name != agent} | {agent: now}
        self._beats = dict(list(self._beats.items())[-8:])
        self._heard_at, self._beating = now, True
        if returned:
            raise Fault("second_agent", "two agents are running")

    def on_answer(self, action: int, step_id: int) -> None:
        """Note an agent's command."""
        self._heard_at = now = self._clock()
        answered, earlier, when = self._answer
        if step_id == answered and action != earlier and now - when < RIVALRY:
            raise Fault("second_agent", "one step got two different answers")
        if step_id == self._body.step_id != answered:
            self._answer = step_id, action, now

    def check(self) -> None:
        """Hold or halt the body, as need be."""
        body, now = self._body, self._clock()
        if self._heard_at is not None and not self._beating and body.phase is not Phase.WAITING:
            self._heard_at = now  # an agent without a heartbeat speaks only when asked
        silence = 0.0 if self._heard_at is None else now - self._heard_at
        if silence > self._profile.agent_timeout and not body.fault:
            body.halt(Fault("lost_agent", f"the agent has been silent for {silence:.1f} s"))
        unwatched = body.going_back and silence > RELEASED_AFTER
        body.hold(self.released or body.yielding or unwatched)
