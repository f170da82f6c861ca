"""Match a scout's entries with what the tracking shows, and keep the score and the clock."""
