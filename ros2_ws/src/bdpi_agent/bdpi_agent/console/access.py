"""Who may use the console: whoever has its secret address, from its own page, on this computer."""

import hmac
import re
from collections.abc import Awaitable, Callable
from typing import Any

from aiohttp import web

# Any port will do, since a tunnel may change it. Another name could be a site's own, which that
# site has pointed at this computer.
THIS_COMPUTER = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?")
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


def restrict(app: web.Application, secret: str) -> None:
    """Check every request before anything else sees it."""

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        host = request.headers.get("Host", "")
        if not THIS_COMPUTER.fullmatch(host):
            raise web.HTTPForbidden(text="The console answers only as 127.0.0.1 or localhost.")
        if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            raise web.HTTPForbidden(text="The console answers only its own page.")
        given = request.path.removeprefix("/").partition("/")[0]
        if not (given.isascii() and hmac.compare_digest(given, secret)):
            raise web.HTTPForbidden(text="Open the whole address that the command printed.")
        return await handler(request)

    async def add_headers(_: web.Request, response: Any) -> None:
        response.headers.update(HEADERS)

    app.middlewares.append(check)
    app.on_response_prepare.append(add_headers)
