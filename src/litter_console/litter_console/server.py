"""The web server behind every page."""

import asyncio
import ipaddress
import signal
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from aiohttp import web
from yarl import URL

from litter_console.guard import Handler, guard, token_for
from litter_perception.errors import InputError, LitterError
from litter_perception.settings import SettingsT

STATIC = Path(__file__).parent / "static"
SHUTDOWN_S = 0.5
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def page_app(page: str) -> web.Application:
    """Serves `static/<page>` at the root. The caller adds the routes that the page asks for."""

    async def index(request: web.Request) -> web.FileResponse:
        return web.FileResponse(STATIC / page)

    app = web.Application(middlewares=[_explain_errors])
    app.on_response_prepare.append(_add_headers)
    app.add_routes([web.get("/", index), web.static("/static", STATIC)])
    return app


async def read_request(request: web.Request, kind: type[SettingsT]) -> SettingsT:
    # No form can send this type, and no other site's script without asking first.
    if request.content_type != "application/json":
        raise InputError(f"the request is {request.content_type}; expected application/json")
    try:
        values = await request.json()
    except ValueError as error:
        raise InputError(f"the request is not JSON: {error}") from None
    return kind.parse(values, "the request")


def serve(app: web.Application, host: str, port: int) -> None:
    """Prints the page's address, and returns at Ctrl-C."""

    async def until_stopped() -> None:
        stop = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        async with listening(app, host, port, token_for(host)) as url:
            print(f"Open {url} in a browser. Ctrl-C here ends it.", flush=True)
            await stop.wait()

    asyncio.run(until_stopped())


@asynccontextmanager
async def listening(
    app: web.Application, host: str, port: int, token: str | None
) -> AsyncIterator[URL]:
    app.middlewares.insert(0, guard(host, token))
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=SHUTDOWN_S)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except (OSError, UnicodeError) as error:
            raise InputError(
                f"cannot listen on {host}, port {port}; choose another: {error}"
            ) from None
        address, port = runner.addresses[0][:2]
        name = socket.gethostname() if ipaddress.ip_address(address).is_unspecified else host
        query = {"token": token} if token else {}
        yield URL.build(scheme="http", host=name, port=port, path="/", query=query)
    finally:
        await runner.cleanup()


@web.middleware
async def _explain_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    """The page shows these words to its user."""
    try:
        return await handler(request)
    except LitterError as error:
        raise web.HTTPBadRequest(text=str(error)) from None
    except OSError as error:
        raise web.HTTPInternalServerError(text=str(error)) from None


async def _add_headers(request: web.Request, response: web.StreamResponse) -> None:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
