"""Seeded handball matches, with the truth beside them."""

from backcourt_offline.simulator.export import write_match
from backcourt_offline.simulator.match import SimulatedMatch, simulate_match
from backcourt_offline.simulator.settings import Settings
from backcourt_offline.truth import Truth, read_truth

__all__ = [
    "Settings",
    "SimulatedMatch",
    "Truth",
    "read_truth",
    "simulate_match",
    "write_match",
]
