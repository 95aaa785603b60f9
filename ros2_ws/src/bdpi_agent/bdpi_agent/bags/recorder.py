"""Recording beside a run: the caller only queues bytes, and a thread writes them."""

import threading
import time
from collections import deque
from pathlib import Path

from bdpi_agent.bags.writing import BagWriter

FLUSH_EVERY = 0.8  # seconds, so that a kill loses less than one
LONGEST_PAUSE = 10**10  # ns of log time between two messages


class Recorder:
    """Log times follow the body's stamps, so a simulation plays back at the robot's pace.

    They never fall, though a restarted body's clock may. If the disk fails, `error` says why.
    """

    def __init__(self, folder: Path, namespace: str) -> None:
        self._folder, self._prefix = folder, namespace.rstrip("/") + "/"
        self._queue: deque[tuple[str, bytes, int | None]] = deque()
        self._closing = threading.Event()
        self.error = ""
        self._thread = threading.Thread(target=self._record, daemon=True)
        self._thread.start()

    def add(self, topic: str, data: bytes, stamp: int | None = None) -> None:
        """Queue a message of the contract. A `stamp`, in ns, moves the log time on."""
        if not self.error:
            self._queue.append((topic, data, stamp))

    def close(self) -> None:
        """Write what is left."""
        self._closing.set()
        self._thread.join()

    def _record(self) -> None:
        try:
            writer = BagWriter(self._folder)
            now, newest, last = max(writer.end + 1, time.time_ns()), None, False
            while not last:
                last, entries = self._closing.wait(FLUSH_EVERY), []
                for _ in range(len(self._queue)):
                    topic, data, stamp = self._queue.popleft()
                    if stamp is not None:
                        ahead = 0 if newest is None else stamp - newest
                        if newest is None or ahead > 0 or ahead < -LONGEST_PAUSE:
                            now, newest = now + min(max(ahead, 0), LONGEST_PAUSE), stamp
                    now += 1  # players sort by time, and the order must hold
                    entries.append((self._prefix + topic, now, data))
                if entries:
                    writer.add(entries)
            writer.close()
        except (OSError, ValueError) as error:
            self.error = f"recording into {self._folder} has stopped: {error}"
            self._queue.clear()
