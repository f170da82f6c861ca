"""Connects a live match from a growing export. docs/ingest.md describes it.

    tail, export → framer → splicer → survey ─┐
                               clocks, desk ──┴→ composer → journal → courier

`follower` drives the steps up to the journal, and `session` runs it beside the courier.
"""

from backcourt_offline.ingest.session import Ingest

__all__ = ["Ingest"]
