"""What the Matches and review pages draw, read from the library."""

from itertools import compress
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from backcourt_models.errors import InputError
from backcourt_models.match_clock import MatchClock
from backcourt_models.messages import Frame, MatchState
from backcourt_models.records import BALL
from backcourt_models.sport import sport_named
from backcourt_stream.library import playlists, video
from backcourt_stream.library.library import Library
from backcourt_stream.library.search import Filters, ListedAttack, Match

PAGE = 100
"""Attacks in one answer."""
MAX_SPAN_MS = 30_000
FRAME_MS = 40
"""No more frames than one in this time are sent, since the page moves the players in between."""
BESIDE_COURT_M = 0.5
"""Whoever is further than this outside the lines is taken for a substitute, and is not drawn."""

type TimeMs = Annotated[int, Meta(gt=-(2**53), lt=2**53)]


class Span(Struct):
    match: str
    start_ms: TimeMs
    end_ms: TimeMs


class Paging(Struct):
    like: str | None = None
    """The id of an attack. Those that pass the filters are then ordered by their likeness to it."""
    skip: Annotated[int, Meta(ge=0)] = 0


class VideoView(Struct):
    name: str
    problem: str | None
    marks: int


class MatchRow(Struct):
    match: Match
    video: VideoView | None


class Found(Struct):
    total: int
    attacks: list[ListedAttack]


class PeriodView(Struct):
    number: int
    start_ms: int
    end_ms: int
    zero_ms: int | None
    """When the video would have begun, on the positions' clock. None if it is not in step."""
    clocks_ms: list[int | None]
    """The match clock at each second from `start_ms`."""


class Review(Struct):
    """All that the review of a match needs but its frames."""

    match: Match
    state: MatchState | None
    attacks: list[ListedAttack]
    periods: list[PeriodView]
    goals_ms: list[list[int]] | None
    """When each of the match's teams scored. None if nobody kept the score."""
    video: VideoView | None


def match_rows(library: Library) -> list[MatchRow]:
    """Return every match, the latest first."""
    attached = video.videos(library)
    return [MatchRow(match, _view(attached.get(match.id))) for match in reversed(library.matches())]


def choices(library: Library, filters: Filters) -> dict[str, list[str]]:
    """Return the values that some filters can have, among the attacks that pass others."""
    attacks = library.attacks(filters)
    with library.reading() as db:
        saved = playlists.names(db)
    values = {
        "play": {name for attack in attacks for name in attack.plays},
        "player": {name for attack in attacks for name in attack.players},
        "situation": {name for a in attacks for name in (a.situation or "", *a.circumstances)},
        "formation": {attack.formation or "" for attack in attacks},
        "playlist": set(saved),
    }
    return {name: sorted(each - {""}, key=str.casefold) for name, each in values.items()}


def search(library: Library, filters: Filters, like: str | None) -> list[ListedAttack]:
    """Return the attacks in the page's order: the latest match first, or the most alike."""
    if like:
        return library.like(like, filters)
    attacks = library.attacks(filters)
    if filters.playlist:
        return attacks
    order = {match: i for i, match in enumerate(dict.fromkeys(each.match for each in attacks))}
    return sorted(attacks, key=lambda attack: -order[attack.match])


def page_of(library: Library, filters: Filters, paging: Paging) -> Found:
    attacks = search(library, filters, paging.like)
    return Found(len(attacks), attacks[paging.skip :][:PAGE])


def save_playlist(library: Library, name: str, filters: Filters, like: str | None) -> None:
    attacks = search(library, filters, like)
    with library.writing() as db:
        playlists.save(db, name, attacks)


def delete_playlist(library: Library, name: str) -> None:
    with library.writing() as db:
        playlists.delete(db, name)


def review_of(library: Library, id: str) -> Review:
    match, log, attacks = library.match(id), library.log(id), library.attacks(Filters(match=id))
    clock, attached = MatchClock(log.scoreboards), video.videos(library).get(id)
    periods = [
        PeriodView(
            period.number,
            period.start_ms,
            period.end_ms,
            period.zero_ms(attached),
            [clock.period_and_clock(t)[1] for t in range(period.start_ms, period.end_ms + 1, 1000)],
        )
        for period in video.periods_in(attacks)
    ]
    goals = [a for attack in log.attacks() for a in attack.actions if a.ended == "goal"]
    goals_ms = [[goal.t_ms for goal in goals if goal.team == team.id] for team in match.teams]
    return Review(
        match, log.state, attacks, periods, goals_ms if match.goals else None, _view(attached)
    )


def frames_in(library: Library, span: Span) -> list[Frame]:
    """Return the court as the feed would show it, but without the ball's holder."""
    if not 0 <= span.end_ms - span.start_ms <= MAX_SPAN_MS:
        raise InputError(f"ask for at most {MAX_SPAN_MS // 1000} s of frames at a time")
    sport = sport_named(library.match(span.match).sport)
    frames = library.frames(span.match, span.start_ms, span.end_ms)
    _, rows = np.unique(frames.t_ms // FRAME_MS, return_index=True)
    xy, half = frames.xy[rows].astype(float).round(2), np.array([sport.length, sport.width]) / 2
    is_ball = np.array([track.team == BALL for track in frames.tracks], bool)
    is_shown = (abs(xy - half) <= half + BESIDE_COURT_M).all(axis=2)
    # Spare balls are tracked too. The one in play is that which travels furthest on the court.
    steps = np.linalg.norm(np.diff(np.where(is_shown[..., None], xy, np.nan), axis=0), axis=2)
    travelled = np.nansum(steps, axis=0)
    ball = max(np.flatnonzero(is_ball), key=lambda column: travelled[column], default=None)
    return [
        Frame(
            id=f"{span.match}:frame:{t_ms}",
            match=span.match,
            t_ms=t_ms,
            players=tuple(
                (team, player, x, y)
                for (team, player), (x, y) in compress(
                    zip(frames.tracks, places, strict=True), on & ~is_ball
                )
            ),
            ball=tuple(places[ball]) if ball is not None and on[ball] else None,
            holder=None,
        )
        for t_ms, places, on in zip(frames.t_ms[rows].tolist(), xy.tolist(), is_shown, strict=True)
    ]


def _view(attached: video.Video | None) -> VideoView | None:
    return attached and VideoView(attached.path.name, attached.problem(), len(attached.marks))
