"""Tells the next match under an id from a source that repeats its start after reconnecting."""

from backcourt_models.records import UNIX_MS, MatchStart

LONGEST_OUTAGE_MS = 7_200_000
"""As long as a server waits for a silent match."""
LONGEST_BREAK_MS = 900_000
"""Extra time follows the second half sooner than this."""
FEWEST_PLAYERS = 5
"""A shorter list may be the first few sensors of a team, and says nothing about who plays."""


def is_next_match(
    old: MatchStart, new: MatchStart, *, latest_ms: int = 0, full_time: bool = False
) -> bool:
    """Return whether a start is of another match than the open one, which began with `old`.

    `latest_ms` is how far that match has got, and `full_time` whether its second half has ended.
    """
    if old.t_ms in UNIX_MS and new.t_ms in UNIX_MS:
        until_ms = max(old.t_ms, latest_ms) + (LONGEST_BREAK_MS if full_time else LONGEST_OUTAGE_MS)
        if not old.t_ms - LONGEST_OUTAGE_MS <= new.t_ms <= until_ms:
            return True
    names = {team.id: team.name for team in new.teams}
    for team in old.teams if names else ():
        before, now = ({p.id for p in start.roster if p.team == team.id} for start in (old, new))
        if team.id not in names:
            # A team that nobody tracks may have gone by the scout's name for it so far.
            differs = bool(before) or not old.roster
        else:
            listed = min(len(before), len(now))
            differs = listed >= FEWEST_PLAYERS and 2 * len(before & now) < listed
        if differs or (full_time and names.get(team.id) != team.name):
            return True
    return False
