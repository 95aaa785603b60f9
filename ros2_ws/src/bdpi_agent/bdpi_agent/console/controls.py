"""What a page may ask, and when. All of it runs on the server's thread."""

import asyncio
import contextlib
import math
import shlex
import time
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

from pydantic import Field

from bdpi_agent.console import editing
from bdpi_agent.console.board import Board
from bdpi_agent.console.keys import Direction
from bdpi_agent.console.remote import MOTIONS, NO_ANSWER, SERVICES, BodyRemote, ReplayRemote
from table_robot.settings.validation import Strict, validate

STALE_AFTER = 3.0  # seconds from the frame that a page had seen when it asked
STOP_AGAIN, STOP_WITHIN = (0.1, 0.2, 0.5, 1.0, 1.0, 1.0), 2.0  # seconds


class _Pace(Strict):
    pace: float = Field(ge=0, le=1000)


class _Seek(Strict):
    seconds: float = Field(ge=0)


class Controls(ABC):
    """`seen` is the time of the newest frame that the page had. A refusal is a `ValueError`."""

    def __init__(self, board: Board) -> None:
        self._board = board

    @abstractmethod
    def steer(self, page: object, direction: Direction, seen: float) -> None:
        """Take the keys that a page holds."""

    @abstractmethod
    async def stop(self) -> dict[str, Any]:
        """Stop whatever moves."""

    async def do(self, verb: str, args: dict[str, Any], seen: float) -> dict[str, Any]:
        """Carry out a request."""
        if verb not in self._board.parts["can"]:
            raise ValueError(f"this run cannot {verb[:64]!r}")
        if verb in ("check", "save"):
            return await asyncio.to_thread(self._edit, verb, args)
        return {"detail": await self._do(verb, args, seen)}

    @abstractmethod
    async def _do(self, verb: str, args: dict[str, Any], seen: float) -> str:
        """Carry out one that is not the console's own."""

    def _edit(self, verb: str, args: dict[str, Any]) -> dict[str, Any]:
        assert self._board.task
        name = str(args.pop("file", ""))
        task = editing.edited(self._board.task, validate(editing.Draft, args))
        if verb == "check":
            return {"misfits": editing.misfits(task)}
        path = editing.save(task, Path.cwd(), name)
        return {"detail": f"Saved in {path.parent}. Open it with --task {shlex.quote(path.name)}"}


class BodyControls(Controls):
    """Stop is never refused. Any other request must be fresh, and made after the last Stop."""

    def __init__(self, board: Board, remote: BodyRemote) -> None:
        super().__init__(board)
        self._remote, self._stopped_at = remote, -math.inf
        self._stopping: set[asyncio.Task[None]] = set()

    def steer(self, page: object, direction: Direction, seen: float) -> None:
        counts = seen > self._stopped_at and not self._stopping
        self._remote.keys.hear(page, direction if counts else (0, 0), seen)

    async def stop(self) -> dict[str, Any]:
        self._stopped_at = time.monotonic()
        # It outlasts this call, so that a body that is still starting is stopped once it answers.
        self._stopping.add(task := asyncio.create_task(self._disarm()))
        task.add_done_callback(self._stopping.discard)
        done, _ = await asyncio.wait([task], timeout=STOP_WITHIN)
        if not done:
            raise ValueError(NO_ANSWER)
        return {}

    async def _disarm(self) -> None:
        while True:
            with contextlib.suppress(ValueError):
                return await self._remote.call("disarm", STOP_AGAIN)

    async def _do(self, verb: str, args: dict[str, Any], seen: float) -> str:
        if seen < max(time.monotonic() - STALE_AFTER, self._stopped_at):
            raise ValueError("the request came late, or from before a Stop, and was dropped")
        if self._stopping:
            raise ValueError("the robot has yet to confirm the last Stop")
        if verb in SERVICES:
            try:
                await self._remote.call(verb)
            finally:
                if self._stopped_at > seen:  # that Stop may have overtaken it
                    await self._disarm()
            return ""
        name = str(args.pop("name", ""))
        if verb == "edit":
            args = validate(editing.Draft, args).content()
        try:
            return await self._remote.ask(verb, name, args)
        except ValueError:
            if verb in MOTIONS and self._stopped_at > seen:  # it is no news that Stop has ended it
                return ""
            raise


class ReplayControls(Controls):
    """Stop pauses the replay."""

    def __init__(self, board: Board, remote: ReplayRemote) -> None:
        super().__init__(board)
        self._remote = remote

    def steer(self, page: object, direction: Direction, seen: float) -> None:
        """A recording cannot be steered."""

    async def stop(self) -> dict[str, Any]:
        self._remote.play(0.0)
        return {}

    async def _do(self, verb: str, args: dict[str, Any], seen: float) -> str:
        if verb == "seek":
            self._remote.seek(validate(_Seek, args).seconds)
        else:
            self._remote.play(validate(_Pace, args).pace)
        return ""
