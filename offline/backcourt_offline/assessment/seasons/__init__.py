"""Matches as tables of events, which the studies in `passes` and `teamwork` both read.

`reading.read_season` makes a `Season` of tracked matches, event tables, results and vendors' feeds.
"""
