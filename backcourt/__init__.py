"""Real-time tactics analysis for team handball. See docs/reference/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from backcourt_models.errors import BackcourtError, InputError, ModelError, TrainingError
    from backcourt_models.recording import Recording
    from backcourt_models.tactics.model import TacticModel
    from backcourt_models.tactics.model_file import load_model, save_model
    from backcourt_offline.api import (
        analyze,
        events,
        inspect,
        players,
        positions,
        read_athletes,
        read_match,
        read_matches,
        recognise,
        simulate,
        tactics,
        train,
    )
    from backcourt_offline.assessment.duels import tactic_index
    from backcourt_offline.assessment.profiles import Profile, compare
    from backcourt_offline.dataframes import Analysis
    from backcourt_offline.inspection import DataQuality, Inspection
    from backcourt_offline.library import Library

__all__ = [
    "Analysis",
    "BackcourtError",
    "DataQuality",
    "InputError",
    "Inspection",
    "Library",
    "ModelError",
    "Profile",
    "Recording",
    "TacticModel",
    "TrainingError",
    "analyze",
    "compare",
    "events",
    "inspect",
    "load_model",
    "players",
    "positions",
    "read_athletes",
    "read_match",
    "read_matches",
    "recognise",
    "save_model",
    "simulate",
    "tactic_index",
    "tactics",
    "train",
]

_HOMES = (
    "backcourt_models.errors",
    "backcourt_models.tactics.model_file",
    "backcourt_offline.api",
    "backcourt_offline.library",
    "backcourt_offline.inspection",
    "backcourt_offline.assessment.profiles",
    "backcourt_offline.assessment.duels",
)
"""The modules that hold those names, lightest first. Each is imported only when it is needed."""

if not TYPE_CHECKING:  # a type checker would take every misspelt name for valid

    def __getattr__(name):
        if name in __all__:
            for home in map(import_module, _HOMES):
                if hasattr(home, name):
                    return getattr(home, name)
        raise AttributeError(f"module 'backcourt' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
