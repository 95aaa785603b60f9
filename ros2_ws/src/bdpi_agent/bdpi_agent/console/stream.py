"""One page's WebSocket: frames go out, and keys and requests come in."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Coroutine
from typing import Any, Literal

from aiohttp import WSCloseCode, web
from pydantic import ValidationError
from pydantic_core import to_json

from bdpi_agent.console.board import Board
from bdpi_agent.console.controls import Controls
from bdpi_agent.console.status import sentence
from table_robot.settings.validation import Strict, explain

FRAME_PERIOD = 1 / 15  # seconds
FLAT_OUT_PERIOD = 1 / 4  # as nobody can follow that motion, and the simulation needs the processor
MOST_UNDER_WAY = 32  # requests of one page


class Message(Strict):
    """Anything that a page sends."""

    seen: float
    next: bool = False  # it has that frame, and is ready for another
    keys: tuple[Literal[-1, 0, 1], Literal[-1, 0, 1]] | None = None
    id: int = 0
    verb: str = ""
    args: dict[str, Any] = {}  # noqa: RUF012


async def answer(work: Awaitable[dict[str, Any]]) -> dict[str, Any]:
    """What the page is told of a request. A refusal is a `ValueError` or an `OSError`."""
    try:
        return {"ok": True} | await work
    except (ValueError, OSError) as error:
        return {"ok": False, "detail": sentence(explain(error))}


class Stream:
    """At most one frame is under way, so a page that hangs costs nothing and holds up nothing."""

    def __init__(self, socket: web.WebSocketResponse, board: Board, controls: Controls) -> None:
        self._socket, self._board, self._controls = socket, board, controls
        self._known: dict[str, Any] = {}
        self._ready = asyncio.Event()
        self._tasks: set[asyncio.Task[None]] = set()

    async def run(self) -> None:
        """Serve the page until it has gone."""
        frames = asyncio.create_task(self._send_frames())
        try:
            async for received in self._socket:
                self._take(Message.model_validate_json(received.data))
        except ValidationError:
            await self._socket.close(code=WSCloseCode.UNSUPPORTED_DATA)
        finally:
            self._controls.steer(self, (0, 0), 0.0)
            frames.cancel()

    async def end(self) -> None:
        """Send the last frame, which says that the run is over."""
        await self._send_frame(ended=True)
        await self._socket.close()

    def _take(self, message: Message) -> None:
        seen = min(message.seen, time.monotonic())
        if message.next:
            self._ready.set()
        if message.keys:
            self._controls.steer(self, message.keys, seen)
        if message.verb == "stop":
            self._begin(self._reply(message.id, self._controls.stop()))
        elif message.verb and len(self._tasks) < MOST_UNDER_WAY:
            self._begin(
                self._reply(message.id, self._controls.do(message.verb, message.args, seen))
            )

    def _begin(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)

    async def _reply(self, number: int, work: Awaitable[dict[str, Any]]) -> None:
        reply = await answer(work)
        if number:
            await self._send(reply | {"id": number})

    async def _send_frames(self) -> None:
        while True:
            self._ready.clear()
            await self._send_frame()
            flat_out = self._board.parts.get("pace", 1) is None
            await asyncio.sleep(FLAT_OUT_PERIOD if flat_out else FRAME_PERIOD)
            await self._ready.wait()

    async def _send_frame(self, **more: Any) -> None:
        await self._send(self._board.news(self._known) | more | {"at": time.monotonic()})

    async def _send(self, content: dict[str, Any]) -> None:
        with contextlib.suppress(ConnectionError):
            await self._socket.send_str(to_json(content, inf_nan_mode="null").decode())
