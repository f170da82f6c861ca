"""A graphic as vMix takes it: rows of text, with the same columns and number whatever is on air.

A title that is bound to a row would otherwise keep that row's last words.
"""

from collections.abc import Sequence

from backcourt_models.messages import MatchState
from backcourt_stream.api.broadcast import COUNTED_TACTICS, OnAir
from backcourt_stream.feed.takes import Graphic

GROUPS = {"2": 3, "3": 2}
"""Rows for each size of group."""
COLUMNS: dict[Graphic, tuple[str, ...]] = {
    "tactic": ("team", "tactic", "player", "number", "outcome", "formation", "times"),
    "forecast": ("team", "tactic", "player", "number"),
    "counts": ("team", "tactic", "shots", "known", "goals", "times", "lost", "chances"),
    "network": ("team", "players", "numbers", "value"),
}

Row = dict[str, str]


def rows(air: OnAir, graphic: Graphic, teams: int) -> list[Row]:
    """One row for a shot or a call. Otherwise five for each of `teams`, the home team's first."""
    columns, state = COLUMNS[graphic], air.state

    def padded(found: Sequence[Sequence[object]], length: int) -> list[Row]:
        filled = [
            {"on_air": "1"}
            | {c: "" if v is None else str(v) for c, v in zip(columns, row, strict=True)}
            for row in found[:length]
        ]
        return filled + [{"on_air": "0"} | dict.fromkeys(columns, "")] * (length - len(filled))

    if graphic == "tactic":
        if not (state and (cue := air.cue)):
            return padded([], 1)
        name = next(team.name for team in state.teams if team.id == cue.team)
        shooter = _player(state, cue.shot.team, cue.shot.player)
        return padded([(name, cue.name, *shooter, cue.shot.outcome, cue.formation, cue.nth)], 1)

    if graphic == "forecast":
        if not (state and (call := air.call)):
            return padded([], 1)
        name = next(team.name for team in state.teams if team.id == call.team)
        finisher = _player(state, call.team, call.finisher) if call.finisher else ("", "")
        return padded([(name, call.public_name, *finisher)], 1)

    table: list[Row] = []
    panels = {panel.team: panel for panel in air.panels}
    for team in state.teams if state and teams > 1 else panels:
        if not (state and (panel := panels.get(team))):
            table += padded([], COUNTED_TACTICS)
        elif panel.network is None:
            counts = [
                (team.name, c.name, c.shots, c.known, c.goals, c.times, c.lost, c.chances)
                for c in panel.counts
            ]
            table += padded(counts, COUNTED_TACTICS)
        else:
            for size, length in GROUPS.items():
                groups = []
                for group in panel.network.groups.get(size, ()):
                    people = zip(
                        *(_player(state, team.id, id) for id in group.players), strict=True
                    )
                    groups.append((team.name, *map(" – ".join, people), f"{group.score:.1f}"))
                table += padded(groups, length)
    return table + padded([], teams * COUNTED_TACTICS - len(table))


def _player(state: MatchState, team: str, id: str) -> tuple[str, str]:
    """A name and a shirt number."""
    known = next((each for each in state.players if (each.team, each.id) == (team, id)), None)
    number = (known and known.number) or id
    return (known and known.name) or f"Player {number}", number
