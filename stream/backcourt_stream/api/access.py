"""Who may do what on a server: tokens and their scopes, host names and origins."""

import re
import secrets
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import unquote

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

_ADDRESS = re.compile(r"(?:(https?)://)?([\w.-]{1,253}|\[[\da-f:.]{2,45}\])(:\d{1,5})?/?", re.ASCII)


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


class Address(NamedTuple):
    """How a browser reaches a server."""

    scheme: str
    host: str
    port: str
    """With its colon, or empty."""

    @classmethod
    def read(cls, text: str, scheme: str = "http") -> Address:
        """Read `[SCHEME://]HOST[:PORT]`. Raises InputError for anything else."""
        if not (found := _ADDRESS.fullmatch(text.strip().lower())):
            raise InputError(
                "an address is a host and a port, such as 192.168.1.20:8765 or "
                f"https://club.example:8443, and not {text[:80]!r}"
            )
        return cls(found[1] or scheme, found[2], found[3] or "")

    def __str__(self) -> str:
        return f"{self.scheme}://{self.host}{self.port}"

    @property
    def is_loopback(self) -> bool:
        return is_loopback(self.host.strip("[]"))


@dataclass(frozen=True)
class Access:
    """Where a server listens, and its tokens. Raises InputError if that would not be safe."""

    host: str = "127.0.0.1"
    broadcast: str | None = field(default=None, repr=False)
    bench: str | None = field(default=None, repr=False)
    write: str | None = field(default=None, repr=False)
    public: Address | None = None
    """Where others reach the server, if a proxy or a container stands between."""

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
        if origin is not None:
            own, origin = (f"http://{host}", f"https://{host}"), origin.lower()
            # A proxy may leave the port out of `Host`. Another port's page still lacks the token.
            if origin not in own and not (self._tokens and origin.rpartition(":")[0] in own):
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
            # A header holds only ASCII for certain, so the pages percent-encode their token.
            scopes = self._access.scopes(token) or self._access.scopes(unquote(token))
            scope["auth"] = AuthCredentials(scopes)
            answer = self._app
        elif scope["type"] == "websocket":
            answer = WebSocketClose()
        else:
            reason = "other origins are refused, and without tokens so are proxies and host names\n"
            answer = PlainTextResponse(reason, 403)
        await answer(scope, receive, send)
