"""The default method's settings for each sport. docs/method.md says how they were chosen."""

from typing import NamedTuple

from backcourt_models.messages import Side
from backcourt_models.shape import Emphasis, Feature, ShapeDistance


class Recipe(NamedTuple):
    """Every threshold is a ratio or a count, so none depends on how precise the play is."""

    distances: tuple[ShapeDistance, ...]
    """Each is tried, and the one whose tactics beat chance by most is kept."""
    tightness: float
    """A member counts for its group when nearer the centre than this share of the chance radius."""
    proof: float
    """The evidence that a group needs, per e-fold of the number of moves that were searched."""
    fewest: int
    """Moves in a tactic."""
    least_share: float
    """The same as a share of all moves."""
    reach: float = 0.5


def _set_play(team: Feature, weight: float, memory_s: float) -> ShapeDistance:
    emphases = Emphasis("ball", 1.0, memory_s), Emphasis(team, weight, memory_s)
    return ShapeDistance(emphases, tempos=(1.0, 0.8, 0.86, 0.93, 1.08, 1.16, 1.25))


def _finish(*emphases: Emphasis) -> ShapeDistance:
    return ShapeDistance((Emphasis("ball", 1.0, 0.8), *emphases), tempos=(1.0, 0.85, 1.18))


_HANDBALL = Recipe((), tightness=0.86, proof=0.35, fewest=4, least_share=0.0)
_BASKETBALL = Recipe((), tightness=1.1, proof=0.15, fewest=5, least_share=0.012)

RECIPES: dict[tuple[str, Side], Recipe] = {
    ("handball", "offence"): _HANDBALL._replace(
        distances=(_set_play("runs", 3.0, 8.0), _set_play("runs", 3.0, 2.5))
    ),
    ("handball", "defence"): _HANDBALL._replace(distances=(_set_play("places", 3.0, 6.0),)),
    ("basketball", "offence"): _BASKETBALL._replace(
        distances=(
            _finish(
                Emphasis("shooter", 0.6, 0.5),
                Emphasis("range", 1.3, 0.7),
                Emphasis("pace", 2.0, 0.7),
                Emphasis("possession", 5.0, 2.5),
            ),
        )
    ),
    ("basketball", "defence"): _BASKETBALL._replace(
        distances=(_finish(Emphasis("places", 3.0, 1.0)),)
    ),
}
