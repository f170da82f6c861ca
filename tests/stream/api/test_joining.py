"""Where the QR code leads, for each way to run and to reach a server. Nothing listens."""

import pytest
from starlette.authentication import AuthCredentials
from starlette.requests import Request

from backcourt_stream.api.access import SCOPES, Access, Address
from backcourt_stream.api.joining import Guest, invite

HERE, PROXY = "http://127.0.0.1:8765", "https://club.example:8443"


@pytest.mark.parametrize(
    ("host", "public", "origin", "typed", "address", "reachable"),
    [
        ("127.0.0.1", None, HERE, None, HERE, False),
        ("127.0.0.1", None, PROXY, None, PROXY, True),
        ("127.0.0.1", None, PROXY, "tv.example", "https://tv.example", True),
        ("0.0.0.0", None, HERE, None, "http://laptop.local:8765", True),
        ("0.0.0.0", None, HERE, "192.168.1.20:8765", "http://192.168.1.20:8765", True),
        ("0.0.0.0", None, HERE, "[::1]:8765", "http://[::1]:8765", False),
        # Under Compose
        ("0.0.0.0", HERE, HERE, None, HERE, False),
        ("0.0.0.0", HERE, HERE, "192.168.1.20:8765", "http://192.168.1.20:8765", False),
        ("0.0.0.0", HERE, PROXY, None, PROXY, True),
        ("0.0.0.0", f"{PROXY}/", HERE, None, PROXY, True),
    ],
)
def test_the_address_is_one_that_a_tablet_reaches_or_is_said_not_to_be(
    monkeypatch, host, public, origin, typed, address, reachable
):
    monkeypatch.setattr("socket.gethostname", lambda: "laptop.home")
    access = Access(host, bench=16 * "x", public=public and Address.read(public))
    request = Request({"type": "http", "auth": AuthCredentials(SCOPES)})
    invitation = invite(Guest(origin=origin, address=typed), request, access)
    assert (invitation.url, invitation.reachable) == (f"{address}/#token={16 * 'x'}", reachable)


def test_without_tokens_a_page_on_another_port_is_refused():
    assert not Access().admits("localhost", "http://localhost:3000")
