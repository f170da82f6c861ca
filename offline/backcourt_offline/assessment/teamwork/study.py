"""The teamwork study: a team's indicators, result model, position scores and best line-up."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl
from msgspec import Struct
from scipy.special import stdtrit

from backcourt_models.errors import InputError
from backcourt_offline.assessment.seasons.season import COMPLETED, Season
from backcourt_offline.assessment.teamwork.constraints import Constraints, LineupPicker
from backcourt_offline.assessment.teamwork.indicators import indicator_notes, match_indicators
from backcourt_offline.assessment.teamwork.lineup import RatedLineup
from backcourt_offline.assessment.teamwork.position_scores import (
    WEIGHTS,
    PositionScores,
    position_scores,
)
from backcourt_offline.assessment.teamwork.result_model import (
    FEWEST_MATCHES,
    SIGNIFICANCE,
    ResultModel,
    fit_result_model,
)
from backcourt_offline.names import listed, quoted

CLOSE = {"football": 1, "handball": 2, "basketball": 5}
"""The largest difference in the score that makes a close match. Football's is the paper's."""
DIFFERENCE = "goal difference"
FEWEST_TO_CORRELATE = 15
"""In fewer matches, unrelated indicators often correlate by 0.5 or more."""


class MatchRow(Struct, frozen=True):
    """One match of the team, with its indicators."""

    match: str
    opponent: str | None
    side: str | None
    coach: str | None
    scored: int | None
    conceded: int | None
    indicators: dict[str, float]

    @property
    def difference(self) -> int | None:
        """The goal difference, if the result is known."""
        return None if self.scored is None or self.conceded is None else self.scored - self.conceded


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
    lineup: RatedLineup | None


class Teamwork(Struct, frozen=True, kw_only=True):
    """A team's season. `notes` say why a part is missing."""

    format: str = "backcourt-teamwork"
    version: int = 1
    team: str
    sport: str
    simulated: bool
    notes: list[str]
    matches: list[MatchRow]
    correlations: dict[str, dict[str, float]]
    """Pearson's correlations among the indicators that vary and the goal difference."""
    model: ResultModel | None
    squad: list[Member]
    constraints: list[str]
    """What was asked of the line-up, in sentences."""
    lineup: RatedLineup | None
    splits: list[Split]


def usual_team(season: Season) -> str:
    """Return the one team that plays every match. Raises InputError if there is none, or two."""
    played = season.events.group_by("team").agg(pl.col("match").n_unique())
    always = played.filter(pl.col("match") == season.events["match"].n_unique())["team"]
    if len(always) != 1:
        raise InputError(f"choose a team with --team: {quoted(season.teams)}")
    return str(always[0])


def study_teamwork(
    whole: Season,
    team: str,
    constraints: Constraints,
    *,
    only: Sequence[str] = (),
    repeats: int = 3,
) -> Teamwork:
    """Study a team in all its matches, or `only` in those. Raises InputError.

    With no `repeats` there is no result model.
    """
    season = whole.of_matches(only)
    own, sport = season.events.filter(team=team), season.sport.name
    if own.is_empty():
        raise InputError(f"{team!r} plays in none of the chosen matches")
    if not season.sport.is_tracked and own["type"].is_in(["pass", "kept ball"]).all():
        raise InputError(
            f"{season.files[0]}: it has only passes, and teamwork needs shots and duels too, "
            "with an EventType column"
        )
    notes = [*season.notes, *season.result_notes]
    if season.sport.is_tracked:
        season = _with_the_ball_tracked(season, team, notes)
    matches = _matches(season, team)
    notes += indicator_notes(season, team)
    model = _result_model(matches, CLOSE[sport], repeats, constraints.seed, notes)
    members, picker = [], None
    if sport in WEIGHTS:
        squad = position_scores(season, team)
        members = _members(season, team, squad)
        picker = LineupPicker(whole, team, squad, constraints)
    else:
        notes.append(f"There are no position scores for {sport}, and so no line-up.")

    def picked(name: str, part: Sequence[MatchRow]) -> RatedLineup | None:
        try:
            return picker.pick(season.of_matches([m.match for m in part])) if picker else None
        except InputError as error:
            if part is matches and (constraints.pins or constraints.without):
                raise
            notes.append(f"{name}: {error}.")
            return None

    lineup = picked("All matches", matches)
    splits = [
        _split(name, part, picked(name, part) if len(part) < len(matches) else lineup)
        for name, part in _parts(matches)
    ]
    return Teamwork(
        team=team,
        sport=sport,
        simulated=season.simulated,
        notes=notes,
        matches=matches,
        correlations=_correlations(matches, notes),
        model=model,
        squad=members,
        constraints=picker.sentences() if picker else [],
        lineup=lineup,
        splits=splits,
    )


def _with_the_ball_tracked(season: Season, team: str, notes: list[str]) -> Season:
    """Leave out the matches in which the team's passes are unknown, and name them in `notes`."""
    played = set(season.events.filter(team=team)["match"])
    unknown = sorted(played - set(season.events.filter(COMPLETED, team=team)["match"]))
    why = f"the tracking shows no pass of {team}: the ball or the team is missing from it"
    if len(unknown) == len(played):
        raise InputError(f"{listed(unknown)}: {why}")
    if unknown:
        notes.append(f"Left out: {listed(unknown)}, where {why}.")
    return season.of_matches(sorted(set(season.events["match"]) - set(unknown)))


def _result_model(
    matches: Sequence[MatchRow], close: int, repeats: int, seed: int, notes: list[str]
) -> ResultModel | None:
    """Fit the model, or say in `notes` why there is none."""
    decided = [m for m in matches if m.difference is not None]
    if missing := len(matches) - len(decided):
        notes.append(f"Matches without a result: {missing}. Name a table of results too.")
    differences = np.array([m.difference for m in decided])
    labels = np.sign(differences) * (np.abs(differences) > close)
    if not repeats:
        return None
    if len(decided) < FEWEST_MATCHES or len(set(labels)) < 2:
        notes.append(f"No result model: it needs {FEWEST_MATCHES} matches, with different results.")
        return None
    features = _features(decided)
    table = np.column_stack(list(features.values()))
    return fit_result_model(table, list(features), labels, repeats=repeats, seed=seed)


def _matches(season: Season, team: str) -> list[MatchRow]:
    facts = ("side", "coach", "scored", "conceded")
    fixtures = season.fixtures.filter(team=team).select("match", *facts)
    rows = match_indicators(season, team).join(fixtures, "match", "left", maintain_order="left")
    return [
        MatchRow(**{name: row.pop(name) for name in ("match", "opponent", *facts)}, indicators=row)
        for row in rows.to_dicts()
    ]


def _features(matches: Sequence[MatchRow]) -> dict[str, list[float]]:
    features = {name: [m.indicators[name] for m in matches] for name in matches[0].indicators}
    features["at home"] = [{"home": 1.0, "away": 0.0}.get(m.side or "", 0.5) for m in matches]
    for coach in sorted({m.coach for m in matches if m.coach}):
        features[f"under {coach}"] = [float(m.coach == coach) for m in matches]
    return features


def _correlations(matches: Sequence[MatchRow], notes: list[str]) -> dict[str, dict[str, float]]:
    """Correlate over the matches with a result, or over all if too few have one.

    A sentence is added to `notes` on how large a correlation chance alone gives.
    """
    decided = [m.indicators | {DIFFERENCE: d} for m in matches if (d := m.difference) is not None]
    rows = decided if len(decided) >= FEWEST_TO_CORRELATE else [m.indicators for m in matches]
    names = [name for name in rows[0] if len({row[name] for row in rows}) > 1]
    if len(rows) < FEWEST_TO_CORRELATE or len(names) < 2:
        notes.append(f"No correlations: they need {FEWEST_TO_CORRELATE} matches to mean much.")
        return {}
    t = stdtrit(len(rows) - 2, 1 - SIGNIFICANCE / 2)
    chance = t / np.sqrt(len(rows) - 2 + t**2)
    notes.append(
        f"In {len(rows)} matches, a correlation within ±{chance:.2f} may well be chance, and one "
        "unrelated pair in twenty goes beyond that."
    )
    matrix = np.corrcoef([[row[name] for row in rows] for name in names]).round(3).tolist()
    return {a: dict(zip(names, row, strict=True)) for a, row in zip(names, matrix, strict=True)}


def _members(season: Season, team: str, squad: PositionScores) -> list[Member]:
    members = []
    for player, matches, row in zip(squad.players, squad.matches, squad.scores, strict=True):
        scores = zip(squad.positions, row.round(2).tolist(), strict=True)
        allowed = {position: score for position, score in scores if not np.isnan(score)}
        members.append(Member(player, season.name(team, player), matches, allowed))
    return sorted(members, key=lambda member: -max(member.scores.values()))


def _parts(matches: Sequence[MatchRow]) -> Iterator[tuple[str, list[MatchRow]]]:
    for side in ("home", "away"):
        if part := [m for m in matches if m.side == side]:
            yield side.capitalize(), part
    for coach in dict.fromkeys(m.coach for m in matches if m.coach):
        yield coach, [m for m in matches if m.coach == coach]


def _split(name: str, matches: Sequence[MatchRow], lineup: RatedLineup | None) -> Split:
    scores = [(m.scored, m.conceded) for m in matches if m.difference is not None]
    scored, conceded = np.array(scores, np.int64).reshape(-1, 2).T
    tallies = (scored > conceded, scored == conceded, scored < conceded, scored, conceded)
    won, drawn, lost, goals, against = (int(each.sum()) for each in tallies)
    return Split(name, len(matches), won, drawn, lost, goals, against, lineup)
