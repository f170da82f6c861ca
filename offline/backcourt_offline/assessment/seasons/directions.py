"""Turn logged events so that every team attacks towards high x in every period.

Most event tables are written that way. Others give places as the camera sees them, so that the
two teams attack opposite goals and change ends at half-time.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

import numpy as np
import polars as pl

from backcourt_offline.assessment.seasons.season import COMPLETED, SeasonSport

FEWEST_PLAYERS = 4
"""Fewer players do not show the shape of a team."""
FEWEST_TOUCHES = 3
"""The mean of fewer touches does not show where a player plays."""
OPPOSITE = -0.5
"""Two periods whose mean places correlate below this were played in opposite directions."""
FEWEST_SHOTS = 3
"""With this many shots, one attempt from the own half does not move their median."""
KEEPER_DEPTH = 0.3
"""Only a keeper's mean place is this far from the centre, as a share of the pitch's length."""
FEWEST_COURT_TOUCHES = 40
"""A handball team has most of this many touches in the opponents' half."""

_PERIOD = ("match", "team", "period")


def reversed_periods(events: pl.DataFrame, sport: SeasonSport) -> list[tuple[str, str, int]]:
    """Return each match, team and period in which the team plainly attacks towards low x."""
    passes = events.filter(pl.col("type").is_in(["pass", "shot"]))
    received = events.filter(COMPLETED).with_columns(player="receiver", x="to_x", y="to_y")
    touches = (
        pl.concat([passes, received])
        .select(
            *_PERIOD,
            "player",
            shot=pl.col("type") == "shot",
            x=pl.col("x") / sport.length - 0.5,
            y=(pl.col("y") - sport.width / 2) / sport.length,
        )
        .drop_nulls()
    )
    means = touches.group_by(*_PERIOD, "player").agg(
        pl.mean("x", "y"), touches=pl.len(), shots=pl.col("x").filter("shot")
    )
    teams: dict[tuple[str, str], dict[int, dict[str, _Touches]]] = {}
    for match, team, period, player, x, y, count, shots in means.sort(*_PERIOD).rows():
        periods = teams.setdefault((match, team), {})
        periods.setdefault(period, {})[player] = _Touches(complex(x, y), count, shots)
    return [(*key, period) for key, own in teams.items() for period in _reversed(own, sport)]


def turned(
    events: pl.DataFrame, sport: SeasonSport, periods: list[tuple[str, str, int]]
) -> pl.DataFrame:
    """Rotate the places of these periods by half a turn about the centre."""
    keys = pl.DataFrame(periods, events.select(_PERIOD).schema, orient="row")
    chosen = pl.struct(_PERIOD).is_in(keys.to_struct().implode())
    sizes = {"x": sport.length, "to_x": sport.length, "y": sport.width, "to_y": sport.width}
    return events.with_columns(
        pl.when(chosen).then(size - pl.col(axis)).otherwise(axis).alias(axis)
        for axis, size in sizes.items()
    )


class _Touches(NamedTuple):
    """One player's touches in one period. Places count from the centre, in pitch lengths."""

    mean: complex
    number: int
    shots_x: list[float]


def _reversed(periods: dict[int, dict[str, _Touches]], sport: SeasonSport) -> Iterator[int]:
    """First bring a team's periods into one direction, and then find out which one that is."""
    first = next(iter(periods.values()))
    signs = {n: -1 if _correlation(first, own) < OPPOSITE else 1 for n, own in periods.items()}
    shots: list[float] = []
    sums: dict[str, float] = defaultdict(float)
    counts: Counter[str] = Counter()
    for number, players in periods.items():
        for player, touches in players.items():
            shots += [signs[number] * x for x in touches.shots_x]
            sums[player] += signs[number] * touches.mean.real * touches.number
            counts[player] += touches.number
    depths = [sums[player] / count for player, count in counts.items() if count >= FEWEST_TOUCHES]
    if len(shots) >= FEWEST_SHOTS:
        backwards = median(shots) < 0
    elif sport.name == "football":
        backwards = len(depths) >= FEWEST_PLAYERS and max(depths) > max(KEEPER_DEPTH, -min(depths))
    else:
        backwards = counts.total() >= FEWEST_COURT_TOUCHES and sum(sums.values()) < 0
    return (number for number, sign in signs.items() if (sign < 0) != backwards)


def _correlation(one: dict[str, _Touches], other: dict[str, _Touches]) -> float:
    """Return 1 if the players keep their places within the team, and -1 if it is turned round."""
    common = sorted(one.keys() & other.keys())
    weights = np.array([min(one[player].number, other[player].number) for player in common])
    if (weights >= FEWEST_TOUCHES).sum() < FEWEST_PLAYERS:
        return 0.0
    places = np.array([[own[player].mean for player in common] for own in (one, other)])
    covariance = np.cov(places, fweights=weights).real
    return float(covariance[0, 1] / (np.sqrt(covariance[0, 0] * covariance[1, 1]) + 1e-12))
