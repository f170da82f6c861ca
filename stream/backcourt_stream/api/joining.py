"""The link, and its QR code, by which another device joins."""

import re
import socket
from typing import Literal
from urllib.parse import quote, urlencode

import segno
from msgspec import Struct
from starlette.exceptions import HTTPException
from starlette.requests import Request

from backcourt_models.errors import InputError
from backcourt_stream.api.access import Access, is_loopback

_ADDRESS = re.compile(r"([\w.-]{1,253}|\[[\da-fA-F:.]{2,45}\])(:\d{1,5})?", re.ASCII)


class Guest(Struct):
    """Who is to join."""

    scope: Literal["broadcast", "bench", "write"] = "bench"
    address: str | None = None
    """HOST:PORT as the guest reaches this server."""
    secure: bool = False
    """Whether that is through a proxy with TLS."""
    match: str | None = None


class Invitation(Struct):
    token: str | None
    address: str
    reachable: bool
    """False while only this machine can connect."""
    url: str
    qr: list[str]
    """Rows of modules, 1 for dark."""


def invite(guest: Guest, request: Request, access: Access) -> Invitation:
    """Make the link for another device. Nobody can hand out more than their own token allows."""
    if guest.scope not in request.auth.scopes:
        raise HTTPException(403)
    token = getattr(access, guest.scope) or None
    if token is None and not access.scopes(""):
        raise InputError(f"the server has no such token: start it with --{guest.scope}-token")
    address = guest.address or _own_address(request, access)
    if not _ADDRESS.fullmatch(address):
        raise InputError("an address is a host and a port, such as 192.168.1.20:8765")
    url = f"{'https' if guest.secure else 'http'}://{address}/"
    if guest.match:
        url += "?" + urlencode({"match": guest.match})
    if token:
        url += f"#token={quote(token, safe='')}"  # a fragment reaches no proxy's log
    try:
        rows = ["".join(map(str, row)) for row in segno.make_qr(url, error="m").matrix]
    except segno.DataOverflowError:
        raise InputError("the link is too long for a QR code") from None
    reachable = not (is_loopback(access.host) and is_loopback(request.url.hostname or ""))
    return Invitation(token, address, reachable, url, rows)


def _own_address(request: Request, access: Access) -> str:
    """The address that the asker used, unless it would lead a tablet to itself."""
    if access.host in ("0.0.0.0", "::") and is_loopback(request.url.hostname or ""):
        return f"{socket.gethostname().partition('.')[0]}.local:{request.url.port or 80}"
    return request.url.netloc
