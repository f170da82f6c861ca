"""What can be chosen about a simulated match."""

from dataclasses import dataclass

from backcourt_models.errors import InputError

LIMITS = {
    "minutes": (1, 120),
    "random_plays": (0, 100),
    "free_play": (0, 1),
    "clubs": (2, 6),
    "scout_lag_s": (-35, 35),
    "second_half_lag_s": (-35, 35),
    "noise": (0, 5),
    "time_outs": (0, 3),
}


@dataclass(frozen=True)
class Settings:
    """Raises InputError for a value outside LIMITS."""

    minutes: float = 60
    """Playing time of both halves together."""
    random_plays: int = 0
    """How many plays each club has that no other club has."""
    named_plays: bool = True
    """Whether each club also has five or six of the plays that everybody knows."""
    free_play: float = 0.4
    """The share of openings that are improvised. At 1 no play is ever repeated."""
    playbook_seed: int = 0
    """Draws the clubs' playbooks and habits, so that matches can share them."""
    scout_lag_s: float | None = None
    """How late the scout is. None draws it for each match."""
    second_half_lag_s: float | None = None
    """The scout's lag from the break on. None keeps the first half's."""
    noise: float = 1.0
    """Scales position error and dropouts: 1 is a Bundesliga arena, 0 is perfect tracking."""
    clubs: int = 6
    """How many clubs the pairing is drawn from. With 2, the same two meet in every match."""
    tight: bool = False
    """Whether plays are run almost as written, with no option or break, and end in their shot."""
    time_outs: int | None = None
    """How many time-outs each team takes. None leaves it to chance, which gives one or two."""
    tendencies: bool = False
    """Whether each club has the two tendencies of `tendencies.py`, for findings to discover."""

    def __post_init__(self) -> None:
        for name, (least, most) in LIMITS.items():
            value = getattr(self, name)
            if value is not None and not least <= value <= most:
                raise InputError(f"{name} must be between {least} and {most}, not {value}")
