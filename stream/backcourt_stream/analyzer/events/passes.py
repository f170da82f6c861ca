"""Make a pass of a catch, and give it its kind and its value."""

from backcourt_models.messages import Pass
from backcourt_models.passing.values import WEIGHTS, pass_kind, pass_value
from backcourt_models.records import Track
from backcourt_models.sport import Sport
from backcourt_stream.analyzer.tracking.ring_buffers import NOBODY
from backcourt_stream.analyzer.tracking.tracker import Detection

LONGEST_PASS_MS = 3000
"""A ball that was free for longer was picked up, not passed."""


def pass_of(catch: Detection, match: str, tracks: list[Track], sport: Sport) -> Pass | None:
    """Return the pass that a catch completes, or None if no team-mate has just thrown the ball."""
    if catch.thrower == NOBODY or catch.t_ms - catch.start_ms > LONGEST_PASS_MS:
        return None
    (team, receiver), (passers, passer) = tracks[catch.slot], tracks[catch.thrower]
    if team != passers:
        return None
    start = origin = sport.from_corner(catch.thrower_x, catch.thrower_y)
    end = destination = sport.from_corner(catch.x, catch.y)
    if catch.side < 0:
        start = sport.from_corner(-catch.thrower_x, -catch.thrower_y)
        end = sport.from_corner(-catch.x, -catch.y)
    kind, length = pass_kind(start, end, sport), sport.length
    return Pass(
        id=f"{match}:pass:{catch.start_ms}",
        match=match,
        t_ms=catch.start_ms,
        team=team,
        passer=passer,
        receiver=receiver,
        value=pass_value(1 - start[0] / length, 1 - end[0] / length, WEIGHTS[sport.name][kind]),
        origin=origin,
        destination=destination,
        caught_ms=catch.t_ms,
        kind=kind,
        canonical=(start, end),
    )
