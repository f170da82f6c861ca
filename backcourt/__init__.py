"""Real-time tactics analysis for team handball."""
