"""Asks Sportradar's and DataCore's web services for a match's events, as their files hold them.

Keys are read from the environment and travel only in requests to the address's own host, or to
DataCore's token service. No message quotes a query, an answer or an error of the HTTP library,
since any of those may hold a key.
"""

import asyncio
import math
import os
import time
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

import aiohttp
import msgspec
from yarl import URL

from backcourt_models.errors import InputError, TransportError
from backcourt_stream.runtime.wire import UNREADABLE
from backcourt_stream.sources.tables.entries import MAX_BYTES

SPORTRADAR_KEY = "BACKCOURT_SPORTRADAR_KEY"
DATACORE_ID, DATACORE_SECRET = "BACKCOURT_DATACORE_ID", "BACKCOURT_DATACORE_SECRET"
LOOPBACK = ("127.0.0.1", "::1", "localhost")
TIMEOUT_S = 15.0
MAX_REDIRECTS = 3
PAGE_ROWS, MAX_PAGES = 1000, 50
"""DataCore's largest page. A match fills one or two."""
LONGEST_WAIT_S = 300.0
"""A longer Retry-After is cut to this, since the match would be over before it had passed."""


class RefusedError(TransportError):
    """The service does not accept the key."""


class BusyError(TransportError):
    """The service has had too many requests."""


class VendorApi:
    """One match at one service. Every method that asks it may raise TransportError."""

    def __init__(self, url: URL, every_s: float) -> None:
        self.name, self.host, self.every_s = str(url.with_query(None)), url.host, every_s
        self._url, self._next_s = url, 0.0

    async def events(self, http: aiohttp.ClientSession) -> tuple[object, int]:
        """Return all that is logged so far as one JSON document, and its number of events."""
        raise NotImplementedError

    async def _wait_for_turn(self) -> None:
        await asyncio.sleep(self._next_s - time.monotonic())
        self._next_s = time.monotonic() + self.every_s

    async def _ask(
        self, http: aiohttp.ClientSession, url: URL, headers: Mapping[str, str], body: object = None
    ) -> dict[str, Any]:
        """Return the JSON object that a request is answered with."""
        name = url.with_query(None)
        try:
            for _ in range(MAX_REDIRECTS + 1):
                async with http.request(
                    "GET" if body is None else "POST",
                    url,
                    headers={"Accept": "application/json", **headers},
                    json=body,
                    allow_redirects=False,
                    timeout=aiohttp.ClientTimeout(TIMEOUT_S),
                ) as response:
                    if response.status == HTTPStatus.OK:
                        return msgspec.json.decode(await _content(response), type=dict[str, Any])
                    if response.status // 100 != 3 or "Location" not in response.headers:
                        raise self._refusal(name, response)
                    url = url.join(URL(response.headers["Location"]))
                    if (url.scheme, url.host, url.port) != (name.scheme, name.host, name.port):
                        raise TransportError(
                            f"{name} redirects to another host, which is not asked"
                        )
        except (aiohttp.ClientError, OSError) as error:
            raise TransportError(f"{name} does not answer ({type(error).__name__})") from None
        except (*UNREADABLE, ValueError):
            raise TransportError(f"{name} does not answer with a JSON object") from None
        raise TransportError(f"{name} keeps redirecting")

    def _refusal(self, name: URL, response: aiohttp.ClientResponse) -> TransportError:
        if (wait := response.headers.get("Retry-After", "")).isdecimal():
            self._next_s = max(self._next_s, time.monotonic() + min(int(wait), LONGEST_WAIT_S))
        said = f"{name} answers {response.status}"
        if response.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            return RefusedError(f"{said}: it does not accept the key")
        if response.status == HTTPStatus.TOO_MANY_REQUESTS:
            return BusyError(f"{said}: the key's rate or quota is used up")
        return TransportError(said)


class Sportradar(VendorApi):
    """The sport event timeline, which is whole in every answer."""

    EVERY_S, TRIAL_EVERY_S = 5.0, 15.0
    """A trial key has 1,000 requests in 30 days, which at that pace last for four hours."""

    def __init__(self, url: URL, every_s: float | None) -> None:
        usual_s = self.TRIAL_EVERY_S if "trial" in url.parts else self.EVERY_S
        super().__init__(url.without_query_params("api_key"), every_s or usual_s)
        # Sportradar's older examples have the key in the address.
        key = _key(url, os.environ.get(SPORTRADAR_KEY) or url.query.get("api_key", ""))
        self._headers = {"x-api-key": key} if key else {}

    async def events(self, http: aiohttp.ClientSession) -> tuple[object, int]:
        await self._wait_for_turn()
        try:
            answer = await self._ask(http, self._url, self._headers)
        except RefusedError as error:
            raise RefusedError(f"{error} in {SPORTRADAR_KEY}") from None
        timeline = answer.get("timeline", [] if "sport_event" in answer else None)
        if not isinstance(timeline, list):
            raise TransportError(f"{self.name} does not answer with a timeline")
        # The rest has the time of the answer, and so would differ every time.
        kept = {key: answer[key] for key in ("sport_event", "simulated") if key in answer}
        return kept | {"timeline": timeline}, len(timeline)


class DataCore(VendorApi):
    """The live play-by-play, with the squads from the fixture's setup, which it lacks."""

    EVERY_S = 31.0
    """It allows two requests a minute."""
    RENEW_S = 60.0
    """A token is renewed this long before it expires."""

    def __init__(self, url: URL, every_s: float | None) -> None:
        super().__init__(url, every_s or self.EVERY_S)
        id, secret = (
            _key(url, os.environ.get(name, "")) for name in (DATACORE_ID, DATACORE_SECRET)
        )
        if not (id and secret):
            raise InputError(f"DataCore needs {DATACORE_ID} and {DATACORE_SECRET} to be set")
        at = url.parts.index("o")
        self._login = {
            "credentialId": id,
            "credentialSecret": secret,
            "sport": url.parts[at - 1],
            "organization": {"id": [url.parts[at + 1]]},
            "scopes": ["read:organization"],
        }
        host = str(url.host)
        host = f"token.{host.removeprefix('api.dc.')}" if host.startswith("api.dc.") else host
        self._token_url = url.with_host(host).with_path("/v1/oauth2/rest/token")
        fixture = url.with_path("/".join(("", *url.parts[1 : at + 4])))
        self._setup_url = (fixture / "events" / "export").with_query(onlySetup="true")
        self._setup: list[object] | None = None
        self._token, self._expires_s = "", 0.0

    async def events(self, http: aiohttp.ClientSession) -> tuple[object, int]:
        rows = await self._rows(http, self._url, paced=True)
        try:
            self._setup = await self._rows(http, self._setup_url, paced=False)
        except TransportError:
            if self._setup is None:
                raise
        return [*self._setup, *rows] or {"timeline": []}, len(rows)

    async def _rows(self, http: aiohttp.ClientSession, url: URL, *, paced: bool) -> list[object]:
        """Read every page. Of a link to the next, only the query is used."""
        rows: list[object] = []
        url = url.update_query(limit=url.query.get("limit", PAGE_ROWS))
        for _ in range(MAX_PAGES):
            try:
                if paced:
                    await self._wait_for_turn()
                page = await self._authorized(http, url)
            except BusyError:
                if paced and rows:
                    continue  # Beginning again would only use up more of the rate.
                raise
            match page:
                case {"data": list(data), "links": {"next": str(following)}} if data and following:
                    rows += data
                    url = url.update_query(following.partition("?")[2])
                case {"data": list(data)}:
                    return rows + data
                case _:
                    raise TransportError(f"{self.name} does not answer with a list of events")
        raise TransportError(f"{self.name} has not given its last page in {MAX_PAGES} requests")

    async def _authorized(self, http: aiohttp.ClientSession, url: URL) -> dict[str, Any]:
        """Ask with a token, and once more with a new one if an old one is refused."""
        if time.monotonic() < self._expires_s:
            try:
                return await self._ask(http, url, {"Authorization": f"Bearer {self._token}"})
            except RefusedError:
                self._expires_s = 0
        try:
            match await self._ask(http, self._token_url, {}, self._login):
                case {"data": {"token": str(token)} as grant}:
                    lasts_s = grant.get("expiresIn")
                    lasts_s = lasts_s if isinstance(lasts_s, int) else math.inf
                    self._token, self._expires_s = token, time.monotonic() + lasts_s - self.RENEW_S
                case _:
                    raise TransportError(f"{self._token_url} does not answer with a token")
            return await self._ask(http, url, {"Authorization": f"Bearer {self._token}"})
        except RefusedError as error:
            raise RefusedError(f"{error} in {DATACORE_ID} and {DATACORE_SECRET}") from None


def vendor_api(address: str, every_s: float | None = None) -> VendorApi:
    """Tell the service by its address. Raises InputError if that or a key cannot be used."""
    try:
        url = URL(address.strip()).with_fragment(None)
    except ValueError:
        url = URL()
    if url.scheme not in ("http", "https") or not url.host or url.user or url.password:
        raise InputError("--events-url must begin with https://, and have no user or password")
    match url.parts:
        case (_, *_, _, "o", _, "fixtures", _, "playbyplay", "live"):
            return DataCore(url, every_s)
        case parts if "fixtures" in parts:
            raise InputError("DataCore's address ends in /o/ORG/fixtures/ID/playbyplay/live")
    return Sportradar(url, every_s)


def _key(url: URL, typed: str) -> str:
    key = typed.strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError("a key for --events-url has a character that no key has: copy it again")
    if key and url.scheme != "https" and url.host not in LOOPBACK:
        raise InputError("--events-url must begin with https://, or its key could be read")
    return key


async def _content(response: aiohttp.ClientResponse) -> bytearray:
    content = bytearray()
    async for piece in response.content.iter_any():
        content += piece
        if len(content) > MAX_BYTES:
            raise TransportError(f"an answer with the events is over {MAX_BYTES >> 20} MB")
    return content
