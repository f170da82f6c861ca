"""Who is credited with a ball that reaches a basketball hoop."""

import pytest

from backcourt_models.messages import Pass, Shot
from tests.stream.analyzer.drill import Drill, run, standing

HOOP = (27.05, 7.62)


def played(speed, centre):
    """A guard throws at the hoop from 7 m, and the ball drops there."""
    attack = {"wing": (23.0, 1.5), "guard": (20.05, 7.62), "centre": centre}
    drill = Drill(attack, {"d1": (24.0, 3.0), "d2": (22.0, 9.5), "d3": (27.9, 6.0)})
    drill.hold("wing", 4).pass_to("guard", 2, speed=9).shoot(speed, HOOP)
    messages = run(drill.recording(sport="basketball"))
    passes = [(made.passer, made.receiver) for made in standing(messages, Pass)]
    return passes, [shot.player for shot in standing(messages, Shot)]


@pytest.mark.parametrize("centre", [(26.9, 8.3), (24.0, 12.0)])
def test_an_arc_is_the_throwers_shot_whoever_waits_under_the_hoop(centre):
    assert played(5.8, centre) == ([("wing", "guard")], ["guard"])


def test_a_flat_ball_to_a_team_mate_at_the_rim_is_his_shot():
    assert played(10, (26.9, 8.3)) == ([("wing", "guard"), ("guard", "centre")], ["centre"])


def test_a_flat_ball_with_nobody_at_the_rim_stays_the_throwers():
    assert played(10, (24.0, 12.0)) == ([("wing", "guard")], ["guard"])
