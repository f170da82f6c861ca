"""From rows of positions to frames on the court."""
