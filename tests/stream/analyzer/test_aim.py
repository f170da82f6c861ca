"""Where a shot's course meets the goal line."""

import pytest

from backcourt_models.messages import Shot
from tests.stream.analyzer.drill import Drill, run, scouted, standing


@pytest.mark.parametrize(
    ("at", "outcome", "aim"),
    [  # The left back throws from (29.2, 15.6).
        ((41.0, 8.2), "goal", (40, 8.83)),
        ((39.0, 11.6), "saved", (40, 11.19)),
        ((32.0, 14.0), "blocked", None),
    ],
)
def test_the_course_is_extended_to_the_goal_line(at, outcome, aim):
    drill = Drill().hold("LB", 8).shoot(at=at).rest(60)
    event = scouted("1", drill.shots[0] + 3000, outcome=outcome)
    (shot,) = standing(run(drill.recording(event)), Shot)
    assert shot.aim == pytest.approx(aim, abs=0.1)
