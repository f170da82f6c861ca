"""Takes an analyst's corrections, for a match on the feed or one in the library, and lists them."""

import asyncio
import secrets

from msgspec import Struct
from msgspec.structs import replace
from starlette import status
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute

from backcourt_models.amendments import in_force, is_about, shot_correction, with_shot
from backcourt_models.errors import RecordError
from backcourt_models.match_clock import MatchClock
from backcourt_models.match_log import MatchLog
from backcourt_models.messages import (
    MatchState,
    Message,
    Network,
    Possession,
    Recognition,
    Shot,
    ShotCorrection,
)
from backcourt_models.records import Correction, Player
from backcourt_models.sport import sport_named
from backcourt_stream.api import Backend
from backcourt_stream.api.access import BENCH, WRITE
from backcourt_stream.api.responses import endpoint, query, raw_body, route
from backcourt_stream.api.timeline import Timelines
from backcourt_stream.feed.amender import MAX_CORRECTIONS
from backcourt_stream.library import amendments
from backcourt_stream.library.library import Library
from backcourt_stream.runtime import wire

COURT_MARGIN = 2.0
"""Metres outside the lines from which a shot can still be thrown."""


class _Where(Struct):
    match: str = ""
    library: bool = False
    """Whether the id is the library's, where the feed has another match under the same one."""


class _Listing(Struct):
    """A match's corrections that are in force, and what a page needs to make more."""

    corrections: list[Correction]
    messages: list[Message]
    """The scoreboard, the shots without their moves, their recognitions, and the lost balls."""
    players: list[Player]
    """The roster, and whoever else has had the ball."""
    clocks_ms: dict[int, int | None]
    """The match clock at the time of each correction, message and unmatched event."""

    @classmethod
    def of(cls, log: MatchLog, corrections: list[ShotCorrection]) -> _Listing:
        records = [each.record for each in in_force(corrections)]
        messages: list[Message] = [
            replace(m, move=None) if isinstance(m, Shot) else m
            for m in log.messages()
            if isinstance(m, MatchState | Shot | Recognition)
            or (isinstance(m, Possession) and m.ended == "turnover")
        ]
        clock, events = MatchClock(log.scoreboards), log.state.unmatched_events if log.state else ()
        times = {each.t_ms for group in (records, messages, events) for each in group}
        clocks_ms = {t_ms: clock.period_and_clock(t_ms)[1] for t_ms in times}
        networks = (m for m in log.messages() if isinstance(m, Network))
        seen = [Player(node.player, each.team) for each in networks for node in each.nodes]
        players = {(p.team, p.id): p for p in (*seen, *(log.state.players if log.state else ()))}
        return cls(records, messages, [players[key] for key in sorted(players)], clocks_ms)


def correction_routes(
    timelines: Timelines, backend: Backend, library: Library | None
) -> list[BaseRoute]:
    """Return `/corrections`, which takes one, and `/api/corrections`, which lists a match's."""

    async def find(match: str, where: _Where) -> tuple[MatchLog, list[ShotCorrection], bool]:
        """Return a match's log and its corrections, and whether they are the feed's."""
        if not where.library and (timeline := timelines.of(match, public=False)):
            amender = timeline.history.amender
            return timeline.log, amender.corrections if amender else [], True
        if library is None:
            raise RecordError(f"there is no match {match[:80]!r} on the feed")
        log = await asyncio.to_thread(library.log, match)
        return log, log.source.corrections, False

    async def listed(request: Request) -> object:
        where = query(request, _Where)
        log, corrections, _ = await find(where.match, where)
        return _Listing.of(log, corrections)

    async def correct(request: Request) -> Response:
        record = wire.decode(await raw_body(request))
        if not isinstance(record, Correction):
            raise RecordError("the record is not a correction")
        log, earlier, is_on_feed = await find(record.match, query(request, _Where))
        record = _checked(record, log, earlier)
        if is_on_feed or library is None:
            await backend.correct(record)
        elif source := await asyncio.to_thread(_id_on_feed, library, record.match):
            await backend.correct(amendments.for_match(record, source))
        else:
            model = await backend.model()
            message = shot_correction(record, model.names if model else {}, secrets.token_hex(8))
            await asyncio.to_thread(library.correct, message.match, message)
        return Response(status_code=status.HTTP_202_ACCEPTED)

    return [
        route("POST", "/corrections", WRITE, correct),
        endpoint("GET", "corrections", BENCH, listed),
    ]


def _checked(record: Correction, log: MatchLog, earlier: list[ShotCorrection]) -> Correction:
    """Return a correction with its shot filled in. Raises RecordError if it fits no shot."""
    if len(earlier) >= MAX_CORRECTIONS:
        raise RecordError(f"a match has at most {MAX_CORRECTIONS:,} corrections")
    if record.action == "add":
        _check_added(record, log)
        return record
    for message in log.messages():
        if isinstance(message, Shot) and message.id == record.shot:
            return with_shot(record, message)
    for each in earlier if record.action == "undo" else ():  # a removed shot is only here
        if each.record.shot == record.shot:
            return with_shot(record, each.record)
    raise RecordError(f"there is no shot {record.shot!r} to correct")


def _check_added(record: Correction, log: MatchLog) -> None:
    if log.state is None or record.team not in log.state.score:
        raise RecordError(f"the match has no team {record.team!r}")
    sport = sport_named(log.state.sport)
    for name, value, size in ("x", record.x, sport.length), ("y", record.y, sport.width):
        if value is None or not -COURT_MARGIN <= value <= size + COURT_MARGIN:
            raise RecordError(f"a shot needs its {name}, from 0 to {size:g} m")
    first, last = log.scoreboards[0], log.scoreboards[-1]
    if record.t_ms <= first.t_ms or (last.phase == "ended" and record.t_ms > last.t_ms):
        raise RecordError(f"{record.t_ms} ms is outside the match, on the positions' clock")
    for shot in log.messages():
        if isinstance(shot, Shot) and (shot.t_ms == record.t_ms or is_about(record, shot)):
            raise RecordError("there is a shot at that moment already: correct or remove that one")


def _id_on_feed(library: Library, match: str) -> str | None:
    """Return the id under which the server last followed a match, unless another has it now."""
    with library.reading() as db:
        sources = "SELECT source_id FROM sessions, kept_sessions WHERE session = id AND match = ?"
        for (source,) in db.execute(sources, (match,)).fetchall():
            if amendments.latest_session(db, source)[1] == match:
                return str(source)
    return None
