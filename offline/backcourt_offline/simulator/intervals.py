"""What is tracked but is not play: the warm-up, the break and time-outs."""

from collections.abc import Sequence

from backcourt_offline.simulator.court import End
from backcourt_offline.simulator.shooting import shoot
from backcourt_offline.simulator.squad import SQUAD, Squad
from backcourt_offline.simulator.stage import Stage

SPARE_SPOT = 4.5 - 1.8j
HUDDLE_S = 45.0


def spare_at(stage: Stage, end: End, in_play: int) -> int:
    """The spare ball that lies behind a goal."""
    spares = (ball for ball in range(len(stage.knots)) if ball != in_play)
    return min(spares, key=lambda ball: abs(end.spot(stage.knots[ball][-1].place)))


def warm_up(stage: Stage, squads: Sequence[Squad], seconds: float) -> None:
    """Each team passes and shoots with a spare ball in its own half, then sits down."""
    start, match_ball, finished = stage.now, stage.ball, stage.now
    for squad in squads:
        stage.now, stage.ball = start, spare_at(stage, squad.end.opposite, match_ball)
        _drill(stage, squad, start + seconds)
        squad.roles = {}
        seated = [stage.go(player, squad.seat(player), speed=3.5) for player in squad.players]
        finished = max(finished, *seated)
    stage.now, stage.ball = finished, match_ball


def huddle(stage: Stage, squads: Sequence[Squad]) -> None:
    """The ball is left lying while both teams gather at their benches. Its holder returns to it."""
    holder = stage.holder
    stage.drop()
    for squad in squads:
        middle = squad.seat(min(squad.players) + 4) + 2.2j
        for player in squad.roles.values():
            stage.go(player, middle + stage.scatter(0.8), speed=stage.rng.uniform(1.8, 3))
    stage.wait(HUDDLE_S)
    stage.fetch(holder)


def _drill(stage: Stage, squad: Squad, until: float) -> None:
    rng, end = stage.rng, squad.end.opposite
    positions = dict(zip(squad.players, SQUAD, strict=True))
    keeper = next(player for player, position in positions.items() if position == "GK")
    others = [player for player, position in positions.items() if position != "GK"]

    def mill() -> None:
        for player in others:
            spot = complex(rng.uniform(-8, 8), rng.uniform(9, 17))
            stage.go(player, end.place(spot), speed=rng.uniform(1.5, 4))

    mill()
    stage.fetch(keeper, 5)
    while stage.now < until:
        stage.carry(end.place(1j))
        for player in rng.sample(others, rng.randint(2, 4)):
            stage.throw(player)
            stage.wait(rng.uniform(0.7, 1.6))
        mill()
        stage.carry(end.place(complex(rng.uniform(-5, 5), rng.uniform(7.5, 9))), dribbled=True)
        shoot(stage, end, "goal" if rng.random() < 0.5 else "saved", keeper)
        stage.fetch(keeper)
    stage.carry(end.place(SPARE_SPOT))
    stage.drop()
