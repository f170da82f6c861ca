"""What training found, as data and as tables: the settings tried, chance, and the tactics."""

from typing import Any

import msgspec
from rich.table import Table
from rich.text import Text

from backcourt_models.catalogue import Catalogue
from backcourt_models.messages import Side
from backcourt_models.model import SIDES, TacticModel
from backcourt_models.playbook import Entry, playbook
from backcourt_models.silhouette import NOISE

NO_FORECASTS = (
    "This model makes no forecasts: too few moves come with the attack that led up to them. "
    "Clips lack it, and a model file keeps only some. Add whole matches."
)


def summary(model: TacticModel) -> dict[str, Any]:
    """The model's figures, ready for JSON."""
    return {
        "model": model.hash,
        "sport": model.sport.name,
        "method": model.method,
        "team": model.team,
        "simulated": model.simulated,
        "moves": len(model.moves),
        "forecasts": model.openings is not None,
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
        "tactics": [_entry_summary(model, entry) for entry in playbook(model, side)],
    }


def _entry_summary(model: TacticModel, entry: Entry) -> dict[str, Any]:
    fields: dict[str, Any] = msgspec.to_builtins(entry)
    central = model.moves[entry.representative]
    fields["moves"] = len(fields.pop("members"))
    fields["representative"] = {"match": central.match, "t_ms": central.t_ms}
    fields["finishers"] = dict(entry.finishers)
    return fields


def training_report(model: TacticModel) -> list[Table | str]:
    """For each side, the paper's comparison of methods or else the tactics, then the outcome."""
    parts: list[Table | str] = []
    for side in SIDES:
        catalogue = model.catalogue(side)
        if model.method == "paper":
            parts.append(_comparison(catalogue, side))
        elif catalogue.tactics:
            parts.append(_tactics(playbook(model, side), side))
        parts += [_outcome(catalogue, side), ""]
    if model.method != "paper" and model.offence.tactics and model.openings is None:
        parts.append(NO_FORECASTS)
    return parts


def tactic_list(model: TacticModel) -> list[Table | str]:
    """Both sides' tactics, for a coach who is about to name them."""
    parts: list[Table | str] = []
    for side in SIDES:
        known = playbook(model, side)
        parts += [_tactics(known, side) if known else f"The {side} has no tactics.", ""]
    return parts


def changed_tactics(model: TacticModel, before: TacticModel) -> list[Table]:
    """The rows of `tactic_list` that an edit has changed. A split changes both of its parts."""
    tables = []
    for side in SIDES:
        old = playbook(before, side)
        if changed := [entry for entry in playbook(model, side) if entry not in old]:
            tables.append(_tactics(changed, side))
    return tables


def _tactics(entries: list[Entry], side: Side) -> Table:
    table = Table(side.title(), "Name", box=None, pad_edge=False)
    table.add_column("Moves", justify="right")
    table.add_column("Goals a shot", no_wrap=True)
    table.add_column("What happens")
    for entry in entries:
        rate = entry.goal_rate
        name = Text(entry.name + " (dismissed)" * entry.dismissed, style="bold")
        table.add_row(
            " ".join(entry.ids),
            Text.assemble(name, f"\nOn air: {entry.public_name}"),
            str(len(entry.members)),
            f"{rate.rate:.0%} ({rate.low:.0%}–{rate.high:.0%})" if rate else "not known",
            Text(entry.description),
            style="dim" if entry.dismissed else None,
        )
    return table


def _comparison(catalogue: Catalogue, side: Side) -> Table:
    """Every algorithm at its best setting, as in the paper's Table 1."""
    table = Table(side.title(), "Best setting", box=None, pad_edge=False)
    for heading in ("Clusters", "Moves", "Silhouette", "ws"):
        table.add_column(heading, justify="right")
    for sweep in catalogue.sweeps:
        best = sweep.best
        setting = ", ".join(f"{name} {value:.3g}" for name, value in best.setting.items())
        figures = f"{best.silhouette:.3f}", f"{best.weighted_silhouette:.2f}"
        cells = (setting, str(best.clusters), str(best.moves), *figures)
        table.add_row(
            sweep.algorithm,
            *(cells if best.clusters else ["no clusters"]),
            style="bold" if sweep.algorithm == catalogue.chosen else None,
        )
    return table


def _outcome(catalogue: Catalogue, side: Side) -> str:
    moves, kept, tactics = len(catalogue.moves), _kept(catalogue), len(catalogue.tactics)
    tests = catalogue.chance_tests
    passed = sum(test.passed for test in tests)
    chance = f" {passed} of {len(tests)} groups were tighter than chance." if tests else ""
    if not tactics:
        return f"No {side} tactics among {moves:,} moves: every move will be called noise.{chance}"
    held = "1 tactic holds" if tactics == 1 else f"{tactics} tactics hold"
    found = f"{held} {kept:,} of {moves:,} moves ({kept / moves:.0%})."
    return found + chance if tests else f"Chose {catalogue.chosen}: {found}"
