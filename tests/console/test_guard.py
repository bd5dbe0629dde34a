"""Who is let in. Every server here listens on loopback, with a token where one is tested."""

import asyncio
import stat

import aiohttp
import pytest

from litter_console.board import Board, View
from litter_console.console import console_app
from litter_console.guard import token_for
from litter_console.server import listening
from litter_perception.errors import InputError

TOKEN = "a-token-for-this-test"
DECISION = {"id": 1, "action": "confirm", "revision": ""}
HANDSHAKE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


class EmptyBoard(Board):
    crop = decide = None

    def view(self):
        return View("review", "", {}, ())


def visit(token, steps):
    async def run():
        async with (
            listening(console_app(EmptyBoard()), "127.0.0.1", 0, token) as url,
            aiohttp.ClientSession(
                url.origin(), cookie_jar=aiohttp.CookieJar(unsafe=True)
            ) as client,
        ):
            await steps(client, url)

    asyncio.run(run())


async def statuses(client, headers):
    return [
        (await client.get("/static/page.js", headers=headers)).status,
        (await client.get("/updates", headers=HANDSHAKE | headers)).status,
        (await client.post("/decide", json=DECISION, headers=headers)).status,
    ]


LET_IN, REFUSED = [200, 101, 400], [403, 403, 403]


@pytest.mark.parametrize("token", [None, TOKEN])
def test_other_origins_and_host_names_are_refused(token):
    async def steps(client, url):
        await client.get(url.path_qs)
        assert await statuses(client, {"Origin": str(url.origin())}) == LET_IN
        assert await statuses(client, {"Host": f"localhost:{url.port}"}) == LET_IN
        for headers in (
            {"Origin": "http://other.invalid"},
            {"Origin": f"http://127.0.0.1:{url.port + 1}"},
            {"Origin": "null"},
            {"Sec-Fetch-Site": "same-site"},
            {"Host": "other.invalid", "Origin": "http://other.invalid"},
            {"Host": "localhost.other.invalid"},
            {"Host": "[:"},
        ):
            assert await statuses(client, headers) == REFUSED, headers

    visit(token, steps)


def test_the_printed_address_lets_a_browser_in_and_nothing_else_does():
    async def steps(client, url):
        for path in ("/", "/?token=", "/?token=wrong", "/?token=ü"):
            assert (await client.get(path)).status == 403
        assert await statuses(client, {}) == REFUSED
        page = await client.get(url.path_qs)
        assert page.status == 200 and not page.url.query
        assert "default-src 'self'" in page.headers["Content-Security-Policy"]
        assert await statuses(client, {}) == LET_IN

    visit(TOKEN, steps)


def test_a_bad_request_or_a_taken_port_is_explained():
    async def steps(client, url):
        as_json = {"Content-Type": "application/json"}
        for request, cause in [
            ({"data": "{}"}, "expected application/json"),
            ({"data": b"\xff{", "headers": as_json}, "not JSON"),
            ({"json": DECISION | {"action": "grasp"}}, "'action'"),
            ({"json": DECISION | {"label": " "}}, "expected words"),
            ({"json": DECISION}, "#1 has left the list"),
        ]:
            refusal = await client.post("/decide", **request)
            assert refusal.status == 400 and cause in await refusal.text()
        with pytest.raises(InputError, match=f"port {url.port}"):
            async with listening(console_app(EmptyBoard()), "127.0.0.1", url.port, None):
                pass

    visit(None, steps)


def test_every_address_but_loopback_has_a_private_token_that_lasts(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    assert {token_for(host) for host in ("127.0.0.1", "127.0.0.2", "::1", "localhost")} == {None}
    (token,) = {token_for(host) for host in ("0.0.0.0", "::", "", "192.0.2.1", "rov.invalid")}
    path = tmp_path / "litter" / "console_token"
    assert len(token) >= 16 and stat.S_IMODE(path.stat().st_mode) == 0o600
    path.write_text("")
    assert token_for("0.0.0.0") not in (token, "", None)
