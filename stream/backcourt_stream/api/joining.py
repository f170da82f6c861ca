"""The link, and its QR code, by which another device joins."""

import socket
from typing import Literal
from urllib.parse import quote, urlencode

import segno
from msgspec import Struct
from starlette.exceptions import HTTPException
from starlette.requests import Request

from backcourt_models.errors import InputError
from backcourt_stream.api.access import Access, Address, is_loopback


class Guest(Struct):
    """Who is to join."""

    scope: Literal["broadcast", "bench", "write"] = "bench"
    address: str | None = None
    """How the guest reaches this server, if someone has typed that."""
    origin: str | None = None
    """How the asker reached it. A proxy hides the scheme from us, and often the port."""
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
    used = Address.read(guest.origin or request.url.netloc)
    own = _own_address(used, access)
    address = Address.read(guest.address, own.scheme) if guest.address else own
    url = f"{address}/"
    if guest.match:
        url += "?" + urlencode({"match": guest.match})
    if token:
        url += f"#token={quote(token, safe='')}"  # a fragment reaches no proxy's log
    try:
        rows = ["".join(map(str, row)) for row in segno.make_qr(url, error="m").matrix]
    except segno.DataOverflowError:
        raise InputError("the link is too long for a QR code") from None
    listens_outside = access.public is None and not is_loopback(access.host)
    reachable = not address.is_loopback and (listens_outside or not own.is_loopback)
    return Invitation(token, str(address), reachable, url, rows)


def _own_address(used: Address, access: Access) -> Address:
    """The address that the asker used, unless it would lead a tablet to itself."""
    if not used.is_loopback:
        return used
    if access.public is None and access.host in ("0.0.0.0", "::"):
        return used._replace(host=f"{socket.gethostname().partition('.')[0]}.local")
    return access.public or used
