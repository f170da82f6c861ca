"""What the ball and the people near it do after a shot."""

from random import Random

from backcourt_models.records import Outcome
from backcourt_offline.simulator.court import End, clamp, legal, towards
from backcourt_offline.simulator.stage import Stage

BLOCK_REACH_M = 3.2
"""A defender further than this from the shooter gets no hand to the ball."""


def draw_outcome(rng: Random, *, blockable: bool, keeper: bool) -> Outcome:
    """Over a match this gives about 54% goals, 35% saves and blocks, and 11% misses."""
    outcomes: tuple[Outcome, ...] = ("goal", "saved", "blocked", "wide")
    if not keeper:
        return rng.choices(outcomes, (70, 0, 0, 30))[0]
    return rng.choices(outcomes, (38, 24, 26, 12) if blockable else (58, 31, 0, 11))[0]


def find_blocker(stage: Stage, end: End, defenders: list[int]) -> int | None:
    """The defender who stands between the holder and the goal, if there is one."""
    shooter = stage.ball_place
    lane = towards(0j, end.place(0j) - shooter, 1)
    for player in defenders:
        offset = (stage.at(player, stage.now) - shooter) / lane
        if 0.7 < offset.real < BLOCK_REACH_M and abs(offset.imag) < 1.1:
            return player
    return None


def shoot(stage: Stage, end: End, outcome: Outcome, stopper: int | None) -> None:
    """Fly a shot until the ball is loose. `stopper` is who saves or blocks it."""
    rng, shooter, origin = stage.rng, stage.holder, end.spot(stage.ball_place)
    speed = rng.triangular(13, 25, 19) if abs(origin) < 7.4 else rng.triangular(17, 29, 24)
    if abs(origin) > 18:
        speed = rng.uniform(14, 20)
    if 0 < origin.imag < 14 and abs(abs(origin) - 7) > 0.3:
        landed = stage.go(
            shooter, end.place(towards(origin, 0j, 1.2)), arrive=stage.now + 0.55, speed=4
        )
        stage.go(shooter, end.place(legal(origin + 1j, 7)), leave=landed + 0.4, speed=2.5)
    side = rng.choice((-1, 1))
    aim = complex(side * rng.triangular(0, 1.4, 1.2))
    if stopper is not None and outcome == "blocked":
        hands = towards(origin, aim, abs(stage.at(stopper, stage.now) - stage.ball_place))
        stage.go(stopper, end.place(hands), arrive=stage.now + 0.2, speed=4)
        stage.fly(end.place(hands), speed)
        _bounce(stage, end, legal(hands + stage.scatter(2.5) + 1.5j, 6.8))
    elif stopper is not None and outcome == "saved":
        keeper = end.spot(stage.at(stopper, stage.now))
        hands = towards(keeper, towards(aim, origin, 1.0), rng.uniform(0.2, 0.8))
        stage.go(stopper, end.place((keeper + hands) / 2), arrive=stage.now + 0.35)
        stage.fly(end.place(hands), speed)
        rests = (
            hands + stage.scatter(0.6) + 1j,
            complex(side * rng.uniform(3, 7), -rng.uniform(0.5, 2)),
            complex(rng.uniform(-6, 6), rng.uniform(6.5, 9)),
        )
        _bounce(stage, end, rng.choices(rests, (45, 30, 25))[0])
    elif outcome == "wide" and rng.random() < 0.3:
        stage.fly(end.place(complex(side * 1.5)), speed)  # the post
        _bounce(stage, end, complex(side * rng.uniform(0, 7), rng.uniform(2, 9)))
    else:
        if outcome == "wide" and rng.random() < 0.7:  # the others pass over the bar
            aim = complex(side * rng.uniform(1.7, 2.8))
        stage.fly(end.place(aim), speed)
        beyond = towards(aim, origin, -rng.uniform(1.2, 2.2))
        if outcome == "goal":
            beyond = complex(clamp(beyond.real, -1.7, 1.7), min(beyond.imag, -0.7))
        stage.fly(end.place(beyond), speed * 0.6)
        rest = complex(beyond.real * 0.8, -0.7) if outcome == "goal" else beyond * 1.5 - 0.5j
        stage.fly(end.place(rest + stage.scatter(0.15)), 2.0)


def _bounce(stage: Stage, end: End, rest: complex) -> None:
    """A deflected ball leaves quickly, then rolls out."""
    place, origin = end.place(rest), stage.ball_place
    stage.fly(origin + 0.75 * (place - origin), min(3 + abs(place - origin), 10))
    stage.fly(place, 3.5)
