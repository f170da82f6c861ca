"""What training found, as data and as tables: the settings tried, chance, and the tactics."""

from typing import Any

import msgspec

from backcourt_models.messages import Side
from backcourt_models.tactics.catalogue import Catalogue
from backcourt_models.tactics.model import SIDES, TacticModel
from backcourt_models.tactics.playbook import PlaybookEntry, playbook
from backcourt_models.tactics.silhouette import NOISE
from backcourt_offline.reports.cells import Rows
from backcourt_offline.reports.document import Document


def summary(model: TacticModel) -> dict[str, Any]:
    """The model's figures, ready for JSON."""
    return {
        "model": model.hash,
        "sport": model.sport.name,
        "method": model.method,
        "team": model.team,
        "simulated": model.simulated,
        "moves": len(model.moves),
        "attacks": len(model.attacks),
        "forecasts": bool(model.offence.templates),
        **{side: _side_summary(model, side) for side in SIDES},
    }


def _kept(catalogue: Catalogue) -> int:
    return len(catalogue.moves) - catalogue.labels.count(NOISE)


def _side_summary(model: TacticModel, side: Side) -> dict[str, Any]:
    catalogue = model.catalogue(side)
    return {
        "moves": len(catalogue.moves),
        "kept": _kept(catalogue),
        "chosen": catalogue.chosen,
        "comparison": [
            {"algorithm": sweep.algorithm, **msgspec.to_builtins(sweep.best)}
            for sweep in catalogue.sweeps
        ],
        "chance_tests": msgspec.to_builtins(catalogue.chance_tests),
        "tactics": [_entry_summary(model, side, entry) for entry in playbook(model, side)],
    }


def _entry_summary(model: TacticModel, side: Side, entry: PlaybookEntry) -> dict[str, Any]:
    fields: dict[str, Any] = msgspec.to_builtins(entry)
    central = model.clustered(side)[entry.representative]
    fields["moves"] = len(fields.pop("members"))
    fields["representative"] = {"match": central.match, "t_ms": central.t_ms}
    fields["finishers"] = dict(entry.finishers)
    return fields


def training_report(model: TacticModel) -> Document:
    """For each side, the paper's comparison of methods or else the tactics, then the outcome."""
    report = Document()
    for side in SIDES:
        catalogue = model.catalogue(side)
        if model.method == "paper":
            report.table(*_comparison(catalogue, side), digits=3)
        elif catalogue.tactics:
            report.table(*_tactics(playbook(model, side), side))
        report.text(_outcome(model, side))
    return report


def tactic_list(model: TacticModel) -> Document:
    """Both sides' tactics, for a coach who is about to name them."""
    report = Document()
    for side in SIDES:
        if known := playbook(model, side):
            report.table(*_tactics(known, side))
        else:
            report.text(f"The {side} has no tactics.")
    return report


def changed_tactics(model: TacticModel, before: TacticModel) -> Document:
    """The rows of `tactic_list` that an edit has changed. A split changes both of its parts."""
    report = Document()
    for side in SIDES:
        old = playbook(before, side)
        if changed := [entry for entry in playbook(model, side) if entry not in old]:
            report.table(*_tactics(changed, side))
    return report


def _tactics(entries: list[PlaybookEntry], side: Side) -> Rows:
    rows = [
        (
            " ".join(entry.ids),
            entry.name + " (dismissed)" * entry.dismissed,
            entry.public_name,
            len(entry.members),
            f"{r.rate:.0%} ({r.low:.0%}–{r.high:.0%})" if (r := entry.goal_rate) else "not known",
            entry.description,
        )
        for entry in entries
    ]
    members = "Runs" if entries[0].diagram else "Moves"
    return Rows((side.title(), "Name", "On air", members, "Goals a shot", "What happens"), rows)


def _comparison(catalogue: Catalogue, side: Side) -> Rows:
    """Every algorithm at its best setting, as in the paper's Table 1."""
    rows = []
    for sweep in catalogue.sweeps:
        best = sweep.best
        setting = ", ".join(f"{name} {value:.3g}" for name, value in best.setting.items())
        cells = setting, best.clusters, best.moves, best.silhouette, best.weighted_silhouette
        rows.append((sweep.algorithm, *(cells if best.clusters else ("no clusters", *[None] * 4))))
    return Rows((side.title(), "Best setting", "Clusters", "Moves", "Silhouette", "ws"), rows)


def _outcome(model: TacticModel, side: Side) -> str:
    catalogue = model.catalogue(side)
    moves, kept, tactics = len(catalogue.moves), _kept(catalogue), len(catalogue.tactics)
    tests = catalogue.chance_tests
    passed = sum(test.passed for test in tests)
    chance = f" {passed} of {len(tests)} groups were tighter than chance." if tests else ""
    if model.has_plays(side):
        attacks = sum(model.team in (None, attack.team) for attack in model.attacks)
        if not tactics:
            return f"No offence tactics in {attacks:,} attacks: every shot will be noise.{chance}"
        plays = len(playbook(model, side))
        were = "1 play was" if plays == 1 else f"{plays} plays were"
        return f"{were} run {kept:,} times in {attacks:,} attacks.{chance}"
    if not tactics:
        return f"No {side} tactics among {moves:,} moves: every move will be called noise.{chance}"
    held = "1 tactic holds" if tactics == 1 else f"{tactics} tactics hold"
    found = f"{held} {kept:,} of {moves:,} moves ({kept / moves:.0%})."
    return found + chance if tests else f"Chose {catalogue.chosen}: {found}"
