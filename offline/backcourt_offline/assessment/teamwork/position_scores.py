"""How well each player suits each position, from 0 to 100."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from backcourt_models.arrays import Doubles
from backcourt_models.errors import InputError
from backcourt_models.sport import HANDBALL, POSITIONS
from backcourt_offline.assessment.seasons.season import COMPLETED, Season

KEEPER = "GK"
_WING = {"goal": 0.35, "caught wing": 0.25, "shot": 0.15, "caught outlet": 0.15, "simple": 0.1}
_BACK = {"goal": 0.35, "shot": 0.2, "pivot": 0.2, "wing": 0.15, "skip": 0.1, "simple": 0.1}
WEIGHTS: dict[str, dict[str, dict[str, float]]] = {
    "football": {
        KEEPER: {"reflexes": 0.35, "save attempt": 0.35, "hand pass": 0.15, "simple pass": 0.15},
        "D": {
            "clearance": 0.35,
            "ground defending duel": 0.35,
            "air duel": 0.25,
            "high pass": 0.2,
            "head pass": 0.05,
            "launch": 0.05,
            "ground loose ball duel": 0.05,
        },
        "M": {
            "simple pass": 0.35,
            "smart pass": 0.35,
            "ground attacking duel": 0.25,
            "ground defending duel": 0.25,
            "touch": 0.2,
            "high pass": 0.15,
            "cross": 0.05,
            "ground loose ball duel": 0.05,
        },
        "F": {
            "shot": 0.35,
            "ground attacking duel": 0.25,
            "cross": 0.15,
            "touch": 0.15,
            "smart pass": 0.15,
            "simple pass": 0.15,
            "air duel": 0.1,
            "head pass": 0.1,
            "acceleration": 0.05,
        },
    },
    "handball": {
        KEEPER: {"save": 0.7, "outlet": 0.2, "build-up": 0.1},
        "LW": _WING,
        "LB": _BACK,
        "CB": {"simple": 0.3, "pivot": 0.25, "goal": 0.2, "hand-off": 0.15, "skip": 0.1},
        "PV": {"caught pivot": 0.35, "goal": 0.35, "shot": 0.2, "caught outlet": 0.1},
        "RB": _BACK,
        "RW": _WING,
    },
}
"""The weight of each event, by sport and position. Football's outfield weights are the paper's."""
OWN_POSITION_SHARE = 0.3
"""The share of his time in attack from which a position is fully a handball player's own."""
KEEPER_DEPTH_M = 9.0
"""A handball player who stays this near his own goal while his team attacks is in goal."""
SIDE_LINE_M = 1.0
"""Whoever stays this near a side line may be sitting on the bench."""


@dataclass(frozen=True)
class PositionScores:
    """A squad. `scores` has a row for each player and a column for each position."""

    players: list[str]
    matches: list[int]
    positions: list[str]
    scores: Doubles
    """NaN for a keeper in the field and for a field player in goal."""


def formation_slots(sport: str, formation: str | None) -> list[str]:
    """List the positions of a line-up. Raises InputError for an unknown formation."""
    if sport == "handball":
        seven = {
            "3-3": ["GK", "LW", "LB", "CB", "RB", "RW", "PV"],
            "2-4": ["GK", "LW", "LB", "RB", "RW", "PV", "PV"],
        }
        if slots := seven.get((formation or "3-3").replace(":", "-")):
            return slots
        raise InputError(
            f"unknown formation {formation!r}: handball has 3-3, and 2-4 with two pivots"
        )
    lines = [int(line) for line in re.findall(r"\d", formation or "4-4-2")]
    if re.search(r"[^\d\s:-]", formation or "") or len(lines) < 3 or sum(lines) != 10:
        raise InputError(
            f"unknown formation {formation!r}: write ten players as in 4-4-2 or 4-2-3-1"
        )
    return [KEEPER, *"D" * lines[0], *"M" * sum(lines[1:-1]), *"F" * lines[-1]]


def position_scores(season: Season, team: str) -> PositionScores:
    """Score everyone who played.

    Each event's count per match is scaled over the squad to run from 0.5 to 1.5. The weighted sum
    is scaled so that the best player in each position has 100.
    """
    events, weights = season.events.filter(team=team), WEIGHTS[season.sport.name]
    if events.filter(COMPLETED).is_empty():
        raise InputError(f"{team!r} completed no passes in these matches")
    played = matches_played(season, team)
    players = sorted(played)
    plain = pl.col("type").is_in(["shot", "goal", "save"])
    actions = pl.concat(
        [
            events.select("player", action=pl.when(plain).then("type").otherwise("kind")),
            events.filter(COMPLETED).select(player="receiver", action="caught " + pl.col("kind")),
        ]
    )
    counts = {(p, action): n for p, action, n in actions.group_by("player", "action").len().rows()}

    def scaled(action: str) -> Doubles:
        rates = np.array([counts.get((player, action), 0) / played[player] for player in players])
        return np.asarray((rates - rates.min()) / (np.ptp(rates) or 1) + 0.5, np.float64)

    positions = list(weights)
    scores = np.array(
        [sum(w * scaled(action) for action, w in weights[at].items()) for at in positions]
    ).T
    listed = [season.positions.get((team, player)) for player in players]
    if season.sport.name == "handball":
        fit = _time_in_position(season.places.filter(team=team), players, positions)
        named = np.array([[own == at for at in positions] for own in listed])
        keepers = np.where([own is None for own in listed], fit[:, 0] > 0.5, named[:, 0])
        scores *= np.where(named, 1, np.minimum(fit / OWN_POSITION_SHARE, 1))
    else:
        saves = [sum(counts.get((p, d), 0) for d in ("reflexes", "save attempt")) for p in players]
        keepers = np.array([own == KEEPER for own in listed])
        keepers = keepers if keepers.any() else np.array(saves) > 0
    allowed = keepers[:, None] == (np.array(positions) == KEEPER)
    best = (scores * allowed).max(axis=0)
    scores = np.where(allowed, 100 * scores / np.where(best > 0, best, 1), np.nan)
    return PositionScores(players, [played[player] for player in players], positions, scores)


def matches_played(season: Season, team: str) -> dict[str, int]:
    """Count the matches in which each player completed a pass, as the paper does.

    A handball pivot may only ever shoot, so there any event or time on court counts.
    """
    seen = [season.events.filter(COMPLETED, team=team)]
    if season.sport.name == "handball":
        inside = pl.col("y").is_between(SIDE_LINE_M, HANDBALL.width - SIDE_LINE_M)
        seen += [season.events.filter(team=team), season.places.filter(inside, team=team)]
    appearances = pl.concat(part.select("player", "match") for part in seen).drop_nulls().unique()
    return dict(appearances.group_by("player").len().rows())


def _time_in_position(places: pl.DataFrame, players: list[str], positions: list[str]) -> Doubles:
    """Return the share of his time that each player spends in goal, or nearest each position."""
    across, deep = np.array(HANDBALL.attack_spots).T
    spots = np.column_stack([HANDBALL.length - deep, HANDBALL.width / 2 - across])
    columns = np.array([positions.index(position) for position in POSITIONS[: len(spots)]])
    shares = np.zeros((len(players), len(positions)))
    for row, player in enumerate(players):
        xy = places.filter(player=player).select("x", "y").to_numpy()
        attacking = xy[xy[:, 0] > HANDBALL.length / 2]
        nearest = np.linalg.norm(attacking[:, None] - spots, axis=2).argmin(axis=1)
        in_goal = np.mean(xy[:, 0] < KEEPER_DEPTH_M) if len(xy) else 0
        shares[row] = np.bincount(columns[nearest], minlength=len(positions)) / max(len(nearest), 1)
        shares[row, positions.index(KEEPER)] = in_goal
    return shares
