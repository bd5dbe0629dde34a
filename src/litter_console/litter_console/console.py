"""The routes of the one page that shows a dive, live or afterwards."""

import asyncio
from contextlib import suppress

from aiohttp import web
from pydantic import Field

from litter_console.board import Board, PilotAction
from litter_console.server import page_app, read_request
from litter_console.updates import Tether, Updates
from litter_perception.camera.vocabulary import Words
from litter_perception.errors import InputError
from litter_perception.settings import Settings

PATIENCE_S = 10.0
"""A browser that asks for nothing in this long no longer counts as watching."""


class DecisionRequest(Settings):
    id: int = Field(ge=0, lt=2**32)
    action: PilotAction
    label: Words | None = None
    revision: str | None
    """None for a decision that follows the same page's last before the page has heard of that."""


def console_app(board: Board) -> web.Application:
    tether = Tether()

    async def stream(request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(compress=False, max_msg_size=1024)
        await socket.prepare(request)
        updates = Updates(board, tether)
        board.watchers += 1
        try:
            with suppress(asyncio.TimeoutError, ConnectionError):
                while (await socket.receive(PATIENCE_S)).type is web.WSMsgType.TEXT:
                    await asyncio.wait_for(socket.send_bytes(await updates.next()), PATIENCE_S)
        finally:
            board.watchers -= 1
        return socket

    async def crop(request: web.Request) -> web.Response:
        jpeg = board.crop(int(request.match_info["id"]), request.match_info["sensor"])
        if jpeg is None:
            raise web.HTTPNotFound
        tether.charge(len(jpeg))
        return web.Response(body=jpeg, content_type="image/jpeg")

    async def decide(request: web.Request) -> web.Response:
        asked = await read_request(request, DecisionRequest)
        card = board.view().cards.get(asked.id)
        if card is None:
            raise InputError(f"#{asked.id} has left the list")
        if asked.revision not in (None, card.revision):
            raise InputError(f"#{asked.id} has changed since you saw it; look again")
        return web.Response(text=await board.decide(asked.id, asked.action, asked.label or ""))

    app = page_app("console.html")
    app.router.add_get("/updates", stream)
    app.router.add_get(r"/crops/{id:\d{1,10}}/{sensor:camera|sonar}", crop)
    app.router.add_post("/decide", decide)
    return app
