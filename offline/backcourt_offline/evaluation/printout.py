"""An evaluation, for people."""

from backcourt_offline.evaluation.held_out import Evaluation
from backcourt_offline.reports.terminal import Terminal


def _words(name: str) -> str:
    return name.replace("_", " ").replace("f1", "F1").replace("build up", "build-up")


def print_evaluation(evaluation: Evaluation) -> None:
    """Print detection's scores, then the methods side by side."""
    terminal = Terminal()
    kind = "simulated " if evaluation.simulated else ""
    plural = "" if evaluation.matches == 1 else "es"
    terminal.line(f"{evaluation.matches} {kind}match{plural}", "bold")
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
    for note in evaluation.notes:
        terminal.line(note)
