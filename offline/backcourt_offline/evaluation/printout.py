"""An evaluation, for people."""

from backcourt_offline.evaluation.held_out import Evaluation
from backcourt_offline.names import counted
from backcourt_offline.reports.terminal import Terminal


def _words(name: str) -> str:
    return name.replace("_", " ").replace("f1", "F1").replace("build up", "build-up")


def print_evaluation(evaluation: Evaluation) -> None:
    """Print detection's scores, the methods side by side, and the forecasts by lead time."""
    terminal = Terminal()
    terminal.line(
        counted(evaluation.matches, "simulated " * evaluation.simulated + "match"), "bold"
    )
    if evaluation.left_out:
        terminal.line(f"Left out {len(evaluation.left_out)} that the model was trained on.")
    if evaluation.detection:
        rows = [(_words(name), value) for name, value in evaluation.detection.items()]
        terminal.table(("Detection", "score"), rows, digits=3)
    else:
        terminal.line("Scoring detection takes a scout's events, labelled clips or a truth file.")
    if methods := evaluation.recognition:
        if evaluation.splits:
            terminal.line(
                f"Trained on half, scored on the rest; mean of {evaluation.splits} splits."
            )
        scores = {
            name: [each[name] for each in methods.values()] for name in next(iter(methods.values()))
        }
        table = [(_words(name), *row) for name, row in scores.items() if set(row) != {None}]
        terminal.table(("Recognition of the offence", *methods), table, digits=3)
    if calls := evaluation.forecasts:
        leads = [(f"{at.lead_s:g} s", at.recall, at.precision, at.finisher) for at in calls.leads]
        terminal.table(
            ("Call before the release", "recall", "precision", "finisher"), leads, digits=3
        )
        overall = {
            "runs of known plays": calls.known_plays,
            "recall of always calling the commonest": calls.commonest,
            "calls per attack": calls.calls_per_attack,
            "calls that came true": calls.came_true,
            "confidence": calls.confidence,
        }
        terminal.table(("Forecasts", "score"), overall.items(), digits=3)
    for note in evaluation.notes:
        terminal.line(note)
