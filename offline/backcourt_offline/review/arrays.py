"""Moves and their labels as NumPy arrays, for training a classifier."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from backcourt_models.errors import InputError
from backcourt_models.model import SIDES, TacticModel
from backcourt_models.move import Move
from backcourt_offline.reports.overwriting import write_output

VERSION = 1
NUMBERS = ("attack", "defence", "ball", "holder", "shooter", "t_ms", "simulated")
TEXTS = ("match", "team", "opponent", "situation", "formation", "outcome")


def write_arrays(path: Path, moves: Sequence[Move], model: TacticModel | None) -> None:
    """Write one row for each move. What is not known, and noise, is an empty string."""
    if not moves:
        raise InputError("these matches have no shot with a whole move before it")
    arrays: dict[str, Any] = {name: [getattr(move, name) for move in moves] for name in NUMBERS}
    arrays |= {name: [getattr(move, name) or "" for move in moves] for name in TEXTS}
    for side in SIDES:
        verdicts = [model.recognise(move, side) if model else None for move in moves]
        for name in ("tactic", "name", "flank"):
            arrays[f"{side}_{name}"] = [getattr(each, name, None) or "" for each in verdicts]
        arrays[f"{side}_confidence"] = [each.confidence if each else 0.0 for each in verdicts]
    file = io.BytesIO()
    np.savez_compressed(file, version=VERSION, model=model.hash if model else "", **arrays)
    write_output(path, file.getvalue())
