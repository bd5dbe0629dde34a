"""Who may use a page: its own origin, under this computer's own names, and with its token."""

import ipaddress
import secrets
import socket
from collections.abc import Awaitable, Callable

import platformdirs
from aiohttp import web
from aiohttp.typedefs import Middleware
from yarl import URL

from litter_perception.files import staged

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]

COOKIE = "litter_token"
MIN_TOKEN_CHARACTERS = 16


def is_loopback(host: str) -> bool:
    return host == "localhost" or (_is_address(host) and ipaddress.ip_address(host).is_loopback)


def token_for(host: str) -> str | None:
    """None on loopback. Elsewhere it is kept in a file, so that open pages outlive a restart."""
    if is_loopback(host):
        return None
    path = platformdirs.user_config_path("litter") / "console_token"
    token = path.read_text("utf-8-sig", "replace").strip() if path.exists() else ""
    if len(token) < MIN_TOKEN_CHARACTERS or not token.isascii():
        token = secrets.token_urlsafe(MIN_TOKEN_CHARACTERS)
        with staged(path) as draft:
            draft.touch(0o600)
            draft.write_text(token + "\n")
    return token


def guard(host: str, token: str | None) -> Middleware:
    """For a server that listens on `host`."""
    machine = socket.gethostname().lower()
    own_names = {host.lower(), machine, f"{machine}.local"}

    def is_own(name: str) -> bool:
        # Another site can point a name of its own at this computer, but not an address.
        return is_loopback(name) or (bool(token) and (_is_address(name) or name in own_names))

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        if not is_own(_host_name(request)):
            raise web.HTTPForbidden(text="Open this page by the computer's own name or address.")
        if _is_from_another_site(request):
            raise web.HTTPForbidden(text="Another site may not use this page.")
        if token and _matches(request.query.get("token", ""), token):
            # The token moves from the address bar into a cookie that scripts cannot read.
            redirect = web.HTTPSeeOther("/")
            redirect.set_cookie(COOKIE, token, httponly=True, samesite="Lax")
            raise redirect
        if token and not _matches(request.cookies.get(COOKIE, ""), token):
            raise web.HTTPForbidden(text="Open the address that litter printed, with its token.")
        return await handler(request)

    return check


def _is_from_another_site(request: web.Request) -> bool:
    """Browsers name the origin of each POST and WebSocket. Following a link here is harmless."""
    own = f"http://{request.host}"
    if request.headers.get("Origin", own) != own:
        return True
    site = request.headers.get("Sec-Fetch-Site", "none")
    return site not in ("none", "same-origin") and request.path != "/"


def _host_name(request: web.Request) -> str:
    try:
        return URL(f"http://{request.host}").host or ""
    except ValueError:
        return ""


def _is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


def _matches(given: str, token: str) -> bool:
    return given.isascii() and secrets.compare_digest(given, token)
