"""Which plays each club has rehearsed."""

from dataclasses import replace
from functools import lru_cache
from random import Random

from backcourt_offline.simulator.plays import NAMED_PLAYS, Play
from backcourt_offline.simulator.random_play import add_option, draw_play
from backcourt_offline.simulator.settings import Settings
from backcourt_offline.simulator.squad import CLUBS

SIX = ("LW", "LB", "CB", "PV", "RB", "RW")
NAMED_PER_CLUB = 5
"""How many of the named plays for six court players a club runs."""
SEVEN_SHARE = 0.5
"""The share of clubs that also have the named play for seven."""
OPTION_SHARE = 0.4
"""The share of random plays that have a second ending."""


def playbook(settings: Settings, club: int) -> tuple[Play, ...]:
    """The named plays that a club has chosen, then the random plays that it alone has."""
    named = _named_plays(settings.playbook_seed, club) if settings.named_plays else ()
    drawn = _random_plays(settings.playbook_seed, settings.random_plays)
    return (*named, *drawn[club :: len(CLUBS)])


def _named_plays(seed: int, club: int) -> tuple[Play, ...]:
    rng = Random(f"named plays {club} {seed}")
    chosen = rng.sample([play for play in NAMED_PLAYS if "P2" not in play.roles], NAMED_PER_CLUB)
    seven = rng.random() < SEVEN_SHARE
    return tuple(play for play in NAMED_PLAYS if play in chosen or (seven and "P2" in play.roles))


@lru_cache(maxsize=8)
def _random_plays(seed: int, per_club: int) -> tuple[Play, ...]:
    """Deal plays to the clubs in turn, so that asking for more leaves the first ones as they are.

    No two plays have both the same players and the same chain of passes, to either side.
    """
    rng = Random(f"playbook {seed}")
    taken = {(play.chain, play.roles) for play in NAMED_PLAYS}
    drawn: list[Play] = []
    while len(drawn) < per_club * len(CLUBS):
        play = draw_play(rng, SIX)
        if play.touches[-1].release.real > 0:
            play = play.mirrored()
        if any((side.chain, side.roles) in taken for side in (play, play.mirrored())):
            continue
        taken.add((play.chain, play.roles))
        if rng.random() < OPTION_SHARE:
            play = add_option(rng, play)
        number, club = divmod(len(drawn), len(CLUBS))
        drawn.append(replace(play, name=f"{CLUBS[club]} play {number + 1}"))
    return tuple(drawn)
