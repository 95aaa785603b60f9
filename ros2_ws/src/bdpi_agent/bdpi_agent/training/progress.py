"""How a run is going: a live view in a terminal, and plain lines in a log."""

import sys
import time
from collections import deque
from collections.abc import Sequence
from typing import Any

from bdpi_agent.runs.episodes import DOCKING
from bdpi_agent.runs.run import Run
from table_robot.geometry import Pose

LIVE_EVERY, LINE_EVERY = 0.25, 5.0  # seconds
ACTIVITIES = {
    "agent": "following its policy",
    "search": "exploring",
    "person": "driven by a person",
    "return": "leaving the dock",
}


class Progress:
    """Call `show` as often as is convenient."""

    def __init__(self, run: Run, trail: Sequence[Pose] = ()) -> None:
        self._run, self._trail = run, trail
        self._began = self._shown_at = time.monotonic()
        self._first_step, self._solved_at = run.steps, run.episodes.solved_at
        self._samples = deque([(self._began, run.steps)], maxlen=8)
        self._live: Any = None
        state = f"resuming at step {run.steps:,}" if run.steps else "new"
        print(f"run folder {run.folder} ({state})", flush=True)
        if sys.stdout.isatty():
            from rich.live import Live

            self._live = Live(auto_refresh=False, transient=True)
            self._live.start()

    def values(self) -> dict[str, Any]:
        """The run's figures by name, for `/diagnostics`."""
        (then, before), episodes = self._samples[0], self._run.episodes
        return {
            "steps": self._run.steps,
            "episodes": episodes.count,
            "updates": self._run.learner.updates,
            **episodes.rates,
            "steps_per_second": round((self._run.steps - before) / (time.monotonic() - then), 1),
            "solved_at": episodes.solved_at or "",
            "activity": ACTIVITIES.get(self._run.driven_by, ACTIVITIES["agent"]),
            "learning": self._run.learning or self._run.learns_in_service,
            "policy": self._run.policy or "",
            "robot_seconds": round(seconds, 1) if (seconds := self._run.robot_seconds) else "",
        } | (
            {"arena_covered": round(coverage.share, 3)} if (coverage := self._run.coverage) else {}
        )

    def line(self) -> str:
        """The run's figures in words."""
        values, recent = self.values(), list(self._run.episodes.recent)[-10:]
        score = f"docked {values['docking_rate']:.0%} (unaided {values['unaided_rate']:.0%})"
        if not self._run.task:
            score = f"return {sum(e.total_reward for e in recent) / max(len(recent), 1):.4g}"
        covered = f"  arena covered {values['arena_covered']:.0%}" if self._run.coverage else ""
        return (
            f"steps {values['steps']:,}  episodes {values['episodes']:,}  "
            f"{score} of the last {len(recent)}  {values['steps_per_second']:.0f} steps/s"
            f"{covered}  {values['activity']}"
        )

    def show(self) -> None:
        """Bring the display up to date, if it is time to."""
        now, run = time.monotonic(), self._run
        if run.episodes.solved_at != self._solved_at:
            self._solved_at = run.episodes.solved_at
            print(f"solved at step {self._solved_at:,}: {DOCKING}", flush=True)
        if now - self._shown_at < (LIVE_EVERY if self._live else LINE_EVERY):
            return
        if self._live:
            from bdpi_agent.training.terminal_view import view

            self._live.update(view(run, list(self._trail), self.line()), refresh=True)
        else:
            if run.steps != self._samples[-1][1]:  # or it would bury the reason for the standstill
                print(self.line(), flush=True)
            self._samples.clear()
        self._samples.append((now, run.steps))
        self._shown_at = now

    def close(self) -> None:
        """End with the figures of this whole start."""
        if self._live:
            self._live.stop()
        self._samples = deque([(self._began, self._first_step)])
        print(f"{self.line()}  saved in {self._run.folder}", flush=True)
