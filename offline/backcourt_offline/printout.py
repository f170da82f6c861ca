"""A match's messages in the terminal: as lines of JSON, or as tables for people."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import BinaryIO

import msgspec
from rich import box
from rich.table import Table

from backcourt_models.messages import (
    Frame,
    MatchState,
    Message,
    Network,
    Pass,
    Recognition,
    Shot,
)
from backcourt_models.records import MatchStart
from backcourt_offline.analysis import standing
from backcourt_offline.readers.balls import NO_BALL
from backcourt_offline.reports.terminal import Terminal, plain

TOP_TACTICS = 3


def write_json_lines(messages: Iterable[Message], out: BinaryIO) -> None:
    """Write every message but the frames, one a line."""
    encoder = msgspec.json.Encoder()
    out.writelines(encoder.encode(m) + b"\n" for m in messages if not isinstance(m, Frame))
    out.flush()


def print_match(start: MatchStart, messages: Iterable[Message], *, has_ball: bool = True) -> None:
    """Print the match's shots, and a summary of each team."""
    console = Terminal().console
    match = _Match(start, standing(messages))
    console.print(plain(match.title(), "bold"))
    console.print(match.shot_table() if match.shots else "\nNo shots.\n")
    if not has_ball:
        console.print(NO_BALL, end="\n\n")
    for team in start.teams:
        console.print(plain(team.name, "bold"))
        console.print(match.team_table(team.id), "", sep="")
    if match.state is None or match.state.model is None:
        console.print("No tactics are named without a model: pass --model.")
    elif match.state.model.simulated:
        console.print("The model was trained on simulated play.")


class _Match:
    def __init__(self, start: MatchStart, messages: Sequence[Message]) -> None:
        self.start = start
        self.state = next((m for m in messages if isinstance(m, MatchState)), None)
        self.shots = [m for m in messages if isinstance(m, Shot)]
        self.passes = Counter(m.team for m in messages if isinstance(m, Pass))
        self.groups = {m.team: m.groups for m in messages if isinstance(m, Network)}
        self.recognitions = {(m.shot, m.side): m for m in messages if isinstance(m, Recognition)}
        self.teams = {team.id: team.name for team in start.teams}
        self.names = {(player.team, player.id): player.name for player in start.roster}

    def title(self) -> str:
        title = f"{self.start.match}: {' – '.join(self.teams.values())}"
        if self.state and any(self.state.score.values()):
            title += "  " + ":".join(str(self.state.score.get(team, 0)) for team in self.teams)
        return title + (" (simulated)" if self.start.simulated else "")

    def shot_table(self) -> Table:
        columns = ("Time", "Team", "Shooter", "Situation", "Tactic", "Defence", "Outcome")
        table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
        for shot in self.shots:
            minutes, tenths = divmod((shot.t_ms - self.start.t_ms) // 100, 600)
            cells = (
                f"{minutes:2}:{tenths / 10:04.1f}",
                self.teams.get(shot.team, shot.team),
                self._name(shot.team, shot.player),
                shot.situation,
                _verdict(self.recognitions.get((shot.id, "offence"))),
                _verdict(self.recognitions.get((shot.id, "defence"))),
                shot.outcome or "–",
            )
            table.add_row(*map(plain, cells))
        return table

    def team_table(self, team: str) -> Table:
        shots = [shot for shot in self.shots if shot.team == team]
        outcomes = Counter(shot.outcome for shot in shots if shot.outcome)
        tactics = Counter(
            found.name or found.tactic
            for found in self.recognitions.values()
            if found.team == team and found.side == "offence" and found.tactic
        )
        rows = {
            "Shots": f"{len(shots)}" + (f" ({_tally(outcomes.most_common())})" if outcomes else ""),
            "Passes": f"{self.passes[team]}",
            "Tactics": _tally(tactics.most_common(TOP_TACTICS)),
        }
        for size, groups in self.groups.get(team, {}).items():
            for best in groups[:1]:
                players = ", ".join(self._name(team, player) for player in best.players)
                rows[f"Strongest {size}"] = f"{players} ({best.score:.1f})"
        table = Table.grid(padding=(0, 2))
        for label, value in rows.items():
            if value:
                table.add_row(f"  {label}", plain(value))
        return table

    def _name(self, team: str, player: str) -> str:
        return self.names.get((team, player)) or player


def _verdict(found: Recognition | None) -> str:
    if found is None:
        return "–"
    if found.tactic:
        return (found.name or found.tactic) + (f", {found.flank}" if found.flank else "")
    if found.reason == "no_model":
        return found.formation or "–"
    return f"noise: {(found.reason or 'unknown').replace('_', ' ')}"


def _tally(counts: Iterable[tuple[object, int]]) -> str:
    return ", ".join(f"{count} × {name}" for name, count in counts)
