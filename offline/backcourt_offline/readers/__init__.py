"""Recorded matches from files. docs/inputs.md describes the formats."""

from backcourt_offline.readers.matches import ReadOptions, iter_matches, read_matches

__all__ = ["ReadOptions", "iter_matches", "read_matches"]
