"""Scoring detection, plays and calls on matches that a model has not seen."""
