"""What training found, as data and as the paper's comparison of methods (its Table 1)."""

from typing import Any

import msgspec
from rich.table import Table

from backcourt_models.catalogue import Catalogue
from backcourt_models.model import SIDES, TacticModel
from backcourt_models.silhouette import NOISE


def summary(model: TacticModel) -> dict[str, Any]:
    """The model's figures, ready for JSON."""
    return {
        "model": model.hash,
        "sport": model.sport.name,
        "method": model.method,
        "simulated": model.simulated,
        "moves": len(model.moves),
        **{side: _side_summary(model.catalogue(side)) for side in SIDES},
    }


def _side_summary(catalogue: Catalogue) -> dict[str, Any]:
    return {
        "moves": len(catalogue.moves),
        "kept": len(catalogue.moves) - catalogue.labels.count(NOISE),
        "chosen": catalogue.chosen,
        "comparison": [
            {"algorithm": sweep.algorithm, **msgspec.to_builtins(sweep.best)}
            for sweep in catalogue.sweeps
        ],
        "tactics": [
            {"id": tactic.id, "name": tactic.name, "moves": catalogue.labels.count(label)}
            for label, tactic in enumerate(catalogue.tactics)
        ],
    }


def comparison(model: TacticModel) -> list[Table | str]:
    """For each side, every algorithm at its best setting, and then the outcome in words."""
    parts: list[Table | str] = []
    for side in SIDES:
        catalogue = model.catalogue(side)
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
        parts += [table, _outcome(catalogue), ""]
    return parts


def _outcome(catalogue: Catalogue) -> str:
    figures = _side_summary(catalogue)
    if not catalogue.tactics:
        return f"No tactics among {figures['moves']:,} moves: every move will be called noise."
    return (
        f"Chose {catalogue.chosen}: {len(catalogue.tactics)} tactics "
        f"hold {figures['kept']:,} of {figures['moves']:,} moves."
    )
