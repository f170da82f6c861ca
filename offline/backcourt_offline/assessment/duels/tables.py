"""An assessment as rows for people and spreadsheets, and as plain data."""

from collections.abc import Sequence
from typing import Any

import msgspec

from backcourt_offline.assessment.duels.assessment import AssessedDuel, Assessment, Pattern
from backcourt_offline.assessment.duels.index import Interval, PlayerIndex, ScoringIndex
from backcourt_offline.names import name_of
from backcourt_offline.reports.cells import Rows

MOST_LISTED = 2000
"""The most duels in a report's list. A longer one makes the page slow, and the CSV has all."""
MOST_SHOWN = 30
"""The most players in a figure or a printed table. JSON has them all."""


def players_shown(index: ScoringIndex) -> list[PlayerIndex]:
    """The players with the most attempts, in the index's order."""
    busiest = sorted(range(len(index.players)), key=lambda row: -index.players[row].attempts)
    return [index.players[row] for row in sorted(busiest[:MOST_SHOWN])]


def left_out(index: ScoringIndex) -> str | None:
    """Say so if not every player is shown."""
    if len(index.players) <= MOST_SHOWN:
        return None
    return f"These are the {MOST_SHOWN} players with the most attempts, of {len(index.players):,}."


def method(assessment: Assessment) -> str:
    """Say which thresholds and features were used."""
    thresholds = ",".join(f"{threshold:g}" for threshold in assessment.thresholds)
    origin = "fitted to the marks" if assessment.disagreements else "not fitted here"
    features = ", ".join(feature.label.lower() for feature in assessment.features)
    return f"Thresholds: {thresholds} ({origin}). Features clustered, best first: {features}."


def player_table(index: ScoringIndex) -> Rows:
    """The players with the most attempts. Columns that no outcome fills are left out."""
    players = players_shown(index)
    columns: dict[str, Sequence[object]] = {
        "Player": [name_of(p.player) for p in players],
        "Team": [p.player.team for p in players],
        "Attempts": [p.attempts for p in players],
    }
    if index.goal_rate is None:
        for column, pattern in enumerate(index.patterns):
            columns[f"Share of {pattern.name}"] = [p.shares[column] for p in players]
    else:
        columns |= {
            "Index": [p.index for p in players],
            "95% interval": [_span(p.interval) for p in players],
            "Goals": [f"{p.goals} of {p.decided}" for p in players],
            "Expected rate": [p.expected_rate for p in players],
            "Actual rate": [p.goal_rate for p in players],
            "Surplus goals": [p.surplus for p in players],
            "Beyond chance": [_verdict(p) for p in players],
        }
    if len(set(columns["Team"])) == 1:
        del columns["Team"]
    return Rows(list(columns), list(zip(*columns.values(), strict=True)))


def pattern_table(assessment: Assessment) -> Rows:
    """Each pattern's name and yield."""
    return Rows(
        ("Pattern", "Duels", "Shot rate", "Goal rate", "95% interval"),
        [
            (_title(p), p.duels, p.shot_rate, y.goal_rate, _span(y.interval))
            for p, y in zip(assessment.patterns, assessment.index.patterns, strict=True)
        ],
    )


def trait_table(assessment: Assessment) -> Rows:
    """Each pattern in words, feature by feature."""
    by_feature = zip(*(p.description.traits for p in assessment.patterns), strict=True)
    return Rows(
        ("Feature", *(pattern.letter for pattern in assessment.patterns)),
        [
            (
                traits[0].feature.label,
                *(f"{t.level} ({t.mean:z.1f} {t.feature.unit})" for t in traits),
            )
            for traits in by_feature
        ],
    )


def disagreement_table(assessment: Assessment) -> Rows:
    """Median seconds between model and markers."""
    return Rows(
        ("Median disagreement", "t2 (s)", "t3 (s)"),
        [(" and ".join(pair.between), *pair.medians) for pair in assessment.disagreements],
    )


def duel_list(assessment: Assessment) -> Rows:
    """List the duels in words, in the order of their recordings. Empty columns are left out."""
    attempts = assessment.attempts[:MOST_LISTED]
    duels, patterns = [attempt.duel for attempt in attempts], assessment.patterns
    columns: dict[str, Sequence[object]] = {
        "Recording": [duel.source for duel in duels],
        "Duel": [duel.id.removeprefix(f"{duel.source}:duel:") for duel in duels],
        "Period": [duel.period for duel in duels],
        "Clock": [_clock(duel.clock_ms) for duel in duels],
        "Attacker": [name_of(duel.attacker) for duel in duels],
        "Defender": [name_of(duel.defender) for duel in duels],
        "Outcome": [duel.outcome or "unknown" for duel in duels],
        "Pattern": [_title(patterns[attempt.pattern]) for attempt in attempts],
    }
    filled = {heading: cells for heading, cells in columns.items() if any(cells)}
    return Rows(list(filled), list(zip(*filled.values(), strict=True)))


def duel_table(assessment: Assessment) -> Rows:
    """Every duel. A copy with corrected moments can be read back as marks."""
    records = [_record(attempt, assessment) for attempt in assessment.attempts]
    return Rows(list(records[0]), [list(record.values()) for record in records])


def summary(assessment: Assessment) -> dict[str, Any]:
    """All results as JSON's own types."""
    index = msgspec.to_builtins(assessment.index)
    patterns = [
        {
            **yields,
            "title": pattern.description.name,
            "description": str(pattern.description),
            "duels": pattern.duels,
            "shot_rate": pattern.shot_rate,
            "typical": pattern.typical.duel.id,
            "traits": [
                {"feature": t.feature.key, "mean": t.mean, "level": t.level, "truth": t.truth}
                for t in pattern.description.traits
            ],
        }
        for pattern, yields in zip(assessment.patterns, index["patterns"], strict=True)
    ]
    return {
        "format": "backcourt-duels",
        "version": 1,
        "notes": assessment.notes,
        **index,
        "patterns": patterns,
        "silhouette": assessment.silhouette,
        "features": [feature.key for feature in assessment.features],
        "thresholds": assessment.thresholds._asdict(),
        "disagreements": [
            dict(zip(("between", "t2_s", "t3_s"), (pair.between, *pair.medians), strict=True))
            for pair in assessment.disagreements
        ],
        "duels": [_record(attempt, assessment) for attempt in assessment.attempts],
    }


def _record(attempt: AssessedDuel, assessment: Assessment) -> dict[str, object]:
    duel, letters = attempt.duel, [pattern.letter for pattern in assessment.patterns]
    return {
        "duel": duel.id,
        "source": duel.source,
        "team": duel.attacker.team,
        "attacker": duel.attacker.id,
        "attacker_name": duel.attacker.name,
        "defender": duel.defender.id,
        **{f"t{n}_ms": duel.time_ms(step) for n, step in enumerate(attempt.moments, 1)},
        "clear": attempt.clear,
        "shot": duel.shot,
        "goal": duel.goal,
        "pattern": letters[attempt.pattern],
        **{f"share_{p}": share for p, share in zip(letters, attempt.memberships, strict=True)},
        **{key: round(value, 3) for key, value in attempt.features.items()},
        "defender_name": duel.defender.name,
        "outcome": duel.outcome,
        "pattern_name": assessment.patterns[attempt.pattern].description.name,
        "period": duel.period,
        "clock_ms": duel.clock_ms,
    }


def _title(pattern: Pattern) -> str:
    return f"{pattern.letter}: {pattern.description.name}"


def _clock(clock_ms: int | None) -> str | None:
    return None if clock_ms is None else "{}:{:02d}".format(*divmod(clock_ms // 1000, 60))


def _span(interval: Interval | None) -> str | None:
    return interval and "{:.2f} to {:.2f}".format(*interval)


def _verdict(player: PlayerIndex) -> str:
    choice = {"above": "high-yield choices", "below": "low-yield choices"}.get(player.choice)
    finish = {"above": "scores more", "below": "scores less"}.get(player.finishing)
    return ", ".join(filter(None, (choice, finish)))
