"""Find shots, passes and possessions in the tracking."""
