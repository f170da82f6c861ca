"""Moves and their labels as NumPy arrays, for training a classifier."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from backcourt_models.errors import InputError
from backcourt_models.tactics.model import SIDES, TacticModel
from backcourt_offline.analysis import Cut, moves_among
from backcourt_offline.distinct import shot_key
from backcourt_offline.reports.overwriting import write_output
from backcourt_offline.training.runs import plays_behind

VERSION = 1
NUMBERS = ("attack", "defence", "ball", "holder", "shooter", "t_ms", "simulated")
TEXTS = ("match", "team", "opponent", "situation", "formation", "outcome")


def write_arrays(path: Path, cuts: Sequence[Cut], model: TacticModel | None) -> int:
    """Write one row for each shot's move, and count them. What is not known, and noise, is ""."""
    moves = list({shot_key(move): move for move in moves_among(cuts)}.values())
    plays = plays_behind(cuts, model) if model and model.has_plays("offence") else {}
    if not moves:
        raise InputError("these matches have no shot with a whole move before it")
    arrays: dict[str, Any] = {name: [getattr(move, name) for move in moves] for name in NUMBERS}
    arrays |= {name: [getattr(move, name) or "" for move in moves] for name in TEXTS}
    for side in SIDES:
        verdicts = [
            model
            and model.recognise(
                move, side, plays.get((move.match, move.t_ms)) if side == "offence" else None
            )
            for move in moves
        ]
        for name in ("tactic", "name", "flank"):
            arrays[f"{side}_{name}"] = [getattr(each, name, None) or "" for each in verdicts]
        arrays[f"{side}_confidence"] = [each.confidence if each else 0.0 for each in verdicts]
    file = io.BytesIO()
    np.savez_compressed(file, version=VERSION, model=model.hash if model else "", **arrays)
    write_output(path, file.getvalue())
    return len(moves)
