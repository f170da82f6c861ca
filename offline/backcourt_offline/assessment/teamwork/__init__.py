"""Pass networks and teamwork, after ICM 2020 team 2008495.

`sources.read_season` turns every kind of input into a `Season`. `passes` and `study` work on that.
docs/passes.md and docs/teamwork.md have the methods.
"""
