"""Playing many scenes on all cores. Each has a seed of its own, so it matters not who plays it."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import AbstractContextManager, ExitStack

import numpy as np
from rich.console import Console
from rich.progress import Progress

from bdpi_agent.evaluation.room_scores import Record
from bdpi_agent.evaluation.scenes import Scene

Player = Callable[[Scene, int], Record]  # from a scene and its seed
Opener = Callable[[], AbstractContextManager[Player]]  # which can be pickled
FEWEST_EACH = 15  # scenes, for which another process is worth its start

_worker: list[Player] = []  # within a worker, its own player
_kept_open = ExitStack()


def play_all(opener: Opener, scenes: Sequence[Scene], seed: int, jobs: int | None) -> list[Record]:
    """The scenes' records, in order. This process is one of the `jobs`, and plays from the end."""
    seeds = np.random.SeedSequence(seed).generate_state(len(scenes)).tolist()
    episodes, console = list(zip(scenes, seeds, strict=True)), Console(stderr=True)
    jobs = jobs or min(len(os.sched_getaffinity(0)), len(scenes) // FEWEST_EACH)
    with ExitStack() as stack:
        player = stack.enter_context(opener())  # first, so that the workers find kernels compiled
        shown = Progress(console=console, transient=True, disable=not console.is_terminal)
        bar = stack.enter_context(shown).add_task("Playing", total=len(scenes))
        futures = [Future[Record]() for _ in episodes]
        if workers := max(min(jobs, len(scenes)) - 1, 0):
            context = multiprocessing.get_context("spawn")
            pool = ProcessPoolExecutor(workers, context, _open, (opener,))
            stack.callback(pool.shutdown, cancel_futures=True)
            futures = [pool.submit(_play, *each) for each in episodes]
        for future in futures:
            future.add_done_callback(lambda _: shown.advance(bar))
        backwards = zip(futures[::-1], episodes[::-1], strict=True)
        return [player(*each) if job.cancel() else job.result() for job, each in backwards][::-1]


def _open(opener: Opener) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to answer
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _worker.append(_kept_open.enter_context(opener()))


def _end_with_parent() -> None:
    """A pool's workers would otherwise wait for ever for a parent that was killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _play(scene: Scene, seed: int) -> Record:
    return _worker[0](scene, seed)
