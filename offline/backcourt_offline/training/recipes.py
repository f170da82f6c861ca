"""The default method's settings for each sport. docs/method.md says how they were chosen."""

from typing import NamedTuple

from backcourt_models.messages import Side
from backcourt_models.shape import Emphasis, Feature, ShapeDistance


class Recipe(NamedTuple):
    """Every threshold is a ratio or a count, so none depends on how widely a team plays."""

    distances: tuple[ShapeDistance, ...]
    """Each is tried, and the one whose tactics beat chance by most is kept."""
    tightness: float
    """A member speaks for its group when nearer the centre than this many chance radii."""
    loosest: float
    """The widest chance radius that a group is tested against, over the scatter of all moves."""
    proof: float
    """The evidence that a group needs, for each e-fold of the moves that were searched."""
    kinship: float
    """Once some groups are proven, they show how loosely the team runs its plays. Within this many
    of their usual spreads, a member then need only be inside the chance radius."""
    fewest: int
    """Moves in a tactic."""
    least_share: float
    """The same as a share of all moves."""
    coverage: float
    """Where tactics shade into other play with no gap between, nothing marks the end of their
    reach. It is then stretched until they take this share of the training moves."""


def _set_play(team: Feature, weight: float, memory_s: float) -> ShapeDistance:
    """A rehearsed play is told by the ball's whole way and the team around it."""
    emphases = Emphasis("ball", 1.0, memory_s), Emphasis(team, weight, memory_s)
    return ShapeDistance(emphases, tempos=(1.0, 0.8, 0.86, 0.93, 1.08, 1.16, 1.25))


def _finish(*emphases: Emphasis) -> ShapeDistance:
    """What repeats in basketball is the ball's way to the shooter, and his last second."""
    return ShapeDistance((Emphasis("ball", 1.0, 4.5), *emphases), tempos=(1.0, 0.85, 1.18))


_HANDBALL = Recipe(
    distances=(
        _set_play("runs", 3.0, 8.0),
        _set_play("runs", 3.0, 3.5),
        _set_play("runs", 3.0, 2.2),
    ),
    tightness=0.86,
    loosest=0.48,
    proof=0.3,
    kinship=1.5,
    fewest=4,
    least_share=0.0,
    coverage=0.0,
)
_BASKETBALL = Recipe(
    distances=(
        _finish(
            Emphasis("shooter", 0.7, 0.8),
            Emphasis("range", 1.5, 1.1),
            Emphasis("pace", 2.3, 1.1),
            Emphasis("possession", 5.75, 3.0),
        ),
    ),
    tightness=1.15,
    loosest=0.55,
    proof=0.15,
    kinship=0.0,
    fewest=4,
    least_share=0.008,
    coverage=0.43,
)

RECIPES: dict[tuple[str, Side], Recipe] = {
    ("handball", "offence"): _HANDBALL,
    ("handball", "defence"): _HANDBALL._replace(
        distances=(_set_play("places", 2.5, 6.0),), kinship=0.0
    ),
    ("basketball", "offence"): _BASKETBALL,
    ("basketball", "defence"): _BASKETBALL._replace(
        distances=(_finish(Emphasis("places", 3.0, 1.5)),), tightness=1.0
    ),
}
