"""Who may do what on a server: tokens and their scopes, host names and origins."""

import secrets
from dataclasses import dataclass, field
from ipaddress import ip_address

from starlette.authentication import AuthCredentials
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from backcourt_models.errors import InputError

BROADCAST, BENCH, WRITE = SCOPES = ("broadcast", "bench", "write")
"""Each includes those before it. A route names the one it needs with Starlette's `requires`."""
MIN_TOKEN_CHARACTERS = 16
"""Beyond loopback, where others can guess for as long as they like."""


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


@dataclass(frozen=True)
class Access:
    """Where a server listens, and its tokens. Raises InputError if that would not be safe."""

    host: str = "127.0.0.1"
    broadcast: str | None = field(default=None, repr=False)
    bench: str | None = field(default=None, repr=False)
    write: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        tokens = self._tokens
        if len(set(tokens)) < len(tokens):
            raise InputError("the bench, write and broadcast tokens must differ")
        if not is_loopback(self.host) and min(map(len, tokens), default=0) < MIN_TOKEN_CHARACTERS:
            raise InputError(
                f"listening on {self.host!r} needs --bench-token, --write-token or "
                f"--broadcast-token, each of at least {MIN_TOKEN_CHARACTERS} characters"
            )

    @property
    def _tokens(self) -> list[str]:
        return [token for token in (self.broadcast, self.bench, self.write) if token]

    def scopes(self, shown: str) -> tuple[str, ...]:
        """Return what a token allows. A server without tokens allows everything."""
        if not self._tokens:
            return SCOPES
        for rank, token in enumerate((self.broadcast, self.bench, self.write), 1):
            if token and secrets.compare_digest(token.encode(), shown.encode()):
                return SCOPES[:rank]
        return ()

    def admits(self, host: str, origin: str | None) -> bool:
        """Browsers let any site open a websocket to us, or point a name of its own at us."""
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return False
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        return bool(self._tokens) or is_loopback(name)


LOOPBACK = Access()


class Guard:
    """Turns other origins away, and tells the routes which scopes a request has."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = HTTPConnection(scope)
        headers = request.headers
        answer: ASGIApp
        if self._access.admits(headers.get("host", "").lower(), headers.get("origin")):
            kind, _, bearer = headers.get("authorization", "").partition(" ")
            token = bearer if kind.lower() == "bearer" else request.query_params.get("token", "")
            scope["auth"] = AuthCredentials(self._access.scopes(token))
            answer = self._app
        elif scope["type"] == "websocket":
            answer = WebSocketClose()
        else:
            answer = PlainTextResponse("other origins and host names are refused\n", 403)
        await answer(scope, receive, send)
