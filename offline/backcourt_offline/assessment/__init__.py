"""Assess teams and players: their passes, teamwork, duels and physical profiles."""
