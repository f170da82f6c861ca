"""A club's model and match, and a server in this process to try them on."""

import json
from contextlib import contextmanager
from functools import cache, partial
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request

from anyio.from_thread import start_blocking_portal

from backcourt_models import naming
from backcourt_models.messages import Recognition, Shot
from backcourt_models.records import Frames, MatchEnd, ScoutEvent
from backcourt_models.sport import HANDBALL
from backcourt_offline.analysis import analyze_to_end, cut_moves
from backcourt_offline.simulator import Settings, simulate_match
from backcourt_offline.training import train
from backcourt_stream.access import Access
from backcourt_stream.replay import replay
from backcourt_stream.serve import serving
from tests.needs import TIMEOUT
from tests.stream.processes import fetch

MARKUP = '=1+1<img src="icon.svg" id="planted"><b>x</b>'
TOKENS = Access(broadcast="for television", bench="for the bench", write="for the analyst")


@cache
def training_moves():
    return [move for seed in (1, 2, 3) for move in cut_moves(simulate_match(seed).recording)]


@cache
def club_model():
    """Tactic O1 is "Secret O1" in the club and "Public O1" on air, and so on."""
    model = train(training_moves(), sport=HANDBALL)
    for tactic in (*model.offence.tactics, *model.defence.tactics):
        model = naming.rename(model, tactic.id, f"Secret {tactic.id}")
        model = naming.set_public_name(model, tactic.id, f"Public {tactic.id}")
    return model


@cache
def match():
    return simulate_match(7, Settings(minutes=16)).recording


@cache
def standing():
    return analyze_to_end(match(), club_model())[0]


def attacks():
    """Each shot with the recognition of its offence, oldest first."""
    seen = {m.shot: m for m in standing() if isinstance(m, Recognition) and m.side == "offence"}
    return [(shot, seen[shot.id]) for shot in standing() if isinstance(shot, Shot)]


def records(*, until_ms=None, scout=True):
    """The match without its end, so that it can still be corrected."""
    for record in match().records(block=20):
        if isinstance(record, Frames) and until_ms is not None and record.t_ms[0] > until_ms:
            return
        if not isinstance(record, MatchEnd) and (scout or not isinstance(record, ScoutEvent)):
            yield record


def ask(url, path, body=None, *, token=None, headers=(), **parameters):
    """The status of an answer, and its JSON or text."""
    headers = dict(headers) | ({"Authorization": f"Bearer {token}"} if token else {})
    data = body if isinstance(body, bytes | None) else json.dumps(body).encode()
    request = Request(f"{url}/api/{path}?{urlencode(parameters)}", data, headers)
    try:
        with fetch(request, timeout=TIMEOUT) as answer:
            return answer.status, json.load(answer)
    except HTTPError as error:
        with error:
            return error.code, error.read().decode()


class Club:
    def __init__(self, portal, server, token):
        self._portal, self._token, self.url = portal, token, server.url
        self.station = server.station
        self.ask = partial(ask, server.url)

    def send(self, records):
        self._portal.call(partial(replay, records, self.url, speed=0, token=self._token))

    def model(self):
        return self._portal.call(self.station.model)


@contextmanager
def serve(model, port=0, **options):
    """The server has an event loop of its own, since Playwright holds this thread's."""
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(serving(model, port=port, **options)) as server,
    ):
        yield Club(portal, server, options.get("access", Access()).write)
