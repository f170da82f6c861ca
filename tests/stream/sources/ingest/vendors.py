"""Sportradar's timeline and DataCore's live play-by-play on loopback, as they are documented."""

import time
from collections import deque
from contextlib import asynccontextmanager

from aiohttp import web

KEY, CLIENT, SECRET = "key-not-to-be-seen", "client-7", "secret-not-to-be-seen"
TIMELINE = "/handball/production/v2/en/sport_events/sr:sport_event:1/timeline.json"
FIXTURE = "/v1/handball/o/h1s44/fixtures/009e9276-5c80-11e8-9c2d-fa7ae01bbebc"
LIVE = f"{FIXTURE}/playbyplay/live"


class Vendor:
    """`mishaps` are given in turn in place of the next answers with events."""

    def __init__(self):
        self.timeline, self.setup, self.events = {}, [], []
        self.mishaps, self.requests, self.tokens = deque(), [], []
        self.page_rows, self.next_host = 1000, None
        self.minute_s, self.throttled = 0, 0
        self._asked_s = deque(maxlen=2)

    @asynccontextmanager
    async def serving(self):
        app = web.Application()
        app.router.add_route("*", "/{path:.*}", self._answer)
        await (runner := web.AppRunner(app, access_log=None)).setup()
        try:
            await web.TCPSite(runner, "127.0.0.1", 0).start()
            self.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
            yield self
        finally:
            await runner.cleanup()

    async def _answer(self, request):
        self.requests.append(request)
        if request.path == "/v1/oauth2/rest/token":
            return self._token(await request.json())
        if request.path in (TIMELINE, LIVE) and self.mishaps:
            return self.mishaps.popleft()
        if request.path == TIMELINE:
            if request.headers.get("x-api-key") != KEY or "api_key" in request.query:
                return web.Response(status=403, text=f"Not authorized: {request.headers}")
            return web.json_response(self.timeline | {"generated_at": time.time()})
        if request.headers.get("Authorization") not in [f"Bearer {t}" for t in self.tokens[-1:]]:
            return web.json_response({"message": "Unauthorized"}, status=401)
        if request.path == f"{FIXTURE}/events/export" and request.query["onlySetup"] == "true":
            return self._page(request, [{"type": "event", "data": row} for row in self.setup], 10)
        if request.path != LIVE:
            return web.Response(status=404)
        if len(self._asked_s) == 2 and time.monotonic() - self._asked_s[0] < self.minute_s:
            self.throttled += 1
            return web.json_response({"message": "Too Many Requests"}, status=429)
        self._asked_s.append(time.monotonic())
        return self._page(request, self.events, 1000)

    def _token(self, body):
        asked = {"sport": "handball", "organization": {"id": ["h1s44"]}}
        login = {"credentialId": CLIENT, "credentialSecret": SECRET, **asked}
        if body != login | {"scopes": ["read:organization"]}:
            return web.json_response({"error": body}, status=401)
        self.tokens.append(f"token-{len(self.tokens)}-not-to-be-seen")
        return web.json_response({"data": {"token": self.tokens[-1], "expiresIn": 3600}})

    def _page(self, request, rows, usual_limit):
        limit = min(int(request.query.get("limit", usual_limit)), self.page_rows)
        offset = int(request.query.get("offset", 0))
        links = {"self": str(request.url)}
        if offset + limit < len(rows):
            following = request.rel_url.update_query(offset=offset + limit, limit=limit)
            links["next"] = f"{self.next_host or self.url}{following}"
        page = rows[offset : offset + limit]
        return web.json_response({"meta": {"count": len(page)}, "links": links, "data": page})
