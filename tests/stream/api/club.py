"""A club's model and match, and a server in this process to try them on."""

import json
from contextlib import contextmanager
from functools import cache, partial
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request

from anyio.from_thread import start_blocking_portal
from msgspec.structs import replace

from backcourt_models.messages import Play, Possession, Recognition, Shot
from backcourt_models.records import Frames, MatchEnd, ScoutEvent
from backcourt_models.sport import HANDBALL
from backcourt_models.tactics import naming
from backcourt_offline.analysis import analyze_to_end, cut_match, moves_among
from backcourt_offline.training import train
from backcourt_offline.training.examples import read_examples
from backcourt_stream.api.access import Access
from backcourt_stream.runtime.serve import serving
from backcourt_stream.sources.replay import replay
from tests.needs import TIMEOUT
from tests.plays import club_match, examples_of, only
from tests.sharing import once_a_run
from tests.stream.processes import fetch

MARKUP = '=1+1<img src="icon.svg" id="planted"><b>x</b>'
TOKENS = Access(broadcast="for television", bench="for the bench", write="for the analyst")


@cache
def training_cuts():
    return [cut for seed in (1, 2, 3) for cut in cut_match(club_match(seed).recording)]


def training_moves():
    return moves_among(training_cuts())


@once_a_run
def club_model():
    """Tactic O1 is "Secret O1" in the club and "Public O1" on air, and so on."""
    return _named(train(training_cuts(), sport=HANDBALL))


@once_a_run
def own_tags_model():
    """It was taught the plays of `own_tags`, and so has no shot, ball or defence."""
    truth = club_match(7, 16).truth
    own = [run for run in truth.plays if run.team == match().start.teams[0].id]
    examples = read_examples(examples_of(replace(truth, plays=own)))
    return _named(train(cut_match(own_tags()), sport=HANDBALL, examples=examples))


@cache
def paper_model():
    return train(training_moves()[:40], sport=HANDBALL, method="paper")


def _named(model):
    for tactic in (*model.offence.tactics, *model.defence.tactics):
        model = naming.rename(model, tactic.id, f"Secret {tactic.id}")
        model = naming.set_public_name(model, tactic.id, f"Public {tactic.id}")
    return model


@cache
def match():
    return club_match(7, 16).recording


@cache
def own_tags():
    """The match as the home club has it if only its own players are tracked."""
    return only(match(), lambda track: track.team == match().start.teams[0].id)


@cache
def standing():
    return analyze_to_end(match(), club_model())[0]


def attacks():
    """Each shot with the recognition of its offence, oldest first."""
    seen = {m.shot: m for m in standing() if isinstance(m, Recognition) and m.side == "offence"}
    return [(shot, seen[shot.id]) for shot in standing() if isinstance(shot, Shot)]


def known_shot():
    """The first shot from a known tactic that the tracking shows, and so needs no scout."""
    seen_ms = {m.end_ms for m in standing() if isinstance(m, Possession) and m.ended == "shot"}
    return next((shot, seen) for shot, seen in attacks() if seen.tactic and shot.t_ms in seen_ms)


def plays():
    return [message for message in standing() if isinstance(message, Play)]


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
        self.embedded = server.embedded
        self.ask = partial(ask, server.url)

    def send(self, records):
        self._portal.call(partial(replay, records, self.url, speed=0, token=self._token))

    def model(self):
        return self._portal.call(self.embedded.model)


@contextmanager
def serve(model, port=0, **options):
    """The server has an event loop of its own, since Playwright holds this thread's."""
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(serving(model, port=port, **options)) as server,
    ):
        yield Club(portal, server, options.get("access", Access()).write)
