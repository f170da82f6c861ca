"""A team's study as tables, for the terminal, the report and CSV."""

from msgspec.structs import astuple

from backcourt_offline.names import counted
from backcourt_offline.reports.cells import Rows
from backcourt_offline.reports.terminal import Terminal
from backcourt_offline.teamwork.lineup import Lineup
from backcourt_offline.teamwork.result_model import verdict
from backcourt_offline.teamwork.study import DIFFERENCE, Teamwork


def match_table(study: Teamwork) -> Rows:
    """Each match's facts and indicators."""
    # Not `scored` and `conceded`: saved beside its matches, this must not read as their results.
    facts = ["match", "opponent", "side", "coach", "goals scored", "goals conceded"]
    rows = [[*astuple(match)[: len(facts)], *match.indicators.values()] for match in study.matches]
    return Rows([*facts, *study.matches[0].indicators], rows)


def indicator_table(study: Teamwork) -> Rows:
    """Each indicator's mean, how it goes with the result, and what the model makes of it."""
    with_result = study.correlations.get(DIFFERENCE, {})
    importance = study.model.importance if study.model else {}
    names = sorted(study.matches[0].indicators, key=lambda name: -abs(with_result.get(name, 0)))
    rows: list[list[object]] = []
    for name in names:
        mean = sum(match.indicators[name] for match in study.matches) / len(study.matches)
        rows.append([name, mean, with_result.get(name), importance.get(name)])
    shown = 4 if importance else 3 if with_result else 2
    columns = ["Indicator", "Mean", "Correlation with result", "Importance"]
    return Rows(columns[:shown], [row[:shown] for row in rows])


def squad_table(study: Teamwork) -> Rows:
    """Each player's position scores."""
    outfield_first = sorted(study.squad, key=lambda member: -len(member.scores))
    positions = list(dict.fromkeys(at for member in outfield_first for at in member.scores))
    rows = [[m.name, m.matches, *map(m.scores.get, positions)] for m in study.squad]
    return Rows(["Player", "Matches", *positions], rows)


def lineup_table(study: Teamwork, lineup: Lineup) -> Rows:
    """A line-up's picks."""
    names = {member.player: member.name for member in study.squad}
    rows = [[pick.position, names[pick.player], pick.score] for pick in lineup.picks]
    return Rows(["Position", "Player", "Score"], rows)


def split_table(study: Teamwork) -> Rows:
    """Results and the best line-up at home, away and under each coach."""
    names = {member.player: member.name for member in study.squad}
    rows: list[list[object]] = []
    for split in study.splits:
        lines: dict[str, list[str]] = {}
        for pick in split.lineup.picks if split.lineup else ():
            lines.setdefault(pick.position, []).append(names[pick.player])
        lineup = " | ".join(", ".join(line) for line in lines.values()) or None
        goals = f"{split.scored}:{split.conceded}"
        rows.append([split.name, split.matches, split.won, split.drawn, split.lost, goals, lineup])
    return Rows(["", "Matches", "Won", "Drawn", "Lost", "Goals", "Best line-up"], rows)


def print_teamwork(study: Teamwork) -> None:
    """Print all but the single matches."""
    out = Terminal()
    matches = counted(len(study.matches), "match")
    out.line(f"{study.team}: {matches}" + " (simulated)" * study.simulated, "bold")
    out.table(*indicator_table(study))
    if study.model:
        out.line(verdict(study.model))
    if study.squad:
        out.table(*squad_table(study), digits=1)
    if lineup := study.lineup:
        parts = (
            f"position score {lineup.position_score:.2f}, coordination {lineup.coordination:.2f}"
        )
        out.line(f"Best line-up: {lineup.objective:.2f} ({parts})", "bold")
        out.table(*lineup_table(study, lineup), digits=1)
    if study.splits:
        out.table(*split_table(study))
    for note in study.notes:
        out.line(note)
