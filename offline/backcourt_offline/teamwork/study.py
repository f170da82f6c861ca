"""All that `backcourt teamwork` says of a team."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from msgspec import Struct

from backcourt_models.errors import InputError
from backcourt_offline.teamwork.indicators import match_indicators
from backcourt_offline.teamwork.lineup import COORDINATION, Lineup, Selection
from backcourt_offline.teamwork.passes import network_of
from backcourt_offline.teamwork.positions import (
    WEIGHTS,
    PositionScores,
    formation_slots,
    position_scores,
)
from backcourt_offline.teamwork.result_model import (
    FEWEST_MATCHES,
    ResultModel,
    fit_result_model,
)
from backcourt_offline.teamwork.season import Season, choose, listed

CLOSE = {"football": 1, "handball": 2, "basketball": 5}
"""The largest difference in the score that makes a close match. Football's is the paper's."""
DIFFERENCE = "goal difference"
FEWEST_TO_CORRELATE = 3


@dataclass(frozen=True)
class Wishes:
    """What the coach asks of the line-up. Players are ids or names."""

    formation: str | None = None
    coordination: float = COORDINATION
    pins: Sequence[str] = ()
    """PLAYER or PLAYER=POSITION."""
    without: Sequence[str] = ()
    min_matches: int = 1
    seed: int = 0


class Match(Struct, frozen=True):
    """One match of the team."""

    match: str
    opponent: str | None
    side: str | None
    coach: str | None
    scored: int | None
    conceded: int | None
    indicators: dict[str, float]


class Member(Struct, frozen=True):
    """A player, and his score in each position that he may play."""

    player: str
    name: str
    matches: int
    scores: dict[str, float]


class Split(Struct, frozen=True):
    """The matches at home, away or under one coach, and the best line-up by them alone."""

    name: str
    matches: int
    won: int
    drawn: int
    lost: int
    scored: int
    conceded: int
    lineup: Lineup | None


class Teamwork(Struct, frozen=True):
    """A team's season. `notes` say why a part is missing."""

    version: int
    team: str
    sport: str
    simulated: bool
    notes: list[str]
    matches: list[Match]
    correlations: dict[str, dict[str, float]]
    """Pearson's, among the indicators that vary and the goal difference."""
    model: ResultModel | None
    squad: list[Member]
    lineup: Lineup | None
    splits: list[Split]


def usual_team(season: Season) -> str:
    """The one team that plays every match. Raises InputError if there is no such one."""
    played = season.events.group_by("team").agg(pl.col("match").n_unique())
    always = played.filter(pl.col("match") == season.events["match"].n_unique())["team"]
    if len(always) != 1:
        raise InputError(f"choose a team with --team: {listed(season.teams)}")
    return str(always[0])


def study_teamwork(season: Season, team: str, wishes: Wishes, *, repeats: int = 3) -> Teamwork:
    """Study a team. With no `repeats` there is no result model. Raises InputError."""
    own, sport = season.events.filter(team=team), season.game.name
    if own.is_empty():
        raise InputError(f"{team!r} plays in none of the chosen matches")
    if sport == "football" and own["type"].is_in(["pass", "kept ball"]).all():
        raise InputError(
            f"{season.files[0]}: it has only passes, and teamwork needs shots and duels too, "
            "with an EventType column"
        )
    matches, notes = _matches(season, team), list(season.notes)
    decided = [m for m in matches if m.scored is not None and m.conceded is not None]
    if missing := len(matches) - len(decided):
        notes.append(f"Matches without a result: {missing}. Name a table of results too.")
    differences = np.array([(m.scored or 0) - (m.conceded or 0) for m in decided])
    labels = np.sign(differences) * (np.abs(differences) > CLOSE[sport])
    model = None
    if repeats and len(decided) >= FEWEST_MATCHES and len(set(labels)) > 1:
        features = _features(decided)
        table = np.column_stack(list(features.values()))
        model = fit_result_model(table, list(features), labels, repeats=repeats, seed=wishes.seed)
    elif repeats:
        notes.append(f"No result model: it needs {FEWEST_MATCHES} matches, with different results.")

    members, lineup, coach = [], None, None
    if sport in WEIGHTS:
        squad = position_scores(season, team)
        members, coach = _members(season, team, squad), _Coach(season, team, squad, wishes)
        try:
            lineup = coach.pick(season)
        except InputError as error:
            if wishes.pins or wishes.without:
                raise
            notes.append(f"{str(error)[0].upper()}{str(error)[1:]}.")
    else:
        notes.append(f"There are no position scores for {sport}, and so no line-up.")
    splits = []
    for name, part in _parts(matches):
        picked = lineup
        if coach and len(part) < len(matches):
            try:
                picked = coach.pick(season.of_matches([m.match for m in part]))
            except InputError as error:
                picked = None
                notes.append(f"{name}: {error}.")
        splits.append(_split(name, part, picked))
    correlations = _correlations(matches)
    return Teamwork(
        1,
        team,
        sport,
        season.simulated,
        notes,
        matches,
        correlations,
        model,
        members,
        lineup,
        splits,
    )


class _Coach:
    """The wishes in the squad's own ids, to pick a line-up from any of its matches."""

    def __init__(self, season: Season, team: str, squad: PositionScores, wishes: Wishes) -> None:
        self.team, self.wishes = team, wishes
        self.slots = formation_slots(season.game.name, wishes.formation)
        names = {player: season.name(team, player) for player in squad.players}
        self.pins: dict[str, str | None] = {}
        for pin in wishes.pins:
            placed = "=" in pin and pin not in (*names, *names.values())
            player, position = pin.rsplit("=", 1) if placed else (pin, "")
            at = choose("position", position, {s: s for s in self.slots}) if placed else None
            self.pins[choose("player", player, names)] = at
        self.without = {choose("player", player, names) for player in wishes.without}
        if both := sorted(self.without & self.pins.keys()):
            raise InputError(f"{listed(names[p] for p in both)} cannot be both pinned and left out")
        played = zip(squad.players, squad.matches, strict=True)
        self.without |= {p for p, count in played if count < wishes.min_matches} - self.pins.keys()

    def pick(self, season: Season) -> Lineup:
        squad = position_scores(season, self.team)
        if absent := sorted(self.pins.keys() - squad.players):
            raise InputError(f"no line-up, since {listed(absent)} did not play in these matches")
        network = network_of(season.events.filter(team=self.team))
        selection = Selection(squad, network, self.slots, self.wishes.coordination)
        return selection.best(self.pins, self.without, self.wishes.seed)


def _matches(season: Season, team: str) -> list[Match]:
    facts = ("side", "coach", "scored", "conceded")
    fixtures = season.fixtures.filter(team=team).select("match", *facts)
    rows = match_indicators(season, team).join(fixtures, "match", "left", maintain_order="left")
    return [
        Match(**{name: row.pop(name) for name in ("match", "opponent", *facts)}, indicators=row)
        for row in rows.to_dicts()
    ]


def _features(matches: Sequence[Match]) -> dict[str, list[float]]:
    features = {name: [m.indicators[name] for m in matches] for name in matches[0].indicators}
    features["at home"] = [{"home": 1.0, "away": 0.0}.get(m.side or "", 0.5) for m in matches]
    for coach in sorted({m.coach for m in matches if m.coach}):
        features[f"under {coach}"] = [float(m.coach == coach) for m in matches]
    return features


def _correlations(matches: Sequence[Match]) -> dict[str, dict[str, float]]:
    """Over the matches with a result, or over all if too few have one."""
    decided = [
        m.indicators | {DIFFERENCE: m.scored - m.conceded}
        for m in matches
        if m.scored is not None and m.conceded is not None
    ]
    rows = decided if len(decided) >= FEWEST_TO_CORRELATE else [m.indicators for m in matches]
    names = [name for name in rows[0] if len({row[name] for row in rows}) > 1]
    if len(rows) < FEWEST_TO_CORRELATE or len(names) < 2:
        return {}
    matrix = np.corrcoef([[row[name] for row in rows] for name in names]).round(3).tolist()
    return {a: dict(zip(names, row, strict=True)) for a, row in zip(names, matrix, strict=True)}


def _members(season: Season, team: str, squad: PositionScores) -> list[Member]:
    members = []
    for player, matches, row in zip(squad.players, squad.matches, squad.scores, strict=True):
        scores = zip(squad.positions, row.round(2).tolist(), strict=True)
        allowed = {position: score for position, score in scores if not np.isnan(score)}
        members.append(Member(player, season.name(team, player), matches, allowed))
    return sorted(members, key=lambda member: -max(member.scores.values()))


def _parts(matches: Sequence[Match]) -> Iterator[tuple[str, list[Match]]]:
    for side in ("home", "away"):
        if part := [m for m in matches if m.side == side]:
            yield side.capitalize(), part
    for coach in dict.fromkeys(m.coach for m in matches if m.coach):
        yield coach, [m for m in matches if m.coach == coach]


def _split(name: str, matches: Sequence[Match], lineup: Lineup | None) -> Split:
    scores = [
        (m.scored, m.conceded) for m in matches if m.scored is not None and m.conceded is not None
    ]
    scored, conceded = np.array(scores, np.int64).reshape(-1, 2).T
    tallies = (scored > conceded, scored == conceded, scored < conceded, scored, conceded)
    won, drawn, lost, goals, against = (int(each.sum()) for each in tallies)
    return Split(name, len(matches), won, drawn, lost, goals, against, lineup)
