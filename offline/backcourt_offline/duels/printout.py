"""An assessment in the terminal."""

from backcourt_offline.duels import tables
from backcourt_offline.duels.assessment import Assessment
from backcourt_offline.names import counted
from backcourt_offline.reports.terminal import Terminal


def print_assessment(assessment: Assessment) -> None:
    """Print the patterns, the players and how the moments were found."""
    terminal, index = Terminal(), assessment.index
    attackers = counted(len(index.players), "attacker")
    terminal.line(f"{len(assessment.attempts):,} duels of {attackers}", "bold")
    for note in assessment.notes:
        terminal.line(note)
    terminal.table(*tables.pattern_table(assessment))
    terminal.table(*tables.trait_table(assessment))
    if index.caveat:
        terminal.line(index.caveat, "bold")
    terminal.table(*tables.player_table(index))
    if left_out := tables.left_out(index):
        terminal.line(left_out)
    terminal.line(tables.method(assessment))
    if assessment.disagreements:
        terminal.table(*tables.disagreement_table(assessment))
