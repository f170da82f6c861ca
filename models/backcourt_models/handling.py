"""How each sport's ball is handled: the costs of the holder model.

The analyzer explains the ball's path as the cheapest sequence of "held by this player", "free"
and "at the hoop". Costs are negative log-likelihoods up to a common factor, a frame unless said.
"""

from typing import NamedTuple


class Handling(NamedTuple):
    """Distances are metres and speeds m/s."""

    reach: float
    """A held ball is this far from its holder's sensor at no cost."""
    stretch: float
    """Each such length beyond `reach` costs its square."""
    closeness: float
    """Cost per metre within reach as well, so that of two players the closer one holds."""
    carry_speed: float
    """A held ball moves this fast relative to its holder at no cost."""
    slip: float
    """Cost per m/s beyond `carry_speed`."""
    free: float
    """Cost of a free ball, which is what makes a ball at a player's side his."""
    drift: float
    """A free ball's velocity seems to change this much within 0.3 s, through noise alone."""
    swerve: float
    """Cost per m/s of change beyond `drift`: a ball that turns was touched."""
    catch: float
    """Cost of each catch."""
    steal: float
    """Further cost when the ball changes teams, so that it does not go to every marker."""
    hoop_radius: float
    """A ball this close to the hoop is there at no cost. Zero where the target is a goal."""
    hoop_stretch: float
    """Each such length beyond `hoop_radius` costs its square."""
    hoop_slip: float
    """Cost per m/s of a ball at the hoop."""
    overhead: float
    """Further cost of catching a ball that heads for the hoop: shots fly over those in the way."""
    dunk_radius: float
    """A ball this close to the hoop was put there, even if it never seemed to leave the hand."""
    attempt: float
    """Cost of each arrival at the hoop."""
    rebound: float
    """Further cost when the shooting team gets the ball back from the hoop."""
    patience: float
    """Frames of hindsight before a holder is final."""


THROWN = Handling(
    reach=0.8,
    stretch=0.5,
    closeness=0.3,
    carry_speed=5.0,
    slip=0.35,
    free=1.2,
    drift=3.0,
    swerve=0.3,
    catch=3.0,
    steal=9.0,
    hoop_radius=0.0,
    hoop_stretch=1.0,
    hoop_slip=0.0,
    overhead=0.0,
    dunk_radius=0.0,
    attempt=0.0,
    rebound=0.0,
    patience=24,
)

DRIBBLED = Handling(
    reach=0.28,
    stretch=0.75,
    closeness=1.1,
    carry_speed=0.45,
    slip=0.55,
    free=1.7,
    drift=0.7,
    swerve=1.65,
    catch=0.9,
    steal=55.0,
    hoop_radius=0.15,
    hoop_stretch=0.26,
    hoop_slip=0.05,
    overhead=3.1,
    dunk_radius=0.18,
    attempt=0.8,
    rebound=13.0,
    patience=50,
)
"""Fitted to the official shooters and assists of half of 236 NBA games."""
