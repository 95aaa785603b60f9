"""What `BDPI.learn` shows of its episodes, under the names that Stable-Baselines3 uses."""

import itertools
import time
from collections import deque
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

WINDOW = 100  # episodes in each mean
EVERY = 0.25  # seconds


class Monitor:
    """Keeps the last episodes of all streams, from one call of `learn` to the next."""

    def __init__(self, tensorboard_log: Path | None) -> None:
        self._root, self._folders = tensorboard_log, dict[str, Path]()
        self._under_way: dict[int, tuple[float, int]] = {}  # the return and the length, by stream
        tags = "rollout/ep_rew_mean", "rollout/ep_len_mean", "rollout/success_rate"
        self._series: dict[str, deque[float]] = {tag: deque(maxlen=WINDOW) for tag in tags}
        self._bar: Any = None
        self._writer: Any = None

    def start(self, steps: int, more: int, progress_bar: bool, log_name: str) -> ExitStack:
        """Begin a call of `learn` at this step. Closing the result ends it."""
        self._steps = self._shown_step = steps
        self._shown_at, self._bar, stack = time.monotonic(), None, ExitStack()
        if self._root:
            from bdpi.monitoring.scalars import ScalarWriter

            self._writer = ScalarWriter(self._folder(self._root, log_name))
            stack.callback(self._writer.close)
        if progress_bar:
            from rich.progress import MofNCompleteColumn, Progress

            columns = *Progress.get_default_columns(), MofNCompleteColumn()
            self._bar = stack.enter_context(Progress(*columns))
            self._task = self._bar.add_task("learning", total=more)
        stack.callback(self._show)
        return stack

    def add(self, step: np.void) -> None:
        """Take in one step."""
        self._steps += 1
        stream = int(step["stream"])
        total, length = (0.0, 0) if step["first"] else self._under_way.get(stream, (0.0, 0))
        self._under_way[stream] = total, length = total + float(step["reward"]), length + 1
        if step["terminated"] or step["truncated"]:
            returns, lengths, successes = self._series.values()
            returns.append(total)
            lengths.append(length)
            if successes or step["success"] or step["failure"]:
                successes.append(float(step["success"]))
        if time.monotonic() - self._shown_at > EVERY:
            self._show()

    def _show(self) -> None:
        now, new = time.monotonic(), self._steps - self._shown_step
        means = {tag: fmean(values) for tag, values in self._series.items() if values}
        if self._bar:
            mean = means.get("rollout/ep_rew_mean")
            text = "learning" if mean is None else f"mean return {mean:.4g}"
            self._bar.update(self._task, advance=new, description=text)
        if self._writer and new:
            for tag, value in (means | {"time/fps": new / (now - self._shown_at)}).items():
                self._writer.add_scalar(tag, value, self._steps)
        self._shown_at, self._shown_step = now, self._steps

    def _folder(self, root: Path, name: str) -> Path:
        """NAME_1, NAME_2 and so on: a new one for each agent."""
        if name not in self._folders:
            candidates = (root / f"{name}_{number}" for number in itertools.count(1))
            self._folders[name] = next(folder for folder in candidates if not folder.exists())
        return self._folders[name]
