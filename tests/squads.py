"""Tables of athletes with known types."""

import numpy as np
import polars as pl

from backcourt_offline.assessment.profiles import Athletes

FEATURES = ("height", "sprint", "steps")
TYPES = np.array([[200, 4.6, 9000], [178, 3.9, 9500], [186, 4.3, 16000]])
"""Tall and slow, short and quick, and tireless."""
SIZES = (14, 10, 8)
TRUTH = np.repeat(np.arange(3), SIZES)


def athletes_of(values, features=None):
    values = np.array(values, float)
    names = tuple(f"Player {row + 1}" for row in range(len(values)))
    return Athletes("squad", names, features or tuple("abcdefgh"[: values.shape[1]]), values)


def squad():
    noise = np.random.default_rng(0).normal(size=(len(TRUTH), 3)) * [1.5, 0.05, 450]
    return athletes_of((TYPES[TRUTH] + noise).round(2), FEATURES)


def squad_frame():
    athletes = squad()
    columns = dict(zip(athletes.features, athletes.values.T, strict=True))
    return pl.DataFrame({"name": athletes.names, **columns})
