"""The newest of all that the page shows. ROS's thread posts it, and the server's reads it."""

import itertools
import math
import threading
from collections import deque
from collections.abc import Iterable, Sequence
from typing import Any

from table_robot.task.file import AnyTask

LONGEST_PATH = 2_000  # points
SPACING = 0.004  # metres between two of them, at least

Point = tuple[float, float]


class Board:
    """Only the newest value of each part is kept, so a slow page skips and nothing piles up."""

    def __init__(self) -> None:
        self.parts: dict[str, Any] = {}
        self.task: AnyTask | None = None  # the one in force
        self._lock = threading.RLock()
        self._path: deque[Point | None] = deque(maxlen=LONGEST_PATH)  # None breaks the line
        self._points = 0  # that the path has ever had

    def post(self, **parts: Any) -> None:
        """Replace parts. A value must not be changed afterwards."""
        with self._lock:
            self.parts |= {k: v for k, v in parts.items() if self.parts.get(k, ...) != v}

    def extend_path(self, x: float, y: float, reach: float) -> None:
        """A robot that has come farther than `reach` was carried, and leaves no line."""
        last = self._path[-1] if self._path else None
        distance = math.dist(last, (x, y)) if last else SPACING
        if distance >= SPACING:
            points = [None] * (distance > reach + SPACING) + [(round(x, 4), round(y, 4))]
            with self._lock:
                self._path.extend(points)
                self._points += len(points)

    def set_path(self, poses: Iterable[Sequence[float]], reach: float) -> None:
        """Every reader then finds that it has missed points, and begins anew."""
        with self._lock:
            self._path.clear()
            self._points += 1
            for x, y, *_ in poses:
                self.extend_path(x, y, reach)

    def news(self, known: dict[str, Any]) -> dict[str, Any]:
        """What has changed for the reader who keeps `known`, which starts empty."""
        with self._lock:
            news = {k: v for k, v in self.parts.items() if known.get(k, ...) is not v}
            missed = self._points - known.get("path", -1)
            known |= news | {"path": self._points}
            if missed:
                newest = list(itertools.islice(reversed(self._path), missed))
                news["path"] = {"anew": missed > len(self._path), "points": newest[::-1]}
        return news
