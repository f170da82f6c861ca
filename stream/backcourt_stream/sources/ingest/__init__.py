"""Connects a live match from a growing export. docs/how-to/ingest.md describes it.

    tail, position_files → framer → journal_clock → calibration ─┐
                                          polling → scout_files ─┴→ merge → journal → delivery

`follower` and `writer` drive the steps up to the journal, and `pipeline` runs them and the rest.
"""

from backcourt_stream.sources.ingest.pipeline import Ingest

__all__ = ["Ingest"]
