"""The report of `backcourt evaluate`."""

from collections.abc import Mapping

from backcourt_offline.evaluation.held_out import Evaluation
from backcourt_offline.names import counted
from backcourt_offline.reports.document import Document


def evaluation_report(evaluation: Evaluation) -> Document:
    """A table for each part that could be scored."""
    report = Document(counted(evaluation.matches, "simulated " * evaluation.simulated + "match"))

    def table(title: str, **columns: Mapping[str, float | None] | None) -> None:
        known = {heading: scores for heading, scores in columns.items() if scores}
        rows = [
            (name.replace("_", " ").replace("f1", "F1"), *row)
            for name in next(iter(known.values()), ())
            if set(row := [scores[name] for scores in known.values()]) != {None}
        ]
        if rows:
            report.table((title, *known), rows, digits=3)

    if evaluation.left_out:
        report.text(f"Left out {len(evaluation.left_out)} that the model was trained on.")
    if evaluation.splits:
        report.text(f"Trained on half, scored on the rest; mean of {evaluation.splits} splits.")
    report.text(*evaluation.notes)
    if not evaluation.detection:
        report.text("Scoring detection takes a scout's events, labelled clips or a truth file.")
    table("Detection", score=evaluation.detection)
    table("Plays", score=evaluation.plays)
    table("The play behind a shot", **evaluation.recognition)
    table("Turnovers and seven-metres won", score=evaluation.possessions)
    calls = dict(evaluation.forecasts or {})
    columns = "recall", "precision", "finisher"
    if leads := [(f"{at['lead_s']:g} s", *map(at.get, columns)) for at in calls.pop("leads", ())]:
        report.table(("Call before the play's end", *columns), leads, digits=3)
    table("All calls", score=calls)
    return report
