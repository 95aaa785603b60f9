"""Playing a bag's messages at a chosen speed, from a chosen moment."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property

from bdpi_agent.bags.formats import messages
from bdpi_agent.bags.formats.common import Catalogue, Topic

LONGEST_PAUSE = 2.0  # seconds of the recording; longer silences are shortened
BURST, SKIPPED_AT_ONCE = 200, 2_000  # messages, between which signals are attended to


class Playback:
    """Call `due` often. `wants` says, by name and type, which topics to play."""

    def __init__(
        self,
        path: str,
        wants: Callable[[str, str], object],
        clock: Callable[[], float],
        speed: float = 1.0,
        delay: float = 0.0,
    ) -> None:
        self._path, self._wants, self._clock = path, wants, clock
        self.speed, self.position, self._time = speed, 0.0, clock() + delay
        self.passed: Counter[str] = Counter()  # messages before the position, by topic
        self._newest: dict[tuple[str, str], tuple[Topic, bytes]] = {}
        self._seeking, self._played_to = False, 0.0
        self._next: tuple[float, Topic, bytes] | None = None
        self._rewind()

    @cached_property
    def duration(self) -> float:
        """In seconds. It takes a pass through the bag."""
        return max((seconds for seconds, *_ in self._timeline()), default=0.0)

    @property
    def ended(self) -> bool:
        """Whether the last message has been played."""
        return self._next is None and not self._seeking

    def seek(self, seconds: float) -> None:
        """Go to this moment. The last message of each topic before it is then due again."""
        if math.isfinite(seconds):
            if seconds < self._played_to:
                self._rewind()
            self.position, self._seeking = max(seconds, 0.0), True

    def set_speed(self, speed: float) -> None:
        """Zero pauses. What is no speed is ignored."""
        if 0 <= speed < math.inf:
            self.speed = speed

    def due(self) -> list[tuple[Topic, bytes]]:
        """The next messages whose time has come."""
        if (now := self._clock()) < self._time:
            return []
        self.position += 0.0 if self._seeking else (now - self._time) * self.speed
        self._time, played = now, []
        for _ in range(SKIPPED_AT_ONCE if self._seeking else BURST):
            if not self._next or self._next[0] > self.position:
                if self._seeking:
                    played, self._seeking = list(self._newest.values()), False
                break
            self._played_to, topic, data = self._next
            self._newest[topic.name, topic.type] = topic, data
            self.passed[topic.name] += 1
            self._next = next(self._messages, None)
            played.append((topic, data))
        if not self._next:
            self.position = self._played_to
        return [] if self._seeking else played

    def _rewind(self) -> None:
        self._messages, self._played_to = self._timeline(), 0.0
        self._next = next(self._messages, None)
        self.passed.clear()
        self._newest.clear()

    def _timeline(self) -> Iterator[tuple[float, Topic, bytes]]:
        seconds, last = 0.0, None
        for topic, logged, data in messages(self._path, Catalogue(self._wants)):
            seconds += 0.0 if last is None else min(max((logged - last) / 1e9, 0.0), LONGEST_PAUSE)
            last = logged
            yield seconds, topic, data
