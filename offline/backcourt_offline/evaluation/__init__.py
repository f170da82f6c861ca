"""Scoring detection and recognition on matches that a model has not seen."""
