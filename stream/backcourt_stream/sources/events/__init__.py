"""Scouts' events and line-ups, in the vendors' formats and as plain tables."""
