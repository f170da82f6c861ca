"""Connects a live match from a growing export. docs/ingest.md describes it.

    tail, export → framer → journal_clock → calibration ─┐
                                            scout_files ─┴→ merge → journal → delivery

`follower` drives the steps up to the journal, and `session` runs it beside the delivery.
"""

from backcourt_stream.sources.ingest.session import Ingest

__all__ = ["Ingest"]
