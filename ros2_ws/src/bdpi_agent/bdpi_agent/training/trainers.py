"""When updates run: between steps, or beside them."""

import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol

from bdpi_agent.runs.run import Run

NICENESS = 5  # answers go first; much more, and a busy core could stall the holder of the GIL
SWITCH_INTERVAL = 5e-5  # seconds for which learning may keep the GIL from an answer


class Companion(Protocol):
    """Work that goes on beside a run, in the thread that updates it."""

    error: str  # what is wrong, though the run goes on

    def maintain(self) -> None:
        """Called between updates, and now and then without any."""

    def close(self) -> None:
        """Called before the run is closed."""


class LockStep:
    """Updates follow their steps at once, so that a seed repeats a run."""

    def __init__(self, run: Run, companion: Companion | None = None) -> None:
        self._run, self._companion = run, companion

    @property
    def error(self) -> str:
        """The companion's."""
        return self._companion.error if self._companion else ""

    def on_steps(self, new: int) -> None:
        """Call it after each step, and now and then without one."""
        if new and self._run.learning:
            self._run.learner.after_steps(new)
        self._maintain()

    def close(self) -> None:
        """Close the run."""
        if self._companion:
            self._companion.close()
        self._run.close()

    def _maintain(self) -> None:
        self._run.maintain()
        if self._companion:
            self._companion.maintain()


class Background(LockStep):
    """Updates and the disk have a thread of their own, and never hold up an answer."""

    def __init__(self, run: Run, updates_per_step: int, companion: Companion | None = None) -> None:
        super().__init__(run, companion)
        sys.setswitchinterval(SWITCH_INTERVAL)
        self._updates_per_step, self._steps = updates_per_step, 0
        self._news, self._closing = threading.Event(), False
        self._thread = ThreadPoolExecutor(1)
        self._work = self._thread.submit(self._learn)

    def on_steps(self, new: int) -> None:
        if self._work.done():
            self._work.result()  # raises what ended it
        if new:
            self._steps += new
            self._news.set()

    def close(self) -> None:
        self._closing = True
        self._news.set()
        self._thread.shutdown()
        super().close()

    def _learn(self) -> None:
        os.nice(NICENESS)  # on Linux, of this thread alone
        run, done = self._run, 0
        while not self._closing:
            due = self._steps // run.learner.config.update_every * self._updates_per_step
            if run.learning and done < due:
                run.learner.update()
                done += 1
            else:
                self._news.wait(0.1)
                self._news.clear()
            self._maintain()
