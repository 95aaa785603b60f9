"""The web server, on a thread of its own, so that Stop waits for no ROS callback."""

import asyncio
import contextlib
import secrets
import socket
import threading
from pathlib import Path

from aiohttp import web

from bdpi_agent.console.access import restrict
from bdpi_agent.console.board import Board
from bdpi_agent.console.controls import Controls
from bdpi_agent.console.scene import picture
from bdpi_agent.console.stream import Stream, answer
from table_robot.task.room import RoomTask

PAGE = Path(__file__).with_name("page")
LOOPBACK = "127.0.0.1"
FAREWELL = 0.5  # seconds that pages get to take their last frame
HEARTBEAT = 20.0  # seconds, by which a page that vanished is noticed


class Server:
    """Serves from the moment that it is made."""

    def __init__(self, port: int, board: Board, controls: Controls) -> None:
        self._board, self._controls = board, controls
        self._streams: set[Stream] = set()
        try:
            listener = socket.create_server((LOOPBACK, port))
        except OSError as error:
            raise ValueError(f"console_port {port}: {error.strerror}") from error
        secret = secrets.token_urlsafe(24)
        self.address = f"http://{LOOPBACK}:{listener.getsockname()[1]}/{secret}/"
        self._runner = web.AppRunner(self._app(secret), access_log=None, shutdown_timeout=FAREWELL)
        self._loop = asyncio.new_event_loop()
        self._loop.run_until_complete(self._runner.setup())
        self._loop.run_until_complete(web.SockSite(self._runner, listener).start())
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def close(self) -> None:
        """Tell the pages that the run has ended, and stop serving."""
        asyncio.run_coroutine_threadsafe(self._close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _close(self) -> None:
        with contextlib.suppress(asyncio.TimeoutError):
            await asyncio.wait_for(asyncio.gather(*(s.end() for s in self._streams)), FAREWELL)
        await self._runner.cleanup()

    def _app(self, secret: str) -> web.Application:
        app = web.Application()
        restrict(app, secret)
        app.router.add_get(f"/{secret}", self._add_slash)
        app.router.add_get(f"/{secret}/", self._index)
        app.router.add_get(f"/{secret}/stream", self._stream)
        app.router.add_get(f"/{secret}/map.png", self._map)
        app.router.add_post(f"/{secret}/stop", self._stop)
        app.router.add_static(f"/{secret}", PAGE)
        return app

    async def _add_slash(self, request: web.Request) -> web.Response:
        raise web.HTTPFound(f"{request.path}/")

    async def _index(self, _: web.Request) -> web.FileResponse:
        return web.FileResponse(PAGE / "index.html")

    async def _map(self, _: web.Request) -> web.Response:
        task = self._board.task
        if not (isinstance(task, RoomTask) and task.map):
            raise web.HTTPNotFound(text="The task has no map.")
        body = await asyncio.to_thread(picture, task.map)
        return web.Response(body=body, content_type="image/png")

    async def _stop(self, _: web.Request) -> web.Response:
        return web.json_response(await answer(self._controls.stop()))

    async def _stream(self, request: web.Request) -> web.WebSocketResponse:
        connection = web.WebSocketResponse(compress=False, heartbeat=HEARTBEAT)
        await connection.prepare(request)
        self._streams.add(stream := Stream(connection, self._board, self._controls))
        try:
            await stream.run()
        finally:
            self._streams.discard(stream)
        return connection
